nir_add_library(Inputs NIRSPIRV)
