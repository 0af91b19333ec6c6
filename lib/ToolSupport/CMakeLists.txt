nir_add_library(ToolSupport NIRReports)
target_compile_definitions(NIRToolSupport PRIVATE ${NIR_VERSION_DEFINITIONS})
