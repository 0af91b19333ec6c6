// Selects booleans and what tests them. A comparison is folded into a choice, a
// discard, a conversion to float, or another comparison.

#include "Selector.h"

namespace nir::valhall {
namespace {

enum class Domain : uint8_t { Float, Signed, Unsigned };

struct Comparison {
  Condition Cond;
  Domain Kind;
  Input A, B;
  /// The test is that the comparison fails, which a NaN keeps from being
  /// another comparison.
  bool Inverted = false;

  bool hasWordOperands() const { return !A.Given || A.Given.bitSize() == 32; }
};

Comparison comparisonOf(const InstSelector &S, const Inst &I) {
  using enum Condition;
  using enum Domain;
  static constexpr std::pair<Condition, Domain> ByOp[] = {
      {Lt, Float},    {Ge, Float},    {Eq, Float},  {Ne, Float},
      {Eq, Unsigned}, {Ne, Unsigned}, {Lt, Signed}, {Ge, Signed},
      {Lt, Unsigned}, {Ge, Unsigned}};
  static_assert(std::size(ByOp) == unsigned(Op::UGe) - unsigned(Op::FLt) + 1);

  Value A = I.operand(0), B = I.operand(1);
  if (I.is(Op::IXor))
    return {Ne, Unsigned, A, B};
  auto [Cond, Kind] = ByOp[unsigned(I.op()) - unsigned(Op::FLt)];
  if ((I.is(Op::IEq) || I.is(Op::INe)) &&
      (S.wantsSignExtension(A) || S.wantsSignExtension(B)))
    Kind = Signed;
  return {Cond, Kind, A, B};
}

Comparison testOfWord(Operand Word, bool Inverted) {
  return {Inverted ? Condition::Eq : Condition::Ne, Domain::Unsigned, Word,
          ZeroWord};
}

Condition oppositeOf(Condition Cond) {
  using enum Condition;
  return Cond == Eq ? Ne : Cond == Ne ? Eq : Cond == Lt ? Ge : Lt;
}

Value skipNegations(const InstSelector &S, Value V, bool &Inverted) {
  for (; S.deferred(V, Op::INot); V = V->operand(0))
    Inverted = !Inverted;
  return V;
}

/// The comparison that holds if the boolean is true, or with `Inverted` if it
/// is false. The result is itself inverted only if `MayInvert`.
Comparison testOf(InstSelector &S, Value V, bool MayInvert,
                  bool Inverted = false) {
  V = skipNegations(S, V, Inverted);
  if (S.isDeferred(V) && isComparison(V.op())) {
    Comparison Test = comparisonOf(S, V.def());
    if (Inverted && V.op() != Op::FLt && V.op() != Op::FGe)
      Test.Cond = oppositeOf(Test.Cond);
    else
      Test.Inverted = Inverted;
    if (MayInvert || !Test.Inverted)
      return Test;
  }
  return testOfWord(S.place(V), Inverted);
}

/// Narrow operands are widened for free, so every boolean is a whole word.
Operand emitComparison(InstSelector &S, const Comparison &Test,
                       BoolFormat Format, Op Combine = Op::IOr,
                       Input With = ZeroWord) {
  static constexpr Opcode Opcodes[][2] = {
      {Opcode::FCMP_OR_F32, Opcode::FCMP_AND_F32},
      {Opcode::ICMP_OR_S32, Opcode::ICMP_AND_S32},
      {Opcode::ICMP_OR_U32, Opcode::ICMP_AND_U32}};
  return S.emit(Opcodes[unsigned(Test.Kind)][Combine == Op::IAnd],
                {Test.A, Test.B, With},
                comparing(Test.Cond).with(field::Result, Format));
}

unsigned countConstantWords(ArrayRef<Operand> Sources) {
  unsigned Count = 0;
  for (unsigned Index = 0; Index != Sources.size(); ++Index)
    Count += Sources[Index].isConstant() &&
             !llvm::is_contained(Sources.take_front(Index), Sources[Index]);
  return Count;
}

Operand emitChoice(InstSelector &S, Value Boolean, Operand IfTrue,
                   Operand IfFalse) {
  static constexpr Opcode Opcodes[] = {Opcode::CSEL_F32, Opcode::CSEL_S32,
                                       Opcode::CSEL_U32};
  if (IfTrue == IfFalse)
    return IfTrue;
  Comparison Test = testOf(S, Boolean, true);
  if (Test.hasWordOperands() && Test.A.Given) {
    Operand Sources[] = {S.place(Test.A.Given), S.place(Test.B.Given),
                         Test.Inverted ? IfFalse : IfTrue,
                         Test.Inverted ? IfTrue : IfFalse};
    // Each constant past the second costs a move, and a boolean costs one for
    // all its users.
    if (countConstantWords(Sources) <= (Boolean.numUses() == 1 ? 3U : 2U))
      return S.shared(Opcodes[unsigned(Test.Kind)], Sources,
                      comparing(Test.Cond));
  }

  bool Inverted = false;
  Operand Word = S.place(skipNegations(S, Boolean, Inverted));
  if (Inverted)
    std::swap(IfTrue, IfFalse);
  Operand Sources[] = {Word, ZeroWord, IfTrue, IfFalse};
  if (countConstantWords(Sources) >
      std::max(2U, countConstantWords({Word, IfTrue, IfFalse})))
    return S.shared(Opcode::MUX_I32, {IfFalse, IfTrue, Word});
  return S.shared(Opcode::CSEL_U32, Sources, comparing(Condition::Ne));
}

} // namespace

Operand selectBoolean(InstSelector &S, const Inst &I, BoolFormat Format) {
  if (isComparison(I.op()) || I.is(Op::IXor))
    return emitComparison(S, comparisonOf(S, I), Format);
  if (I.is(Op::INot))
    return emitComparison(S, testOf(S, I.operand(0), false, true), Format);
  if (!I.is(Op::IAnd) && !I.is(Op::IOr))
    return S.refuseUnlowered(I);

  Value Tested = I.operand(1), Other = I.operand(0);
  if (!S.isDeferred(Tested) ||
      (S.isDeferred(Other) && Other.numUses() < Tested.numUses()))
    std::swap(Tested, Other);
  Operand With = S.place(Other);
  return emitComparison(S, testOf(S, Tested, false), Format, I.op(), With);
}

Operand selectChoice(InstSelector &S, const Inst &I) {
  if (I.bitSize() == 8 || I.bitSize() == 16) {
    AlignedParts Parts = S.align(I.operand(1), I.operand(2));
    return partOf(emitChoice(S, I.operand(0), Parts.A, Parts.B), I.bitSize(),
                  Parts.Byte);
  }
  Operand IfTrue = S.place(I.operand(1));
  return emitChoice(S, I.operand(0), IfTrue, S.place(I.operand(2)));
}

WordPair selectWideChoice(InstSelector &S, const Inst &I) {
  WordPair IfTrue = S.pair(I.operand(1)), IfFalse = S.pair(I.operand(2));
  return {emitChoice(S, I.operand(0), IfTrue.Low, IfFalse.Low),
          emitChoice(S, I.operand(0), IfTrue.High, IfFalse.High)};
}

static Operand booleanAsSingle(InstSelector &S, Value Boolean) {
  if (S.isDeferred(Boolean))
    return selectBoolean(S, Boolean.def(), BoolFormat::FloatOne);
  return S.alu(Opcode::U32_TO_F32, S.place(Boolean));
}

Operand selectBooleanToFloat(InstSelector &S, const Inst &I) {
  if (I.bitSize() == 16)
    return emitChoice(S, I.operand(0), floatImmediate(1, 16), ZeroWord);
  return booleanAsSingle(S, I.operand(0));
}

BranchTest selectBranchTest(InstSelector &S, Value Boolean) {
  bool Inverted = false;
  Value Tested = skipNegations(S, Boolean, Inverted);
  if ((S.deferred(Tested, Op::IEq) || S.deferred(Tested, Op::INe)) &&
      Tested->operand(1).isConstant() && Tested->operand(1).asUInt() == 0 &&
      Tested->operand(0).bitSize() == 32) {
    Inverted ^= Tested.op() == Op::IEq;
    Tested = Tested->operand(0);
  }
  Operand Word = S.place(Tested);
  if (Word.isImmediate())
    return {ZeroWord, Inverted != (Word.Payload != 0)};
  return {Word, Inverted};
}

void selectDiscard(InstSelector &S, Value Boolean) {
  Comparison Test = {Condition::Eq, Domain::Float, ZeroWord, ZeroWord};
  if (Boolean && !(Boolean.isConstant() && Boolean.asUInt())) {
    bool Inverted = false;
    Value Tested = skipNegations(S, Boolean, Inverted);
    bool IsDirect =
        S.isDeferred(Tested) && isFloatComparison(Tested.op()) && !Inverted;
    // DISCARD compares floats, and as a float the integer 1 may be flushed.
    Test = IsDirect ? comparisonOf(S, Tested.def())
                    : Comparison{Inverted ? Condition::Eq : Condition::Ne,
                                 Domain::Float, booleanAsSingle(S, Tested),
                                 ZeroWord};
  }
  OperandList Sources;
  S.appendSources(Sources, Opcode::DISCARD_F32, {Test.A, Test.B});
  S.build(Opcode::DISCARD_F32, {}, Sources, comparing(Test.Cond).Bits);
  S.ABI.Result.Discards = true;
}

} // namespace nir::valhall
