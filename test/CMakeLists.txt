find_program(NIR_LIT NAMES lit.py lit llvm-lit
  HINTS "${LLVM_INSTALL_PREFIX}/build/utils/lit" REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND Python3::Interpreter "${NIR_LIT}" -sv --no-progress-bar
  --show-unsupported "${CMAKE_CURRENT_BINARY_DIR}")
