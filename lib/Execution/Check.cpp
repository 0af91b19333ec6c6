// Runs contenders on a trial and compares their outputs.

#include "nir/Execution/Check.h"

#include "nir/Execution/StandIns.h"

namespace nir::exec {

Expected<Verdict> judge(const Trial &T, ArrayRef<Contender> Contenders) {
  if (!T.Fault.empty())
    return Verdict{Verdict::Inconclusive, T.Fault, {}};

  Verdict V;
  for (const Contender &C : Contenders) {
    Expected<Outputs> Results =
        C.Runner ? C.Runner->run(T.Inputs) : Expected<Outputs>(T.Interpreted);
    if (!Results)
      return within(C.Name, Results.takeError());
    V.Results.push_back(std::move(*Results));
  }
  auto Named = [&](size_t I) {
    return NamedOutputs{Contenders[I].Name,
                        Contenders[I].Runner ? V.Results[I] : T.Interpreted};
  };
  for (size_t I = 1; I < Contenders.size(); ++I) {
    std::string Difference =
        findDifference(T.Inputs, T.Interpreted, Named(0), Named(I));
    if (Difference.empty())
      continue;
    V.Detail += (V.Detail.empty() ? "" : ". Also ") + Difference;
    V.Result = Verdict::Mismatch;
  }
  if (V.Result == Verdict::Agree && !(V.Detail = T.weakness()).empty())
    V.Result = Verdict::Inconclusive;
  return V;
}

std::vector<const Shader *>
ExecutionCheck::withStandIns(const Pipeline &P) const {
  std::vector<const Shader *> Shaders = P.shaders();
  llvm::append_range(Shaders, StandIns->shaders());
  return Shaders;
}

Expected<ExecutionCheck> ExecutionCheck::record(const Pipeline &P,
                                                uint64_t Seed) {
  ExecutionCheck Check;
  Check.StandIns = std::make_shared<Pipeline>();
  addStandIns(P, PipelineEditor(*Check.StandIns));
  std::vector<const Shader *> Shaders = Check.withStandIns(P);
  Expected<PipelineInterface> Interface = describeInterface(Shaders);
  if (!Interface)
    return Interface.takeError();
  Expected<std::unique_ptr<Interpreter>> Reference =
      Interpreter::create(Shaders);
  if (!Reference)
    return Reference.takeError();
  Check.Recorded = makeUpInputs(*Interface, **Reference, {Seed});
  return Check;
}

Error ExecutionCheck::verify(const Pipeline &P) const {
  Expected<std::unique_ptr<Interpreter>> Changed =
      Interpreter::create(withStandIns(P));
  if (!Changed)
    return Changed.takeError();
  Expected<Verdict> V =
      judge(Recorded, {{"the input"}, {"the result", Changed->get()}});
  if (!V)
    return V.takeError();
  if (V->Result == Verdict::Mismatch)
    return makeError("the pipeline computes something else: " + V->Detail);
  return Error::success();
}

} // namespace nir::exec
