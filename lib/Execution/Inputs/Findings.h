// The scenarios that a search keeps because each shows something new.

#ifndef NIR_LIB_EXECUTION_INPUTS_FINDINGS_H
#define NIR_LIB_EXECUTION_INPUTS_FINDINGS_H

#include "Recipe.h"

#include "nir/Execution/MadeUpInputs.h"

#include <memory>

namespace nir::exec {

/// A recipe, and what came of it.
struct Attempt {
  Recipe Choices;
  Trial Result;
};

/// A feature that has yet to be shown.
struct Goal {
  NearMiss Wanted;
  /// A recipe that nearly shows it.
  std::shared_ptr<const Attempt> Start;
  unsigned Tries = 0;
};

class Findings {
public:
  /// Keeps the attempt if it shows a new feature. Returns how many it does.
  size_t consider(const std::shared_ptr<const Attempt> &New);

  ArrayRef<std::shared_ptr<const Attempt>> attempts() const { return Kept; }
  size_t numShown() const { return Shown.count(); }
  /// Whether so little is left to show that it is not worth looking further.
  bool areAmple() const;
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

#endif // NIR_LIB_EXECUTION_INPUTS_FINDINGS_H
