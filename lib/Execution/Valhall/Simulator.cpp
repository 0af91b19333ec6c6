// The engine: admits an object, launches its programs, and totals their counts.

#include "Launches.h"
#include "nir/Execution/Valhall.h"
#include "nir/Target/Mali/Valhall/CodeCheck.h"
#include "nir/Target/Mali/Valhall/Listing.h"
#include "nir/Target/Mali/Valhall/Measurement.h"

#include <deque>

namespace nir::valhall::sim {
namespace {

constexpr unsigned MaxWorkgroupInvocations = 1024;
constexpr unsigned MaxSharedBytes = 1 << 20;
constexpr unsigned MaxThreadLocalBytes = 1 << 18;

Error checkSizes(const CompiledShader &S) {
  double Invocations =
      double(S.WorkgroupSize[0]) * S.WorkgroupSize[1] * S.WorkgroupSize[2];
  if (Invocations < 1 || Invocations > MaxWorkgroupInvocations)
    return makeError("a workgroup has 1 to " + Twine(MaxWorkgroupInvocations) +
                     " invocations");
  if (S.SharedBytes > MaxSharedBytes)
    return makeError("the simulator has " + Twine(MaxSharedBytes) +
                     " bytes of shared memory");
  if (S.VaryingBytes > VertexRecordSpan)
    return makeError("the simulator has " + Twine(VertexRecordSpan) +
                     " bytes of varyings");
  for (const Program &P : S.Programs)
    if (P.ThreadLocalBytes > MaxThreadLocalBytes)
      return makeError("the simulator has " + Twine(MaxThreadLocalBytes) +
                       " bytes of thread-local memory");
  return Error::success();
}

/// Whether the driver would take the shader's other position program.
bool isIdle(const CompiledShader &S, const Program &P,
            const exec::Scenario &Inputs) {
  bool UsesPointSize = S.find(ProgramKind::PointPosition) && Inputs.Graphics &&
                       Inputs.Graphics->Primitives == exec::Topology::Points;
  return P.Kind ==
         (UsesPointSize ? ProgramKind::Position : ProgramKind::PointPosition);
}

/// Counts are of whole warps, and pilots are kept apart.
std::vector<exec::Counter> totalCounts(const std::deque<Launch> &Launches,
                                       const Target &On) {
  double Instructions = 0, PilotInstructions = 0, Bound = 0, Latency = 0;
  double Spills = 0, Fills = 0, Strays = 0;
  UnitWork AllWork;
  for (const Launch &L : Launches) {
    bool IsPilot = L.Description.Kind == ProgramKind::Pilot;
    UnitWork Work;
    for (size_t Index = 0; Index < L.Code.size(); ++Index) {
      uint64_t Times = L.Counts.Executions[Index];
      (IsPilot ? PilotInstructions : Instructions) += Times;
      Work.add(workOf(L.Code[Index]), IsPilot ? 0 : Times);
      AllWork.add(workOf(L.Code[Index]), IsPilot ? 0 : Times);
    }
    Bound += Cycles::of(Work, On.Info.Rates).bound();
    Latency += IsPilot ? 0 : L.Counts.Latency;
    Spills += L.Counts.Spills;
    Fills += L.Counts.Fills;
    Strays += L.Counts.StrayAccesses;
  }
  Cycles Units = Cycles::of(AllWork, On.Info.Rates);
  return {{"instrs", Instructions},
          {"cycles", Bound},
          {"alu", Units.Alu},
          {"fma", Units.Fma},
          {"cvt", Units.Cvt},
          {"sfu", Units.Sfu},
          {"v", Units.V},
          {"t", Units.T},
          {"ls", Units.Ls},
          {"spills", Spills},
          {"fills", Fills},
          {"latency", Latency},
          {"pilot_instrs", PilotInstructions},
          {"stray_accesses", Strays}};
}

class Simulator final : public exec::Engine {
public:
  Simulator(Object Checked, const Target &On)
      : Code(std::move(Checked)), On(On) {
    for (const CompiledShader &S : Code.Shaders)
      for (const Program &P : S.Programs)
        Decoded.push_back(llvm::cantFail(decodeAll(P.Code)));
  }

  Expected<exec::Outputs> run(const exec::Scenario &Inputs) override {
    exec::Outputs Results = exec::initialOutputs(Inputs);
    uint64_t StepsLeft = Inputs.StepLimit;
    std::deque<Launch> Launches;
    size_t Number = 0;
    for (const CompiledShader &S : Code.Shaders) {
      size_t First = Launches.size();
      for (const Program &P : S.Programs) {
        ArrayRef<Instruction> Instructions = Decoded[Number++];
        if (isIdle(S, P, Inputs))
          continue;
        Launches.push_back({Inputs, Results, StepsLeft, S, P, Instructions});
        Launches.back().Counts.Executions.resize(P.Code.size());
      }
      if (Error E = setUpUniforms(S, Inputs, Launches, First))
        return E;
    }
    if (Error E = launch(Inputs, Launches))
      return E;
    for (const Launch &L : Launches)
      for (uint64_t Times : L.Counts.Executions)
        Results.Executed.push_back(Times != 0);
    Results.Counters = totalCounts(Launches, On);
    return Results;
  }

private:
  /// For the launches of one shader, which are the last from `First` on.
  static Error setUpUniforms(const CompiledShader &S,
                             const exec::Scenario &Inputs,
                             std::deque<Launch> &Launches, size_t First) {
    std::vector<uint32_t> Words;
    if (Error E = fillUniforms(S.Uniforms, S, Inputs).moveInto(Words))
      return E;
    for (Launch &L : llvm::drop_begin(Launches, First)) {
      if (L.Description.Kind != ProgramKind::Pilot)
        continue;
      if (Error E =
              fillUniforms(S.PilotUniforms, S, Inputs).moveInto(L.Uniforms))
        return E;
      if (Error E = runPilot(L, Words))
        return E;
    }
    for (Launch &L : llvm::drop_begin(Launches, First))
      if (L.Description.Kind != ProgramKind::Pilot)
        L.Uniforms = Words;
    return Error::success();
  }

  static Error launch(const exec::Scenario &Inputs,
                      std::deque<Launch> &Launches) {
    auto Find = [&](ProgramKind Kind) -> Launch * {
      for (Launch &L : Launches)
        if (L.Description.Kind == Kind)
          return &L;
      return nullptr;
    };
    Launch *First =
        Find(Inputs.Graphics ? ProgramKind::Position : ProgramKind::Compute);
    if (!First && Inputs.Graphics)
      First = Find(ProgramKind::PointPosition);
    if (!First)
      return makeError(Twine("the object has no ") +
                       (Inputs.Graphics ? "position" : "compute") + " program");
    return Inputs.Graphics ? runGraphics(*First, Find(ProgramKind::Varying),
                                         Find(ProgramKind::Fragment))
                           : runCompute(*First);
  }

  Object Code;
  const Target &On;
  std::vector<std::vector<Instruction>> Decoded; ///< In the object's order.
};

} // namespace
} // namespace nir::valhall::sim

namespace nir::exec {

Expected<std::unique_ptr<Engine>> createValhallEngine(valhall::Object Code,
                                                      const Target &On) {
  if (Error E = valhall::checkCode(Code))
    return E;
  for (const valhall::CompiledShader &S : Code.Shaders)
    if (Error E = valhall::sim::checkSizes(S))
      return E;
  return std::make_unique<valhall::sim::Simulator>(std::move(Code), On);
}

} // namespace nir::exec
