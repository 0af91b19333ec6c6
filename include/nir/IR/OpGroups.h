// Families of ops that lie side by side in the op table.

#ifndef NIR_IR_OPGROUPS_H
#define NIR_IR_OPGROUPS_H

#include "nir/IR/Op.h"

namespace nir {

constexpr bool isFloatComparison(Op O) { return O >= Op::FLt && O <= Op::FNeu; }
constexpr bool isIntegerComparison(Op O) {
  return O >= Op::IEq && O <= Op::UGe;
}
constexpr bool isComparison(Op O) {
  return isFloatComparison(O) || isIntegerComparison(O);
}
/// To a whole number, as a float.
constexpr bool isRounding(Op O) {
  return O >= Op::FFloor && O <= Op::FRoundEven;
}
/// Of integers, for the quotient or the remainder.
constexpr bool isDivision(Op O) { return O >= Op::IDiv && O <= Op::UMod; }
constexpr bool isShift(Op O) { return O >= Op::IShl && O <= Op::UShr; }
/// Extraction or insertion, of any bits or of a byte or a half.
constexpr bool isBitFieldOp(Op O) {
  return O >= Op::UBitfieldExtract && O <= Op::ExtractI16;
}

} // namespace nir

#endif // NIR_IR_OPGROUPS_H
