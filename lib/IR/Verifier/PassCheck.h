// Checks what one pass did to a unit.

#ifndef NIR_LIB_IR_VERIFIER_PASSCHECK_H
#define NIR_LIB_IR_VERIFIER_PASSCHECK_H

#include "nir/IR/IRUnit.h"

namespace nir {

/// Most passes leave most units alone. A fingerprint proves that, whatever the
/// change record says, and such a unit is not checked a second time.
class PassCheck {
public:
  /// Call before the pass.
  explicit PassCheck(const IRUnit &Root);
  /// Call after it. Finds invalid IR, changes that were not recorded, and
  /// analyses that are held valid but are not.
  Error finish() const;

private:
  /// A unit's own part, as it was before the pass.
  struct Sighting {
    const IRUnit *Unit;
    uint64_t Stamp;
    uint64_t Fingerprint;
  };

  static void takeFingerprint(const IRUnit &Unit);
  static uint64_t ownState(const IRUnit &Unit);
  static uint64_t wholeState(const IRUnit &Unit);
  static Error verify(const IRUnit &Unit);
  Error checkRecord(const IRUnit &Unit) const;
  static Error checkAnalyses(const IRUnit &Unit, uint64_t Surroundings);

  const IRUnit &Root;
  /// Sorted by address.
  SmallVector<Sighting, 8> Before;
};

/// Visits a unit, and then all that is in it.
void forEachUnit(const IRUnit &Root, function_ref<void(const IRUnit &)> Visit);

} // namespace nir

#endif // NIR_LIB_IR_VERIFIER_PASSCHECK_H
