find_package(GTest REQUIRED CONFIG)
nir_add_subdirectories("${CMAKE_CURRENT_SOURCE_DIR}")
