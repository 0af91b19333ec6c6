cmake_minimum_required(VERSION 3.25)
project(NIRKit VERSION 0.1.0 LANGUAGES C CXX)

option(NIR_ENABLE_ASSERTIONS "Keep assertions in optimised builds" OFF)
option(NIR_BUILD_TESTS "Build the unit tests and configure the lit tests" OFF)
option(NIR_BUILD_BENCHMARKS "Build the benchmarks" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(NIRDependencies)
include(NIRTargets)

nir_add_subdirectories(lib)
nir_add_subdirectories(tools)

if(NIR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unittests)
  add_subdirectory(test)
endif()
if(NIR_BUILD_BENCHMARKS)
  add_subdirectory(utils/benchmarks)
endif()
