#include "nir/SPIRV/Import.h"

using namespace nir;

bool spirv::isModule(StringRef) { return false; }
Error spirv::importModule(PipelineEditor, StringRef, const ImportOptions &) {
  return makeError("SPIR-V import is not implemented yet");
}
