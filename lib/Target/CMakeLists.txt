nir_add_library(Target NIRIR)
