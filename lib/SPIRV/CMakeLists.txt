nir_add_library(SPIRV NIRAnalysis NIRIR)

# Messages name what they refuse. The headers give those names only as
# enumerators, so each enumeration is turned into a table.
get_target_property(headers SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
file(READ "${headers}/spirv/unified1/spirv.hpp11" specification)
set(tables "")
foreach(kind Op Capability ExecutionModel ExecutionMode StorageClass BuiltIn)
  string(REGEX MATCH "enum class ${kind} : unsigned {([^}]*)}" _ "${specification}")
  string(REGEX REPLACE "([A-Za-z0-9_]+) = ([0-9a-fx]+)," "{\\2, \"\\1\"},"
    rows "${CMAKE_MATCH_1}")
  string(APPEND tables "constexpr Enumerator ${kind}Enumerators[] = {${rows}};\n")
endforeach()
file(CONFIGURE OUTPUT Enumerators.inc CONTENT "${tables}" @ONLY)

target_include_directories(NIRSPIRV SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(NIRSPIRV PRIVATE "$<BUILD_INTERFACE:SPIRV-Headers::SPIRV-Headers>")
