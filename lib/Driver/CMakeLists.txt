nir_add_library(Driver NIRLinking NIRSPIRV NIRTarget)
target_compile_definitions(NIRDriver PRIVATE NIR_VERSION="${PROJECT_VERSION}")
