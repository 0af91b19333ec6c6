// Times the three allocation pipelines, and the phases of the SSA one, on
// generated programs and on any machine IR files given as arguments:
//
//   nllc -stop-after=machine-dce PIPELINE -o kernel.mir
//   register-allocation kernel.mir

#include "../../unittests/Target/Mali/RegAlloc/RandomMachineProgram.h"
#include "PeakMemory.h"
#include "nir/Driver/Batch.h"
#include "nir/Target/Mali/MIR/Liveness.h"
#include "nir/Target/Mali/MIR/MachineText.h"
#include "nir/Target/Mali/Object/Statistics.h"
#include "nir/Target/Mali/Valhall/Emission.h"
#include "nir/Target/Mali/Valhall/Measurement.h"
#include "nir/Target/Mali/Valhall/Valhall.h"

#include "llvm/Support/MemoryBuffer.h"

#include <benchmark/benchmark.h>

#include <ctime>
#include <functional>

using namespace nir;
using namespace nir::mali;

static constexpr const MachinePass *Phases[] = {&Spilling, &TreeScanAllocation,
                                                &OutOfSSA};

/// Makes a fresh copy of the function to compile.
using Workload = std::function<std::unique_ptr<MachineFunction>()>;

/// In processor time, which leaves out what other processes take.
template <typename Work> static double secondsFor(Work Run) {
  std::clock_t Start = std::clock();
  Run();
  return double(std::clock() - Start) / CLOCKS_PER_SEC;
}

static void timePipeline(benchmark::State &State, const Workload &Make,
                         Allocator Kind) {
  mali::EmittedCode Emitted;
  forgetPeakMemory();
  const double MemoryBefore = peakMemory();
  for ([[maybe_unused]] auto Iteration : State) {
    std::unique_ptr<MachineFunction> F = Make();
    MachineEditor Editor(*F);
    PassRunner Runner;
    AllocationOptions Options{Kind};
    Runner.provide(Options);
    State.SetIterationTime(
        secondsFor([&] { Emitted = valhall::emitCode(Editor, Runner); }));
    if (Error Failure = Runner.takeError())
      return State.SkipWithError(llvm::toString(std::move(Failure)).c_str());
  }
  State.counters["memory"] = peakMemory() - MemoryBefore;
  valhall::Program P;
  P.Code = Emitted.Code;
  State.counters["instrs"] = Emitted.Code.size();
  State.counters["spills"] = Emitted.Spills;
  State.counters["fills"] = Emitted.Fills;
  State.counters["copies"] =
      valhall::computeStatistics(P, valhall::defaultCore()).Copies;
}

/// A phase is timed with the liveness that it asks for.
static void timePhase(benchmark::State &State, const Workload &Make,
                      size_t Phase) {
  for ([[maybe_unused]] auto Iteration : State) {
    std::unique_ptr<MachineFunction> F = Make();
    MachineEditor Editor(*F);
    PassRunner Runner;
    Runner.run(MachineDeadCodeElimination, Editor);
    schedule(Editor, Runner);
    for (size_t Earlier = 0; Earlier != Phase; ++Earlier)
      Runner.run(*Phases[Earlier], Editor);
    State.SetIterationTime(
        secondsFor([&] { Runner.run(*Phases[Phase], Editor); }));
    if (Error Failure = Runner.takeError())
      return State.SkipWithError(llvm::toString(std::move(Failure)).c_str());
  }
}

static void timeLiveness(benchmark::State &State, const Workload &Make) {
  std::unique_ptr<MachineFunction> F = Make();
  for ([[maybe_unused]] auto Iteration : State)
    benchmark::DoNotOptimize(Liveness(*F).pressure());
}

static void addBenchmarks(const std::string &Name, const Workload &Make) {
  auto Add = [&](const std::string &Kind, auto... Arguments) {
    return benchmark::RegisterBenchmark((Kind + "/" + Name).c_str(),
                                        Arguments...)
        ->Unit(benchmark::kMicrosecond);
  };
  for (auto [Label, Kind] :
       {std::pair("ssa", Allocator::SSA),
        std::pair("baseline", Allocator::Baseline),
        std::pair("baseline-ssa-spill", Allocator::BaselineAfterSpiller)})
    Add(Label, timePipeline, Make, Kind)->UseManualTime();
  Add("liveness", timeLiveness, Make);
  // One phase is too small a part of a run for the usual stopping rule.
  for (size_t Phase = 0; Phase != std::size(Phases); ++Phase)
    Add(Phases[Phase]->info().Name, timePhase, Make, Phase)
        ->UseManualTime()
        ->Iterations(10);
}

static Workload generated(valhall::ProgramShape Shape) {
  return [Shape] {
    auto F = std::make_unique<MachineFunction>(valhall::machineTarget(), "");
    MachineEditor Editor(*F);
    valhall::RandomMachineProgram(Editor, Shape).generate();
    return F;
  };
}

static Error addFile(const std::string &Path) {
  auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return makeError(Path + ": " + Buffer.getError().message());
  auto Parse = [Path, Text = (*Buffer)->getBuffer().str()] {
    return parseMachineFunctions(valhall::machineTarget(), Path, Text);
  };
  auto Functions = Parse();
  if (!Functions)
    return Functions.takeError();
  for (size_t Index = 0; Index != Functions->size(); ++Index)
    addBenchmarks(Path + "/" + (*Functions)[Index]->name().str(),
                  [=] { return std::move(llvm::cantFail(Parse())[Index]); });
  return Error::success();
}

int main(int Count, char **Arguments) {
  benchmark::Initialize(&Count, Arguments);
  keepFreedMemory(); // As nllc does.
  for (auto [Pressure, Variables] : {std::pair("low", 20u), {"high", 100u}})
    for (unsigned Size = 100; Size <= 100000; Size *= 10)
      addBenchmarks(std::string(Pressure) + "/" + std::to_string(Size),
                    generated({1, Size, Variables, /*Awkward=*/false}));
  for (const char *Path : ArrayRef<char *>(Arguments + 1, Arguments + Count))
    if (Error Failure = addFile(Path)) {
      llvm::errs() << "error: " << llvm::toString(std::move(Failure)) << '\n';
      return 1;
    }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
