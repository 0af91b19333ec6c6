// Fuzzes the disassembler with raw code.

#include "ValhallObjects.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  using namespace nir::valhall;
  Object Obj;
  Program &P = Obj.Shaders.emplace_back().Programs.emplace_back();
  P.Preload = 0xFFFF;
  if (!llvm::errorToBool(
          readRawCode({reinterpret_cast<const char *>(Data), Size})
              .moveInto(P.Code)))
    exerciseObject(std::move(Obj));
  return 0;
}
