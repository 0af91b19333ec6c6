// Finding inputs on which a pipeline does something that can be checked.

#ifndef NIR_EXECUTION_MADEUPINPUTS_H
#define NIR_EXECUTION_MADEUPINPUTS_H

#include "nir/Execution/Comparison.h"
#include "nir/Execution/Interface.h"
#include "nir/Execution/Interpreter.h"

namespace nir::exec {

struct SearchOptions {
  uint64_t Seed = 1;
  /// How hard to try to expose more of the code, once a scenario is conclusive.
  /// It is also the most scenarios that are kept.
  unsigned Effort = 12;
  /// The side of the render targets; 0 leaves it to the search.
  uint32_t TargetSize = 0;
  /// For each scenario that is tried.
  uint64_t StepLimit = 8'000'000;
  /// As in `Scenario`.
  bool FullPrecision = false;
};

/// A scenario, with what the interpreter makes of it.
struct Trial {
  Scenario Inputs;
  Outputs Interpreted;
  /// With other bounds, if it is only 16 bits that make those loose.
  std::optional<Outputs> AtFullPrecision;
  OutputTally Tally;
  RunFacts Facts;
  /// Why no other engine may be given the scenario; empty if they may.
  std::string Fault;

  /// Why agreement on it would not be conclusive; empty if it would.
  std::string weakness() const {
    return Fault.empty() ? Tally.weakness() : Fault;
  }
};

/// Runs the interpreter on a scenario and weighs the result.
Trial runTrial(Interpreter &Reference, Scenario Inputs,
               const InputTags *Tags = nullptr);

/// The best scenario that a short search finds, and then others that expose
/// what it does not; always the same for one seed.
std::vector<Trial> makeUpInputs(const PipelineInterface &Interface,
                                Interpreter &Reference,
                                const SearchOptions &Options);

} // namespace nir::exec

#endif // NIR_EXECUTION_MADEUPINPUTS_H
