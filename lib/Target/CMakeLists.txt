nir_add_library(Target NIRTransforms)
