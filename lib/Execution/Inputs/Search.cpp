// Searches for a good scenario by hill climbing, with the interpreter as judge.
//
// Sizes, strides and counts tend to be consistent when they are all equal, so
// the search first gives every integer one value. It then turns a few knobs of
// the best recipe at a time, and keeps whatever is no worse.

#include "Recipe.h"

#include "nir/Execution/MadeUpInputs.h"

#include "llvm/ADT/SmallSet.h"

#include <cmath>

namespace nir::exec {
namespace {

/// A kernel's integers are mostly sizes, and a draw's are flags and indices.
constexpr uint32_t KernelIntegers[] = {16, 32, 256, 4, 1};
constexpr uint32_t DrawIntegers[] = {1, 2, 0};

constexpr size_t MaxBufferSize = size_t{4} << 20;
/// Most inputs that take longer than this are on their way to an endless loop.
constexpr uint64_t InitialPatience = 400'000;
/// When to give up on finding a conclusive scenario.
constexpr unsigned MaxAttempts = 300;
constexpr uint64_t MaxStepsInLimits = 6;
/// Cheap scenarios get more attempts: a unit of effort is this many steps, and
/// a scenario costs some for itself and for each of its bytes.
constexpr uint64_t StepsPerEffort = 40'000;
constexpr uint64_t StepsPerScenario = 4'000;
constexpr uint64_t BytesPerStep = 4;
/// Beyond this share of active code, it is not worth looking further.
constexpr double AmpleActivity = 0.97;
constexpr uint64_t AmpleVariety = 16;

/// Whether the outputs are all alike, as when a kernel's main loop never runs.
bool isDull(const OutputTally &Tally) {
  return Tally.Distinct < std::min<uint64_t>(4, Tally.Checked / 4);
}

/// Equal integers would hide a compiler that takes one for another.
size_t countDistinctIntegers(const Recipe &Choices) {
  llvm::SmallSet<uint8_t, 16> Seen;
  for (const auto &[K, S] : Choices.Settings)
    if (K.About == Knob::Integer)
      Seen.insert(S.Choice);
  return Seen.size();
}

double scoreOf(const Trial &T, const Recipe &Choices) {
  constexpr double Tier = 20;
  if (!T.Fault.empty())
    return T.Facts.Coverage - 2 * Tier;
  double Total = T.Tally.Checked + T.Tally.LeftOut;
  double Share = Total > 0 ? T.Tally.Checked / Total : 0;
  double Variety = std::log2(1 + std::min<uint64_t>(T.Tally.Distinct, 256)) / 8;
  double Cost = std::log2(1 + T.Facts.Steps / 1e5) / 100;
  if (!T.Tally.weakness().empty())
    return (Total > 0) + 3 * Share + T.Facts.Coverage / 2 - Cost - Tier;
  double Sharpness = std::min(T.Tally.Sharpness, 16.0) / 32;
  return T.Facts.Coverage + 2 * T.Facts.Activity + Share + Variety + Sharpness +
         0.005 * countDistinctIntegers(Choices) - Cost;
}

class InputSearch {
public:
  InputSearch(const PipelineInterface &Interface, Interpreter &Reference,
              const SearchOptions &Options)
      : Interface(Interface), Reference(Reference), Options(Options),
        Source(Options.Seed) {}
  Trial run();

private:
  Trial follow(Recipe &Choices);
  void attempt(Recipe Choices);
  Recipe variation();
  bool isDone() const;

  const PipelineInterface &Interface;
  Interpreter &Reference;
  const SearchOptions &Options;
  Random Source;
  Recipe BestRecipe;
  Trial Best;
  double BestScore = -INFINITY;
  /// The step limit for now. It grows while nothing conclusive fits in it.
  uint64_t Patience = InitialPatience;
  unsigned Attempts = 0;
  uint64_t Steps = 0;
  /// Those of the two above that followed the first conclusive scenario.
  unsigned Refinements = 0;
  uint64_t RefinementSteps = 0;
};

/// Runs a recipe, enlarging its buffers until every access fits.
Trial InputSearch::follow(Recipe &Choices) {
  for (;;) {
    Scenario Inputs = followRecipe(Interface, Choices);
    Inputs.StepLimit = std::min(Patience, Options.StepLimit);
    Trial T = runTrial(Reference, std::move(Inputs));
    Steps += T.Facts.Steps + StepsPerScenario;
    for (const Buffer &B : T.Inputs.Buffers)
      Steps += B.Contents.size() / BytesPerStep;
    if (T.Facts.ShortBuffer == NoResource || T.Facts.NeededSize > MaxBufferSize)
      return T;
    const Buffer &Short = T.Inputs.Buffers[T.Facts.ShortBuffer];
    size_t Size =
        std::max<size_t>(2 * T.Facts.NeededSize, 4 * Short.Contents.size());
    size_t &Recorded = Choices.BufferSizes[Short.Name];
    if (std::min(Size, MaxBufferSize) <= Recorded)
      return T;
    Recorded = std::min(Size, MaxBufferSize);
  }
}

void InputSearch::attempt(Recipe Choices) {
  uint64_t StepsBefore = Steps;
  Trial T = follow(Choices);
  if (Attempts++ > 0 && Best.weakness().empty()) {
    ++Refinements;
    RefinementSteps += Steps - StepsBefore;
  }
  if (T.Facts.Steps > Patience &&
      (!Best.weakness().empty() || isDull(Best.Tally)))
    Patience *= 2;
  double Score = scoreOf(T, Choices);
  if (Score < BestScore)
    return;
  BestScore = Score;
  Best = std::move(T);
  BestRecipe = std::move(Choices);
}

Recipe InputSearch::variation() {
  Recipe Choices = BestRecipe;
  // A draw's luck is in its geometry and matrices, which only the seed changes.
  if (Source.below(4) < (Interface.Graphics ? 2U : 1U))
    Choices.Seed = Source.next();
  unsigned NumKnobs = Choices.Settings.size();
  auto AnyKnob = [&] {
    return std::next(Choices.Settings.begin(), Source.below(NumKnobs));
  };
  if (Source.below(4) == 0) {
    // Some gains come only once every sampler, say, is set alike.
    constexpr Knob::Topic Topics[] = {Knob::Perspective,   Knob::SamplerState,
                                      Knob::Attribute,     Knob::ArrayFloats,
                                      Knob::ArrayIntegers, Knob::ImageSize};
    for (Knob::Topic About : Topics)
      if (uint64_t Choice = Source.next(); Source.below(3) == 0)
        for (auto &[K, S] : Choices.Settings)
          S.Choice = K.About == About ? Choice % S.NumChoices : S.Choice;
    return Choices;
  }
  for (unsigned Turns = 1 + Source.below(2 + NumKnobs / 8); Turns > 0;
       --Turns) {
    Setting &S = AnyKnob()->second;
    S.Choice = Source.below(S.NumChoices);
  }
  return Choices;
}

bool InputSearch::isDone() const {
  if (Attempts >= MaxAttempts || Steps / MaxStepsInLimits > Options.StepLimit)
    return true;
  if (Attempts == 0 || !Best.weakness().empty())
    return false;
  // Outputs that are few or all alike would hide most faults, so try harder.
  bool Varied = Best.Tally.Distinct >= AmpleVariety;
  bool Ample = Varied && Best.Facts.Activity >= AmpleActivity;
  if (Ample && countDistinctIntegers(BestRecipe) == 0)
    return true;
  uint64_t Effort = uint64_t{Options.Effort} * (Varied               ? 1
                                                : isDull(Best.Tally) ? 12
                                                                     : 2);
  // A kernel is given each of the usual integers, whatever they cost.
  uint64_t Least = Interface.Graphics
                       ? Effort / 3
                       : std::min<uint64_t>(Effort, std::size(KernelIntegers));
  return Refinements >= Least &&
         (Ample || RefinementSteps >= Effort * StepsPerEffort);
}

Trial InputSearch::run() {
  ArrayRef<uint32_t> Integers = KernelIntegers;
  if (Interface.Graphics)
    Integers = DrawIntegers;
  for (bool Rectangles : {false, true})
    for (uint32_t Usual : Integers) {
      if (isDone() || (Rectangles && !Interface.Graphics))
        break;
      attempt({Source.next(), Usual, Rectangles, Options.TargetSize, {}, {}});
      if (countDistinctIntegers(BestRecipe) == 0)
        break;
    }
  if (!Interface.Graphics)
    RefinementSteps = 0;
  while (!isDone())
    attempt(variation());
  // Other engines count their steps differently.
  Best.Inputs.StepLimit = std::max(Options.StepLimit, 16 * Best.Facts.Steps);
  return std::move(Best);
}

} // namespace

Trial runTrial(Interpreter &Reference, Scenario Inputs) {
  Trial T;
  T.Inputs = std::move(Inputs);
  Expected<Outputs> Results = Reference.run(T.Inputs);
  T.Facts = Reference.facts();
  if (!Results) {
    T.Fault = toString(Results.takeError());
    return T;
  }
  T.Fault = T.Facts.Hazard;
  T.Interpreted = std::move(*Results);
  T.Tally = tallyOutputs(T.Inputs, T.Interpreted);
  return T;
}

Trial makeUpInputs(const PipelineInterface &Interface, Interpreter &Reference,
                   const SearchOptions &Options) {
  Trial First = InputSearch(Interface, Reference, Options).run();
  if (First.weakness().empty() || !First.Fault.empty() || Options.Effort == 0)
    return First;
  // A climb can end on a low hill, so start once more from elsewhere.
  SearchOptions Again = Options;
  Again.Seed = ~Options.Seed;
  Trial Second = InputSearch(Interface, Reference, Again).run();
  return Second.weakness().empty() ? std::move(Second) : std::move(First);
}

} // namespace nir::exec
