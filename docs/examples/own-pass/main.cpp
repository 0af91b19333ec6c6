// Compiles a pipeline with one extra pass, and prints its assembly.

#include "nir/Driver/Batch.h"
#include "nir/Driver/Compiler.h"
#include "nir/IR/PassInstruments.h"
#include "nir/Target/Mali/Valhall/Assembly.h"

using namespace nir;

extern const FunctionPass RelaxPrecision;

int main(int Argc, char **Argv) {
  Expected<Input> In = readInput({Argv + 1, Argv + Argc});
  if (!In)
    return reportError("own-pass", In.takeError());

  InstrumentOptions Checks;
  Checks.Verify = true;
  PassInstruments Instruments(Checks, llvm::errs());
  CompileOptions Options;
  Options.Instruments = &Instruments;
  Options.AfterLinking = [](PipelineEditor Editor, PassRunner &Runner) {
    bool Changed = Runner.run(RelaxPrecision, Editor);
    llvm::outs() << "// relax-precision changed "
                 << (Changed ? "something\n" : "nothing\n");
  };

  Expected<Compilation> Result = compile(*In, Options);
  if (!Result)
    return reportError("own-pass", Result.takeError());
  valhall::printObject(llvm::outs(), Result->Code);
  return 0;
}
