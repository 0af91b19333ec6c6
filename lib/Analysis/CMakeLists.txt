nir_add_library(Analysis NIRIR)
