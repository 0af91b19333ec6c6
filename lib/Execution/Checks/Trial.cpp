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

/// Describes a value that only a race leaves open in one of two pipelines.
static std::string findLoneRace(const Scenario &Inputs, Interpreter &Runner,
                                NamedOutputs Racing, const Outputs &Settled) {
  if (findOpenValue(Inputs, Racing.Values, Settled, Settled).empty())
    return "";
  auto InOrder =
      llvm::expectedToOptional(Runner.runAssuming(Inputs, {.InOrder = true}));
  std::string Place =
      InOrder ? findOpenValue(Inputs, Racing.Values, Settled, *InOrder) : "";
  return Place.empty() ? ""
                       : Place + ": in " + Racing.Name.str() +
                             " alone it depends on a race";
}

/// Our value for an undefined result is often the one that the author hoped
/// for, so this tries others. An output that then moves proves a fault.
static std::string findLoneUndefined(const Trial &T, Rival &Other,
                                     const Outputs &Results) {
  // As floats of any size they are large and of either sign; one is odd.
  constexpr uint64_t Patterns[] = {0x4B4B4B4B4B4B4B4B, 0xCACACACACACACACA};
  if (findOpenValue(T.Inputs, Results, T.Interpreted, T.Interpreted).empty())
    return "";
  for (uint64_t Bits : Patterns)
    if (auto Moved = llvm::expectedToOptional(
            Other.Runner->runAssuming(T.Inputs, {.UndefinedBits = Bits})))
      if (std::string Text =
              findDifference(T.Inputs, T.Interpreted, {"interp", T.Interpreted},
                             {Other.Name, *Moved});
          !Text.empty())
        return "in " + Other.Name +
               " alone a result is undefined, so that at " + Text;
  return "";
}

static std::string describeDifference(const Trial &T, Interpreter &Reference,
                                      Rival &Other, const Outputs &Results) {
  NamedOutputs Named = {Other.Name, Results};
  std::string Text =
      findDifference(T.Inputs, T.Interpreted, {"interp", T.Interpreted}, Named);
  if (Text.empty() && Other.Runner->facts().Raced)
    Text = findLoneRace(T.Inputs, *Other.Runner, Named, T.Interpreted);
  // An optimiser may well fix the order of atomics.
  if (Text.empty() && T.Facts.RacedWithoutAtomics)
    Text = findLoneRace(T.Inputs, Reference,
                        {"the first pipeline", T.Interpreted}, Results);
  return Text.empty() ? findLoneUndefined(T, Other, Results) : Text;
}

void confront(Trial &T, Interpreter &Reference, Rival &Other,
              const InputTags *Tags) {
  // Races that keep spreading are a fault, which the interpreter survives.
  if (!T.Fault.empty() && !(T.Inputs.OnlyInterpreted && T.Facts.RacesSpread))
    return;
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
  T.Difference = describeDifference(T, Reference, Other, *Results);
  if (!T.Difference.empty())
    T.Fault.clear();
}

} // namespace nir::exec
