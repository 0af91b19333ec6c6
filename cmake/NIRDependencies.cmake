# Finds what every NIRKit library builds on.

find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-14 /usr/lib/llvm-19)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SPIRV-Headers REQUIRED)

# LLVM's own target for Support also links Z3, which quadruples start-up time.
# None of the parts used here need it, so name the archives directly.
find_library(NIR_TINFO_LIBRARY NAMES libtinfo.a tinfo REQUIRED)
add_library(NIRLLVMSupport INTERFACE)
target_include_directories(NIRLLVMSupport SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(NIRLLVMSupport INTERFACE
  "${LLVM_LIBRARY_DIR}/libLLVMSupport.a"
  "${LLVM_LIBRARY_DIR}/libLLVMDemangle.a"
  "${NIR_TINFO_LIBRARY}"
  Threads::Threads)
