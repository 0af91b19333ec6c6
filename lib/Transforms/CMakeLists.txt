nir_add_library(Transforms NIRAnalysis NIRIR)
