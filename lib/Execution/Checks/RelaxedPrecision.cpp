// Finds out where a pipeline may use 16 bits, and inputs that suit it without.

#include "nir/Execution/Checks/RelaxedPrecision.h"

#include "../VariableUsage.h"

namespace nir::exec {

bool usesRelaxedPrecision(ArrayRef<const Shader *> Shaders) {
  return anyInstruction(Shaders,
                        [](const Inst &I) { return I.hasFlag(flag::Relaxed); });
}

bool roundsToHalves(ArrayRef<const Shader *> Shaders) {
  return anyInstruction(Shaders, [](const Inst &I) {
    return (I.numComponents() && I.bitSize() == 16) ||
           I.is(Op::FQuantize2F16) || I.is(Op::PackHalf2x16);
  });
}

void addTrialFromFullPrecision(std::vector<Trial> &Trials,
                               const PipelineInterface &Interface,
                               Interpreter &Reference, SearchOptions Options) {
  const Trial &Best = Trials.front();
  if (Options.FullPrecision || !Best.Fault.empty() || Best.weakness().empty())
    return;
  Options.FullPrecision = true;
  Trial Full = std::move(makeUpInputs(Interface, Reference, Options).front());
  Full.Inputs.FullPrecision = false;
  Trial Relaxed;
  Relaxed.Inputs = std::move(Full.Inputs);
  runTrial(Relaxed, Reference);
  if (!Full.Fault.empty() || !Relaxed.Fault.empty())
    return;
  Relaxed.Inputs.StaysInBounds &= !Relaxed.Facts.AccessesVary;
  Relaxed.AtFullPrecision = std::move(Full.Interpreted);
  Trials.insert(Trials.begin(), std::move(Relaxed));
}

} // namespace nir::exec
