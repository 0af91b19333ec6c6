// The scenarios that a search keeps because each shows something new.

#ifndef NIR_LIB_EXECUTION_SCENARIOS_KEPTATTEMPTS_H
#define NIR_LIB_EXECUTION_SCENARIOS_KEPTATTEMPTS_H

#include "ScenarioChoices.h"

#include "nir/Execution/Scenarios/MadeUpInputs.h"

#include <memory>

namespace nir::exec {

/// Some choices, and what came of them.
struct Attempt {
  ScenarioChoices Choices;
  Trial Result;
};

/// A feature that has yet to be shown.
struct Goal {
  NearMiss Wanted;
  /// An attempt that nearly shows it.
  std::shared_ptr<const Attempt> Start;
  unsigned Tries = 0;
};

class KeptAttempts {
public:
  /// Keeps the attempt if it shows a new feature. Returns how many it does.
  size_t consider(const std::shared_ptr<const Attempt> &New);

  ArrayRef<std::shared_ptr<const Attempt>> attempts() const { return Kept; }
  size_t numShown() const { return Shown.count(); }
  /// Whether so little is left to show that it is not worth looking further.
  bool showEnough() const;
  /// One of the goals that have been tried least, if there are any.
  const Goal *nextGoal(Random &Source);

  /// `First`, and then the trials that add most to them, `Limit` in all.
  std::vector<Trial> select(ArrayRef<std::shared_ptr<const Attempt>> First,
                            unsigned Limit) const;

private:
  std::vector<std::shared_ptr<const Attempt>> Kept;
  llvm::BitVector Possible;
  llvm::BitVector Shown;
  /// The features that are, or have been, among the goals.
  llvm::BitVector Aimed;
  std::vector<Goal> Goals;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_SCENARIOS_KEPTATTEMPTS_H
