// Fuzzes SPIR-V import. What it accepts, in either form, must pass the
// verifier, and must export and compile or be refused with a message.

#include "nir/Driver/Compiler.h"
#include "nir/SPIRV/Export.h"

using namespace nir;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  const Input In{"fuzz", {{"fuzz.spv", std::string(Data, Data + Size)}}};
  for (ImportForm Form : {ImportForm::AsGiven, ImportForm::Flattened}) {
    std::unique_ptr<Pipeline> P;
    if (llvm::errorToBool(importPipeline(In, Form).moveInto(P)))
      continue;
    if (Error Invalid = P->verify())
      llvm::report_fatal_error(std::move(Invalid));
    for (const Shader *S : P->shaders())
      llvm::consumeError(spirv::exportModule(*S).takeError());
  }
  llvm::consumeError(compile(In).takeError());
  return 0;
}
