nir_add_library(Linking NIRTransforms NIRAnalysis NIRIR)
