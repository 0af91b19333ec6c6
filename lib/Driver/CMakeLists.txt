nir_add_library(Driver NIRInputs NIRLinking NIRTarget)
