// The pipelines that a benchmark was given on its command line.

#ifndef NIR_UTILS_BENCHMARKS_PIPELINES_H
#define NIR_UTILS_BENCHMARKS_PIPELINES_H

#include "nir/Inputs/Input.h"

#include <benchmark/benchmark.h>

namespace nir {

/// Reads the arguments that are not Google Benchmark's. Exits if there are
/// none, or if one cannot be read.
inline std::vector<Input> readBenchmarkInputs(int Argc, char **Argv) {
  benchmark::Initialize(&Argc, Argv);
  llvm::ExitOnError OrExit(std::string(Argv[0]) + ": ");
  if (Argc < 2)
    OrExit(makeError("expected one or more pipelines"));
  std::vector<Input> Inputs;
  for (const InputPaths &Paths : groupInputs(InputPaths(Argv + 1, Argv + Argc)))
    Inputs.push_back(OrExit(readInput(Paths)));
  return Inputs;
}

} // namespace nir

#endif // NIR_UTILS_BENCHMARKS_PIPELINES_H
