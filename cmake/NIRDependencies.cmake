# Finds what every NIRKit library builds on.

find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-14 /usr/lib/llvm-19)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SPIRV-Headers REQUIRED)

include(NIRLLVMSupport)
nir_define_llvm_support(NIRKit::LLVMSupport "${LLVM_INCLUDE_DIRS}" "${LLVM_LIBRARY_DIR}")
