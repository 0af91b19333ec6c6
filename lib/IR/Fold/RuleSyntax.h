// The notation of Rules.def: C++ constant expressions that build rules.

#ifndef NIR_LIB_IR_FOLD_RULESYNTAX_H
#define NIR_LIB_IR_FOLD_RULESYNTAX_H

#include "nir/IR/Fold/Rule.h"

#include <bit>

namespace nir::rules {

/// Is not constexpr, so that reaching it stops the build.
void malformedRule();

struct Term {
  static constexpr unsigned MaxNodes = 16;

  RuleNode Nodes[MaxNodes] = {};
  unsigned Length = 0;

  constexpr Term() = default;
  constexpr Term(RuleNode::NodeKind Kind, uint8_t Slot, int32_t Literal = 0)
      : Length(1) {
    Nodes[0] = {Kind, false, false, Op::Mov, Slot, 0, Literal};
  }
  constexpr Term(int Number) : Term(RuleNode::Integer, 0, Number) {}
  constexpr Term(double Number)
      : Term(RuleNode::Float, 0, std::bit_cast<int32_t>(float(Number))) {}

  /// Matches only if nothing else uses the value.
  constexpr Term once() const {
    Term Result = *this;
    Result.Nodes[0].UsedOnce = true;
    return Result;
  }
  /// Has that size.
  constexpr Term bits(uint8_t Size) const {
    Term Result = *this;
    Result.Nodes[0].Size = Size;
    return Result;
  }

  constexpr bool isConstant() const {
    return Nodes[0].Kind == RuleNode::AnyConstant ||
           Nodes[0].Kind == RuleNode::Integer ||
           Nodes[0].Kind == RuleNode::Float;
  }
  constexpr unsigned copyTo(RuleNode *Destination) const {
    for (unsigned Index = 0; Index != Length; ++Index)
      Destination[Index] = Nodes[Index];
    return Length;
  }
};

/// An op, which is applied like a function.
struct Head {
  Op Opcode;

  constexpr Term operator()(const Term &First, const Term &Second = {},
                            const Term &Third = {},
                            const Term &Fourth = {}) const {
    if (1U + bool(Second.Length) + bool(Third.Length) + bool(Fourth.Length) !=
        arityOf(Opcode))
      malformedRule();
    Term Result(RuleNode::Apply, 0);
    Result.Nodes[0].Opcode = Opcode;
    // The folder has put any constant second.
    Result.Nodes[0].Swappable =
        has(Opcode, op::Commutative) && !Second.isConstant();
    for (const Term *Operand : {&First, &Second, &Third, &Fourth})
      Result.Length += Operand->copyTo(Result.Nodes + Result.Length);
    return Result;
  }
};

#define NIR_ALU(Id, ...) inline constexpr Head Id{Op::Id};
#include "nir/IR/Ops.def"

inline constexpr Term A(RuleNode::AnyValue, 0), B(RuleNode::AnyValue, 1),
    C(RuleNode::AnyValue, 2), D(RuleNode::AnyValue, 3);
inline constexpr Term K(RuleNode::AnyConstant, 4), L(RuleNode::AnyConstant, 5),
    M(RuleNode::AnyConstant, 6);
inline constexpr Term Undefined(RuleNode::Undefined, 0);
inline constexpr Term ResultSize(RuleNode::ResultSize, 0);
inline constexpr Term False = Term(0).bits(1), True = Term(1).bits(1);

constexpr Term sizeOf(const Term &Variable) {
  return {RuleNode::SizeOf, 0, Variable.Nodes[0].Slot};
}
constexpr Term operator&&(const Term &X, const Term &Y) { return IAnd(X, Y); }
constexpr Term operator||(const Term &X, const Term &Y) { return IOr(X, Y); }
constexpr Term operator!(const Term &X) { return INot(X); }

constexpr Term isPowerOfTwo(const Term &X) { return IEq(BitCount(X), 1); }
constexpr Term isWhole(const Term &X) { return FEq(FFloor(X), X); }
/// Whether a float is far from overflow and underflow at any size.
constexpr Term isModerate(const Term &X) {
  return FLt(FAbs(FLog2(FAbs(X))), 14.0);
}
/// The same for overflow alone.
constexpr Term isSmall(const Term &X) { return FLt(FAbs(X), 16384.0); }
/// Whether a shift amount is less than the size of the result.
constexpr Term isInRange(const Term &X) { return ULt(X, ResultSize); }

/// A number of bits, or the variable that has them, or neither.
struct SizeSource {
  static constexpr uint8_t NoSlot = 0xff;

  uint8_t Size = 0;
  uint8_t Slot = NoSlot;

  constexpr SizeSource orElse(SizeSource Other) const {
    return Size || Slot != NoSlot ? *this : Other;
  }
};

constexpr SizeSource inferSize(const RuleNode *&Next);

/// What the operands say of an op's own size. Moves past them.
constexpr SizeSource inferOwnSize(Op O, const RuleNode *&Next) {
  SizeSource Own;
  for (const char *Kind = infoOf(O).Signature + 2; *Kind; ++Kind)
    if (SizeSource Operand = inferSize(Next); op::hasOwnSize(*Kind))
      Own = Own.orElse(Operand);
  return Own;
}

/// The size that a term has wherever it is used. Moves past it.
constexpr SizeSource inferSize(const RuleNode *&Next) {
  const RuleNode &Node = *Next++;
  if (Node.Kind == RuleNode::AnyValue || Node.Kind == RuleNode::AnyConstant)
    return {0, Node.Slot};
  if (Node.Kind != RuleNode::Apply)
    return {Node.Size};
  SizeSource Own = inferOwnSize(Node.Opcode, Next);
  char Kind = infoOf(Node.Opcode).resultKind();
  return op::hasOwnSize(Kind) ? Own : SizeSource{uint8_t(op::fixedSize(Kind))};
}

/// Tells each node of a term that is to be built where its size comes from.
constexpr RuleNode *assignSizes(RuleNode *Node, SizeSource Wanted) {
  if (Node->Kind == RuleNode::AnyValue || Node->Kind == RuleNode::AnyConstant)
    return Node + 1;
  Node->Size = Wanted.Size;
  Node->Slot = Wanted.Slot;
  if (Node->Kind != RuleNode::Apply)
    return Node + 1;

  const op::Info &Info = infoOf(Node->Opcode);
  const RuleNode *Ahead = Node + 1;
  SizeSource Own = op::hasOwnSize(Info.resultKind())
                       ? Wanted
                       : inferOwnSize(Node->Opcode, Ahead);
  ++Node;
  for (const char *Kind = Info.Signature + 2; *Kind; ++Kind) {
    SizeSource Given =
        op::hasOwnSize(*Kind) ? Own : SizeSource{uint8_t(op::fixedSize(*Kind))};
    Ahead = Node;
    Node = assignSizes(Node, Given.orElse(inferSize(Ahead)).orElse({32}));
  }
  return Node;
}

using enum Exactness;

constexpr Rule makeRule(uint16_t Line, const Term &Pattern,
                        const Term &Replacement, Exactness Holds,
                        const Term &Guard = {}) {
  Rule Result = {};
  Result.ReplacementStart = Pattern.copyTo(Result.Nodes);
  unsigned End = Result.ReplacementStart +
                 Replacement.copyTo(Result.Nodes + Result.ReplacementStart);
  assignSizes(Result.Nodes + Result.ReplacementStart,
              {0, RuleNode::ResultSlot});
  if (Guard.copyTo(Result.Nodes + End)) {
    Result.GuardStart = End;
    assignSizes(Result.Nodes + End, {1});
  }
  Result.Holds = Holds;
  Result.Line = Line;
  return Result;
}

} // namespace nir::rules

#endif // NIR_LIB_IR_FOLD_RULESYNTAX_H
