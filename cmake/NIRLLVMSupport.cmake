# Defines `target` as the parts of LLVM's support library that NIRKit uses.
#
# LLVM's own target for it also links Z3, which quadruples start-up time.
function(nir_define_llvm_support target include_dir library_dir)
  find_library(NIR_TINFO_SHARED tinfo REQUIRED)
  # A program starts sooner with the archive, which a shared object cannot link.
  find_library(NIR_TINFO_ARCHIVE NAMES libtinfo.a tinfo REQUIRED)
  set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE "${include_dir}")
  target_link_libraries(${target} INTERFACE
    "${library_dir}/libLLVMSupport.a" "${library_dir}/libLLVMDemangle.a"
    "$<IF:${is_program},${NIR_TINFO_ARCHIVE},${NIR_TINFO_SHARED}>" Threads::Threads)
endfunction()
