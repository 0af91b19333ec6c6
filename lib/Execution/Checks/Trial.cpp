// Interpreting one scenario, on one pipeline or two.

#include "nir/Execution/Scenarios/MadeUpInputs.h"

namespace nir::exec {

void runTrial(Trial &T, Interpreter &Reference, const InputTags *Tags,
              BufferGrower Grow) {
  Expected<Outputs> Results = Reference.run(T.Inputs, Tags, Grow);
  T.Facts = Reference.facts();
  if (!Results) {
    T.Fault = toString(Results.takeError());
    return;
  }
  T.Fault = T.Facts.Hazard;
  T.Interpreted = std::move(*Results);
  T.Tally = tallyOutputs(T.Inputs, T.Interpreted);
}

static std::string describeDifference(const Trial &T, Rival &Other,
                                      const Outputs &Results) {
  NamedOutputs Named = {Other.Name, Results};
  std::string Text =
      findDifference(T.Inputs, T.Interpreted, {"interp", T.Interpreted}, Named);
  if (!Text.empty() || !Other.Runner->facts().Raced)
    return Text;
  Expected<Outputs> InOrder = Other.Runner->runInOrder(T.Inputs);
  if (InOrder)
    return findRace(T.Inputs, T.Interpreted, Named, *InOrder);
  llvm::consumeError(InOrder.takeError());
  return "";
}

void confront(Trial &T, Rival &Other, const InputTags *Tags) {
  Expected<Outputs> Results = Other.Runner->run(T.Inputs, Tags);
  if (Tags)
    T.Facts.Exposed = combine(T.Facts.Exposed, Other.Runner->facts().Exposed);
  // A traced run ends at a hazard, which need not do any harm.
  if (!Results && Tags && Other.Runner->facts().Steps <= T.Inputs.StepLimit) {
    llvm::consumeError(Results.takeError());
    Results = Other.Runner->run(T.Inputs);
  }
  if (!Results) {
    // Where our own accesses are not settled, the rival's may be others.
    (T.Facts.AccessesVary ? T.Fault : T.Difference) =
        "only " + Other.Name + " fails: " + toString(Results.takeError());
    return;
  }
  llvm::BitVector &Executed = T.Interpreted.Executed;
  for (size_t I = 0; I < Results->Executed.size(); ++I)
    Executed.push_back(Results->Executed[I]);
  T.Facts.Coverage = shareOf(Executed);
  T.Difference = describeDifference(T, Other, *Results);
}

} // namespace nir::exec
