// Judging outputs by the bounds that the interpreter has worked out for them.

#ifndef NIR_EXECUTION_CHECKS_COMPARISON_H
#define NIR_EXECUTION_CHECKS_COMPARISON_H

#include "nir/Execution/Engine.h"

namespace nir::exec {

/// How much a run has produced that can be checked.
struct OutputTally {
  /// Values that are exact or closely bounded.
  uint64_t Checked = 0;
  /// Values that are undefined, unstable, NaN, or only loosely bounded.
  uint64_t LeftOut = 0;
  /// How many of the checked values differ from one another.
  uint64_t Distinct = 0;

  /// Why agreement would prove too little; empty if it would not.
  std::string weakness() const;
};

OutputTally tallyOutputs(const Scenario &Inputs, const Outputs &Interpreted);

/// The same, but a value with a loose bound counts as checked if `Defined`
/// knows it and all of `Results` do in fact come close to it.
OutputTally tallyAgreement(const Scenario &Inputs, const Outputs &Interpreted,
                           const Outputs &Defined, ArrayRef<Outputs> Results);

struct NamedOutputs {
  StringRef Name;
  const Outputs &Values;
};

/// Describes the first value on which `A` and `B` differ by more than the
/// bounds of `Interpreted` allow; empty if there is none. Unless `A` is
/// `Interpreted` itself, each of the two may use up the whole bound.
std::string findDifference(const Scenario &Inputs, const Outputs &Interpreted,
                           NamedOutputs A, NamedOutputs B);

/// Says where the first value is that `Open` leaves unknown, but that is known
/// in `Settled` and in `AlsoSettled`. Empty if there is none.
std::string findOpenValue(const Scenario &Inputs, const Outputs &Open,
                          const Outputs &Settled, const Outputs &AlsoSettled);

} // namespace nir::exec

#endif // NIR_EXECUTION_CHECKS_COMPARISON_H
