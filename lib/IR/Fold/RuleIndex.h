// Finds the few rules that can match an instruction, with a table look-up for
// each operand. The table is built when NIRKit is compiled.

#ifndef NIR_LIB_IR_FOLD_RULEINDEX_H
#define NIR_LIB_IR_FOLD_RULEINDEX_H

#include "nir/IR/Fold/Rule.h"
#include "nir/IR/Inst.h"

namespace nir::rules {

/// An operand's class is its op, or one of these for the commonest constants:
/// zero, and one, of either sign and as integers or floats.
constexpr unsigned ZeroClass = NumOps;
constexpr unsigned UnitClass = NumOps + 1;
constexpr unsigned NumClasses = NumOps + 2;

[[gnu::always_inline]] inline unsigned classOf(Value V) {
  if (!V.isConstant()) [[likely]]
    return unsigned(V.op());
  uint64_t Mask = maskOfSize(V.bitSize()) >> 1;
  uint64_t Magnitude = V.asUInt() & Mask;
  if (Magnitude == 0)
    return V.bitSize() == 1 && V.asUInt() ? UnitClass : ZeroClass;
  uint64_t FloatOne = V.bitSize() == 16 ? 0x3c00 : 0x3f800000;
  bool IsUnit = Magnitude == 1 || Magnitude == Mask || Magnitude == FloatOne;
  return IsUnit ? UnitClass : unsigned(Op::Const);
}

/// Rules are dealt into groups of 64, all of one op in the same group, so that
/// a set of candidates is one word.
struct RuleIndex {
  static constexpr unsigned NumGroups = 10;
  static constexpr unsigned NumIndexedOperands = 3;

  struct Group {
    /// The rules that ask for that class of that operand.
    uint64_t Wanting[NumClasses][NumIndexedOperands];
    uint16_t Members[64];
  };
  struct Root {
    /// By whether two operands are one value, which some rules need, and by
    /// whether their uses are known, which others do.
    uint64_t Rules[2][2];
    /// Those that take any value for that operand.
    uint64_t Open[NumIndexedOperands];
    uint8_t Group;
    bool Commutes;
  };

  Group Groups[NumGroups];
  Root Roots[NumALUOps];

  /// A set of members of the op's group.
  [[gnu::always_inline]] uint64_t candidates(Op O, ArrayRef<Value> Operands,
                                             bool UsesAreKnown) const {
    const Root &R = Roots[unsigned(O)];
    const Group &G = Groups[R.Group];
    const uint64_t *First = G.Wanting[classOf(Operands[0])];
    uint64_t Found = R.Open[0] | First[0];
    if (Operands.size() == 1)
      return Found & R.Rules[false][UsesAreKnown];

    const uint64_t *Second = G.Wanting[classOf(Operands[1])];
    Found &= R.Open[1] | Second[1];
    if (R.Commutes)
      Found |= (R.Open[0] | Second[0]) & (R.Open[1] | First[1]);
    bool Repeats = Operands[0] == Operands[1];
    if (Operands.size() > 2) {
      Found &= R.Open[2] | G.Wanting[classOf(Operands[2])][2];
      Repeats |= Operands[2] == Operands[0] || Operands[2] == Operands[1];
    }
    return Found & R.Rules[Repeats][UsesAreKnown];
  }

  /// The place in `rewriteRules()` of a member of the op's group.
  unsigned ruleNumber(Op O, unsigned Member) const {
    return Groups[Roots[unsigned(O)].Group].Members[Member];
  }
};

extern const RuleIndex TheRuleIndex;

} // namespace nir::rules

#endif // NIR_LIB_IR_FOLD_RULEINDEX_H
