nir_add_library(Reports NIRDriver)
target_compile_definitions(NIRReports PRIVATE ${NIR_VERSION_DEFINITIONS})
