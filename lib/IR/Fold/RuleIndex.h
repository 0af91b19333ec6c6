// Finds the few rules that can match an instruction, with a table look-up for
// each operand. The table is built when NIRKit is compiled.

#ifndef NIR_LIB_IR_FOLD_RULEINDEX_H
#define NIR_LIB_IR_FOLD_RULEINDEX_H

#include "nir/IR/Inst.h"
#include "nir/IR/Rule.h"

namespace nir::rules {

/// An operand's class is its op, or one of these for the commonest constants.
constexpr unsigned ZeroClass = NumOps;
/// 1 or -1, as an integer or a float.
constexpr unsigned UnitClass = NumOps + 1;
constexpr unsigned NumClasses = NumOps + 2;

inline unsigned classOf(Value V) {
  if (!V.isConstant())
    return unsigned(V.op());
  uint64_t Bits = V.asUInt();
  if (Bits == 0)
    return ZeroClass;
  uint64_t Mask = maskOfSize(V.bitSize());
  uint64_t FloatOne = V.bitSize() == 16 ? 0x3c00 : 0x3f800000;
  bool IsUnit = Bits == 1 || Bits == Mask || (Bits & Mask >> 1) == FloatOne;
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
    uint64_t Rules;
    /// Those that take any value for that operand.
    uint64_t Open[NumIndexedOperands];
    /// Those in which the same variable is two of the operands.
    uint64_t Repeating;
    uint8_t Group;
  };

  Group Groups[NumGroups];
  Root Roots[NumALUOps];

  /// A set of members of the op's group.
  uint64_t candidates(Op O, ArrayRef<Value> Operands) const {
    const Root &R = Roots[unsigned(O)];
    const auto &Wanting = Groups[R.Group].Wanting;
    auto Accepting = [&](unsigned Class, unsigned Position) {
      return R.Open[Position] | Wanting[Class][Position];
    };
    unsigned First = classOf(Operands[0]);
    if (Operands.size() == 1)
      return R.Rules & Accepting(First, 0);

    unsigned Second = classOf(Operands[1]);
    uint64_t Found = Accepting(First, 0) & Accepting(Second, 1);
    if (has(O, op::Commutative))
      Found |= Accepting(Second, 0) & Accepting(First, 1);
    bool Repeats = Operands[0] == Operands[1];
    if (Operands.size() > 2) {
      Found &= Accepting(classOf(Operands[2]), 2);
      Repeats |= Operands[2] == Operands[0] || Operands[2] == Operands[1];
    }
    return Found & R.Rules & (Repeats ? ~uint64_t(0) : ~R.Repeating);
  }

  /// The place in `rewriteRules()` of a member of the op's group.
  unsigned ruleNumber(Op O, unsigned Member) const {
    return Groups[Roots[unsigned(O)].Group].Members[Member];
  }
};

extern const RuleIndex TheRuleIndex;

} // namespace nir::rules

#endif // NIR_LIB_IR_FOLD_RULEINDEX_H
