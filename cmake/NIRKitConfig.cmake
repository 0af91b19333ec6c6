# Defines NIRKit::Driver, NIRKit::IR and the other libraries.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(PNG)

include("${CMAKE_CURRENT_LIST_DIR}/NIRKitTargets.cmake")
