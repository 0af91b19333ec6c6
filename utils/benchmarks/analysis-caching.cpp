// What the change record saves: compiles the given pipelines with analyses kept
// while they are valid, and with all of them dropped after each pass.

#include "Pipelines.h"

#include "nir/Driver/Compiler.h"
#include "nir/IR/PassInstruments.h"

using namespace nir;

static void compileAll(benchmark::State &State, ArrayRef<Input> Inputs,
                       bool Discard) {
  InstrumentOptions Watched;
  Watched.DiscardAnalyses = Discard;
  PassInstruments Instruments(Watched, llvm::nulls());
  CompileOptions Options;
  Options.Instruments = &Instruments;
  llvm::ExitOnError OrExit;
  while (State.KeepRunning())
    for (const Input &In : Inputs)
      OrExit(compile(In, Options));

  benchmark::Counter Computed(0, benchmark::Counter::kAvgIterations);
  benchmark::Counter Reused = Computed;
  for (const auto &Entry : Instruments.analysisTotals()) {
    Computed.value += Entry.second.Computations;
    Reused.value += Entry.second.Reuses;
  }
  State.counters = {{"computed", Computed}, {"reused", Reused}};
}

int main(int Argc, char **Argv) {
  std::vector<Input> Inputs = readBenchmarkInputs(Argc, Argv);
  benchmark::RegisterBenchmark("kept", compileAll, ArrayRef<Input>(Inputs),
                               false)
      ->Unit(benchmark::kMillisecond);
  benchmark::RegisterBenchmark("dropped", compileAll, ArrayRef<Input>(Inputs),
                               true)
      ->Unit(benchmark::kMillisecond);
  benchmark::RunSpecifiedBenchmarks();
}
