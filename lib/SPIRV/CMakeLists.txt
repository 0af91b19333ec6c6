nir_add_library(SPIRV NIRAnalysis NIRIR)

# The tables are made while configuring, so that linters find them without a build.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
get_target_property(headers SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
set(script_and_grammar "${PROJECT_SOURCE_DIR}/utils/spirv_grammar.py"
  "${headers}/spirv/unified1/spirv.core.grammar.json")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script_and_grammar})
execute_process(COMMAND "${Python3_EXECUTABLE}" ${script_and_grammar} "${CMAKE_CURRENT_BINARY_DIR}"
  COMMAND_ERROR_IS_FATAL ANY)

target_include_directories(NIRSPIRV SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(NIRSPIRV PRIVATE "$<BUILD_INTERFACE:SPIRV-Headers::SPIRV-Headers>")
