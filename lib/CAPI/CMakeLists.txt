add_library(nirkit SHARED CAPI.cpp)
add_library(NIRKit::nirkit ALIAS nirkit)
set_target_properties(nirkit PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_compile_options(nirkit PRIVATE -fexceptions)
target_compile_definitions(nirkit PRIVATE ${NIR_VERSION_DEFINITIONS})
target_include_directories(nirkit PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_link_libraries(nirkit PRIVATE NIRReports)
target_link_options(nirkit PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
