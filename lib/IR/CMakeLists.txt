nir_add_library(IR)
