nir_add_library(Driver NIRLinking $<TARGET_NAME_IF_EXISTS:NIRSPIRV> NIRTarget)
target_compile_definitions(NIRDriver PRIVATE NIR_VERSION="${PROJECT_VERSION}")
