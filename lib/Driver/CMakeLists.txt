nir_add_library(Driver NIRLinking NIRSPIRV NIRTarget)
string(REPLACE "." "," version_numbers "${PROJECT_VERSION}")
target_compile_definitions(NIRDriver PRIVATE
  NIR_VERSION="${PROJECT_VERSION}" NIR_VERSION_NUMBERS=${version_numbers})
