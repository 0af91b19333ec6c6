// Fuzzes the NIR parser. What it accepts must print to text that parses back to
// the same, and must compile or be refused with a message.

#include "nir/Driver/Compiler.h"
#include "nir/IR/Text/Parser.h"

#include <cstdlib>

using namespace nir;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Input In{"fuzz.nir", {}, std::string(Data, Data + Size)};
  std::unique_ptr<Pipeline> P;
  if (llvm::errorToBool(importPipeline(In, ImportForm::AsGiven).moveInto(P)))
    return 0;

  std::string Text = P->text();
  if (llvm::cantFail(parsePipeline(Text, "again"))->text() != Text)
    std::abort();
  llvm::consumeError(compile(In).takeError());
  return 0;
}
