// Rewrite rules as data. lib/IR/Fold/Rules.def lists them.

#ifndef NIR_IR_FOLD_RULE_H
#define NIR_IR_FOLD_RULE_H

#include "nir/IR/Op.h"

namespace nir {

/// When the two sides of a rule give the same bits. Each level needs more
/// freedom than the one before. All NaNs count as one value.
enum class Exactness : uint8_t {
  Always,
  /// Unless denormals must be flushed.
  Unflushed,
  /// Also, only if no value is infinite or NaN, and apart from the sign of
  /// zero.
  Finite,
  /// Only in real arithmetic: the rounding differs.
  Real,
};

/// A node of an expression. Its operands follow it, in prefix order.
struct RuleNode {
  enum NodeKind : uint8_t {
    Apply,       ///< `Opcode` on its operands.
    AnyValue,    ///< The variable `Slot`.
    AnyConstant, ///< The same, for a constant.
    Undefined,
    Integer,    ///< `Literal`, with its sign extended.
    Float,      ///< `Literal` holds the bits of a float.
    SizeOf,     ///< The size of the variable `Literal`, as an integer.
    ResultSize, ///< The size of what is being replaced.
  };
  static constexpr unsigned NumSlots = 7;
  static constexpr unsigned ResultSlot = NumSlots;

  NodeKind Kind : 4;
  /// Whether its first two operands may match either way round.
  bool Swappable : 1;
  /// Whether nothing else may use it.
  bool UsedOnce : 1;
  Op Opcode;
  /// Outside a pattern, a node without a `Size` has the size of this variable,
  /// or with `ResultSlot` that of what is being replaced.
  uint8_t Slot;
  /// The size that it must have, or 0.
  uint8_t Size;
  int32_t Literal;
};

constexpr unsigned arityOf(Op O) { return infoOf(O).NumOperands; }

struct Rule {
  static constexpr unsigned MaxNodes = 35;

  /// The pattern, the replacement, and any guard.
  RuleNode Nodes[MaxNodes];
  uint8_t ReplacementStart;
  /// 0 if there is no guard.
  uint8_t GuardStart;
  Exactness Holds;
  /// Where it stands in Rules.def.
  uint16_t Line;
};

ArrayRef<Rule> rewriteRules();

} // namespace nir

#endif // NIR_IR_FOLD_RULE_H
