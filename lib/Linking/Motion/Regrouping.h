// Reassociates the consumer's arithmetic so that more of it can move backward.

#ifndef NIR_LIB_LINKING_MOTION_REGROUPING_H
#define NIR_LIB_LINKING_MOTION_REGROUPING_H

#include "../StageInterface.h"

namespace nir::linking {

/// Whether the producer could compute that instruction from those operands.
using MovabilityTest = function_ref<bool(const Inst &, ArrayRef<Value>)>;

/// Rewrites `Outer`, which cannot move, so that one of its operands can, and
/// returns that operand; or returns null. With `x` and `y` that could move
/// together, and `t` that cannot:
///
///   (x + t) + y    =>  (x + y) + t      where x may be the product of an ffma
///   (x * t) * y    =>  (x * y) * t
///   t * x + t * y  =>  (x + y) * t
const Inst *regroupForMotion(StageInterface &Consumer, const Inst &Outer,
                             MovabilityTest CanMove);

} // namespace nir::linking

#endif // NIR_LIB_LINKING_MOTION_REGROUPING_H
