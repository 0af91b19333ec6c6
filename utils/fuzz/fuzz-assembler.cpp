// Fuzzes the assembler. What it accepts goes on through the statistics and the
// checker, and must survive an object file.

#include "ValhallObjects.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  using namespace nir::valhall;
  exerciseObject(
      parseAssembly({reinterpret_cast<const char *>(Data), Size}, "input"));
  return 0;
}
