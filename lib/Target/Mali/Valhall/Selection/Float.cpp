// Selects floating-point arithmetic: fused products, clamps, and results that
// convert themselves to fp16.

#include "Selector.h"

namespace nir::valhall {
namespace {

/// An operation at either size, before its sources are resolved.
struct FloatOperation {
  Opcode Single, Half;
  Modifiers Mods;
  Input A, B = Operand(), C = Operand();
};

FloatOperation sumOf(Input A, Input B, Modifiers Mods) {
  return {Opcode::FADD_F32, Opcode::FADD_V2F16, Mods, A, B};
}

FloatOperation fusedSumOf(Input A, Input B, Input C, Modifiers Mods) {
  return {Opcode::FMA_F32, Opcode::FMA_V2F16, Mods, A, B, C};
}

/// A deferred product under any deferred negations.
struct SignedProduct {
  const Inst *Product;
  bool Negate;
};

SignedProduct findFusableProduct(const InstSelector &S, Input Term) {
  Value V = Term.Given;
  for (; S.deferred(V, Op::FNeg); V = V->operand(0))
    Term.Negate = !Term.Negate;
  const Inst *Product = S.deferred(V, Op::FMul);
  return {Product && !Product->hasFlag(flag::Exact) ? Product : nullptr,
          Term.Negate};
}

FloatOperation fuse(SignedProduct Term, Input Addend, Modifiers Mods) {
  return fusedSumOf({Term.Product->operand(0), Term.Negate},
                    Term.Product->operand(1), Addend, Mods);
}

FloatOperation matchSum(const InstSelector &S, const Inst &I, Modifiers Mods) {
  Input A = I.operand(0), B = {I.operand(1), I.is(Op::FSub)};
  if (I.hasFlag(flag::Exact))
    return sumOf(A, B, Mods);
  SignedProduct Left = findFusableProduct(S, A);
  SignedProduct Right = findFusableProduct(S, B);
  // The other product is built, so let that be the one that more can use.
  if (Right.Product &&
      (!Left.Product || Right.Product->numUses(0) <= Left.Product->numUses(0)))
    return fuse(Right, A, Mods);
  return Left.Product ? fuse(Left, B, Mods) : sumOf(A, B, Mods);
}

bool isSumOrProduct(Op O) {
  return O == Op::FAdd || O == Op::FSub || O == Op::FMul || O == Op::FFma;
}

FloatOperation matchArithmetic(const InstSelector &S, const Inst &I) {
  Modifiers Mods = S.rounding(I.bitSize());
  Operand MinusZero = minusZero(I.bitSize());
  Value X = I.operand(0);
  switch (I.op()) {
  case Op::FNeg:
    if (SignedProduct Term = findFusableProduct(S, {X, true}); Term.Product)
      return fuse(Term, MinusZero, Mods);
    return sumOf({X, true}, MinusZero, {});
  case Op::FMul:
    return fusedSumOf(X, I.operand(1), MinusZero, Mods);
  case Op::FFma:
    return fusedSumOf(X, I.operand(1), I.operand(2), Mods);
  case Op::FMin:
    return {Opcode::FMIN_F32, Opcode::FMIN_V2F16, {}, X, I.operand(1)};
  case Op::FMax:
    return {Opcode::FMAX_F32, Opcode::FMAX_V2F16, {}, X, I.operand(1)};
  default:
    return matchSum(S, I, Mods);
  }
}

OperandList resolve(InstSelector &S, const FloatOperation &Operation,
                    Opcode Op) {
  const OpInfo &Info = opInfo(Op);
  OperandList Sources;
  const Input *Inputs[] = {&Operation.A, &Operation.B, &Operation.C};
  for (unsigned Index = 0; Index != Info.NumSources; ++Index)
    Sources.push_back(S.source(*Inputs[Index], Info.Sources[Index]));
  return Sources;
}

/// Whether packing it with another value is likely to serve several pairs.
bool isPopular(const Input &In) {
  return In.Given && !In.Given->isFloating() && In.Given.numUses() >= 4;
}

Operand emitFloat(InstSelector &S, const FloatOperation &Operation,
                  unsigned Bits) {
  if (Bits == 16)
    return S.halfLane(Operation.Half, resolve(S, Operation, Operation.Half),
                      Operation.Mods,
                      isPopular(Operation.A) | isPopular(Operation.B) << 1);
  OperandList Sources = resolve(S, Operation, Operation.Single);
  if (Operation.Single == Opcode::FADD_F32 && !Operation.Mods.Bits &&
      Sources[1].isImmediate() && Sources[0] == Sources[0].word())
    return S.alu(Opcode::FADD_IMM_F32, Sources[0],
                 Modifiers().with(field::Constant, Sources[1].Payload));
  return S.alu(Operation.Single, Sources, Operation.Mods);
}

bool takesClamp(const InstSelector &S, Value V) {
  return S.isDeferred(V) &&
         (isSumOrProduct(V.op()) || V.op() == Op::FMin || V.op() == Op::FMax);
}

Operand emitClamped(InstSelector &S, Value V, ClampMode Clamp) {
  FloatOperation Operation = takesClamp(S, V)
                                 ? matchArithmetic(S, V.def())
                                 : sumOf(V, minusZero(V.bitSize()), {});
  Operation.Mods.set(field::Clamp, Clamp);
  return emitFloat(S, Operation, V.bitSize());
}

bool hasBound(const Inst &I, double Bound) {
  Value Given = I.operand(1);
  return Given.isConstant() &&
         Given.asUInt() == encodeFloat(Bound, I.bitSize());
}

/// A clamp takes a NaN to its lower bound, as min(max(x, low), high) does.
Operand selectMinOrMax(InstSelector &S, const Inst &I) {
  Value X = I.operand(0);
  bool IsMax = I.is(Op::FMax);
  if (const Inst *Inner = S.deferred(X, IsMax ? Op::FMin : Op::FMax)) {
    const Inst &Max = IsMax ? I : *Inner, &Min = IsMax ? *Inner : I;
    bool KeepsNaN = IsMax && I.hasFlag(flag::Exact | flag::PreserveSpecial);
    if (!KeepsNaN && hasBound(Min, 1) && hasBound(Max, -1))
      return emitClamped(S, Inner->operand(0), ClampMode::MinusOneToOne);
  }
  if (IsMax && hasBound(I, 0) && takesClamp(S, X))
    return emitClamped(S, X, ClampMode::ZeroToInf);
  return emitFloat(S, matchArithmetic(S, I), I.bitSize());
}

Operand selectMagnitude(InstSelector &S, const Inst &I) {
  unsigned Bits = I.bitSize();
  FloatOperation Copy = sumOf(I.operand(0), minusZero(Bits), {});
  Operand X =
      S.source(Copy.A, opInfo(Bits == 16 ? Copy.Half : Copy.Single).Sources[0]);
  if (X.isImmediate())
    return Operand::immediate(X.Payload & maskOfSize(Bits - 1));
  Copy.A = X.without(Operand::Neg).with(Operand::Abs);
  return emitFloat(S, Copy, Bits);
}

/// Writes one half of a word, and keeps the other half of `Kept` if given.
Operand emitIntoHalf(InstSelector &S, Value V, Swizzle Half, Operand Kept) {
  FloatOperation Operation = S.isDeferred(V) && isSumOrProduct(V.op())
                                 ? matchArithmetic(S, V.def())
                                 : sumOf(V, floatImmediate(-0.0), {});
  OperandList Sources = resolve(S, Operation, Operation.Single);
  if (Kept.isValue())
    Sources.push_back(Kept.tied());
  Operand Result = S.editor().newValue();
  S.build(Operation.Single, Result.swizzled(Half), Sources);
  return Result;
}

} // namespace

RoundMode roundingOfOp(Op Rounder) {
  return Rounder == Op::FFloor   ? RoundMode::Down
         : Rounder == Op::FCeil  ? RoundMode::Up
         : Rounder == Op::FTrunc ? RoundMode::TowardZero
                                 : RoundMode::NearestEven;
}

Operand convertToHalves(InstSelector &S, Value Low, Value High,
                        Modifiers Round) {
  auto ConvertsItself = [&](Value V) {
    return S.isDeferred(V) && isSumOrProduct(V.op()) && V.numUses() == 1;
  };
  if (Round.Bits || S.rounding(32).Bits || !ConvertsItself(Low) ||
      (High && (High == Low || !ConvertsItself(High))))
    return S.emit(Opcode::V2F32_TO_V2F16, {Low, High ? High : Low}, Round);
  Operand Word = emitIntoHalf(S, Low, Swizzle::H0, {});
  return High ? emitIntoHalf(S, High, Swizzle::H1, Word) : Word;
}

Operand selectFloatOp(InstSelector &S, const Inst &I) {
  switch (I.op()) {
  case Op::FNeg:
  case Op::FAdd:
  case Op::FSub:
  case Op::FMul:
  case Op::FFma:
    return emitFloat(S, matchArithmetic(S, I), I.bitSize());
  case Op::FAbs:
    return selectMagnitude(S, I);
  case Op::FSat:
    return emitClamped(S, I.operand(0), ClampMode::ZeroToOne);
  case Op::FMin:
  case Op::FMax:
    return selectMinOrMax(S, I);
  case Op::FFloor:
  case Op::FCeil:
  case Op::FTrunc:
  case Op::FRoundEven:
    return emitFloat(S,
                     {Opcode::FROUND_F32, Opcode::FROUND_V2F16,
                      Modifiers().with(field::Round, roundingOfOp(I.op())),
                      I.operand(0)},
                     I.bitSize());
  default:
    return selectTranscendental(S, I);
  }
}

} // namespace nir::valhall
