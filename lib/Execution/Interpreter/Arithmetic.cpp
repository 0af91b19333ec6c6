// Evaluates an ALU op for a subgroup, and bounds the results of integer ops.

#include "Precision.h"

namespace nir::exec {
namespace {

bool isFloatSize(unsigned Size) { return Size == 16 || Size == 32; }

uint64_t evaluateLane(const Operation &O, const Datum *Values) {
  std::array<Scalar, MaxALUOperands> Operands;
  for (unsigned I = 0; I < O.NumOperands; ++I)
    Operands[I] = {Values[I].Bits, O.OperandSizes[I]};
  return evaluate(O.Opcode, O.ResultSize, Operands.data(), *O.Controls);
}

/// The lanes for whose operands an integer op has no defined result.
LaneMask undefinedLanes(const Operation &O, const Register *const *Operands) {
  auto Where = [](auto Holds) {
    unsigned Lanes = 0;
    for (unsigned Lane = 0; Lane < MaxLanes; ++Lane)
      Lanes |= unsigned{Holds(Lane)} << Lane;
    return Lanes;
  };
  const Register &Last = *Operands[O.NumOperands - 1];
  uint64_t Ones = maskOfSize(O.ResultSize);
  switch (O.Opcode) {
  case Op::IDiv:
  case Op::IRem:
  case Op::IMod:
    return Last.equalTo(0) |
           (Last.equalTo(Ones) & Operands[0]->equalTo(Ones - (Ones >> 1)));
  case Op::UDiv:
  case Op::UMod:
    return Last.equalTo(0);
  case Op::IShl:
  case Op::IShr:
  case Op::UShr:
    return Where([&](unsigned Lane) {
      return O.SpirvShifts && Last.Bits[Lane] >= O.ResultSize;
    });
  case Op::UBitfieldExtract:
  case Op::IBitfieldExtract:
  case Op::BitfieldInsert:
    return Where([&](unsigned Lane) {
      return Operands[O.NumOperands - 2]->Bits[Lane] + Last.Bits[Lane] >
             O.ResultSize;
    });
  default:
    return 0;
  }
}

/// Whether, with one operand fixed, the op keeps or reverses the order of the
/// other's bit patterns as long as their sign stays the same.
bool isMonotonic(const Operation &O, unsigned Varying, uint64_t Fixed) {
  uint64_t Magnitude = maskOfSize(O.ResultSize - 1);
  switch (O.Opcode) {
  case Op::IAdd:
  case Op::ISub:
    return true;
  case Op::UShr:
  case Op::IShr:
    return Varying == 0;
  case Op::IAnd:
    return (Fixed & Magnitude) == 0 ||
           ((Fixed | (Fixed - 1)) & Magnitude) == Magnitude;
  case Op::IOr:
  case Op::IXor:
    return (Fixed & Magnitude) == 0;
  default:
    return false;
  }
}

/// Shaders approximate reciprocals, and take signs and exponents, with integer
/// ops on the bits of a float. The two ends of its range then bound the result.
float boundOfBitTrick(const Operation &O, const Datum *Values, uint64_t Bits) {
  unsigned Varying = Values[0].isExact();
  unsigned Size = O.ResultSize;
  if (O.NumOperands != 2 || !isFloatSize(Size) ||
      !Values[1 - Varying].isExact() ||
      !isMonotonic(O, Varying, Values[1 - Varying].Bits))
    return Unbounded;
  Real X = Real::of(Values[Varying], Size);
  if (!(X.Error < X.magnitude()))
    return Unbounded;
  Datum Result = {Bits};
  for (double End : {X.low(), X.high()}) {
    std::array<Datum, 2> Moved = {Values[0], Values[1]};
    Moved[Varying].Bits = encodeFloat(End, Size);
    uint64_t Other = evaluateLane(O, Moved.data());
    if ((Other ^ Bits) >> (Size - 1))
      return Unbounded;
    Result = coverBoth(Result, {Other}, Size);
  }
  return Result.Bound;
}

bool packsHalves(Op O) { return O == Op::PackHalf2x16 || O == Op::Pack32_2x16; }

bool unpacksHalves(Op O) {
  return O == Op::UnpackHalfX || O == Op::UnpackHalfY ||
         O == Op::Unpack32_2x16X || O == Op::Unpack32_2x16Y;
}

Datum packHalves(Op O, const Datum *Values, uint64_t Bits) {
  float Bound = 0;
  for (Datum Half : {Values[0], Values[1]})
    Bound =
        std::max(Bound, O == Op::PackHalf2x16 && (Half.Bits || !Half.isExact())
                            ? relaxPrecision(Half).Bound
                            : Half.Bound);
  return Bound == 0 || Bound == Unbounded ? Datum{Bits, Bound}
                                          : Datum{Bits, Unbounded, Bound};
}

Datum unpackHalf(Op O, Datum Packed, uint64_t Bits) {
  Datum Half = {Bits, Packed.isExact()         ? 0
                      : Packed.HalvesBound > 0 ? Packed.HalvesBound
                                               : Unbounded};
  if (O == Op::Unpack32_2x16X || O == Op::Unpack32_2x16Y || Bits == 0)
    return Half;
  return std::isnan(Half.word().asFloat()) ? Datum::unknown(Bits)
                                           : relaxPrecision(Half);
}

float boundOfSelection(const Operation &O, const Datum *Values) {
  Datum Chosen = Values[Values[0].Bits ? 1 : 2];
  if (!Values[0].isExact())
    Chosen = coverBoth(Chosen, Values[Values[0].Bits ? 2 : 1], O.ResultSize);
  return Chosen.Bound;
}

float boundOfIntegerOp(const Operation &O, const Datum *Values, uint64_t Bits) {
  ArrayRef<Datum> Operands(Values, O.NumOperands);
  auto HasOperand = [&](uint64_t Wanted) {
    return llvm::any_of(
        Operands, [&](Datum D) { return D.isExact() && D.Bits == Wanted; });
  };
  if (((O.Opcode == Op::IAnd || O.Opcode == Op::IMul) && HasOperand(0)) ||
      (O.Opcode == Op::IOr && HasOperand(maskOfSize(O.ResultSize))))
    return 0;
  if (O.Opcode == Op::Mov)
    return Values[0].Bound;
  if (O.Opcode == Op::BCSel)
    return boundOfSelection(O, Values);
  return boundOfBitTrick(O, Values, Bits);
}

} // namespace

Datum coverBoth(Datum Value, Datum Other, unsigned Size) {
  if (Value.Bits == Other.Bits)
    return {Value.Bits, std::max(Value.Bound, Other.Bound)};
  if (!isFloatSize(Size))
    return Datum::unknown(Value.Bits);
  double A = decodeFloat(Value.Bits, Size);
  double B = decodeFloat(Other.Bits, Size);
  // Small integers read as denormals, which say nothing useful.
  auto LooksLikeInteger = [](double X) {
    return X != 0 && std::abs(X) < SignOfZero;
  };
  if (LooksLikeInteger(A) || LooksLikeInteger(B))
    return Datum::unknown(Value.Bits);
  return {Value.Bits,
          std::max({Value.Bound, boundFromError(std::abs(A - B) + Other.Bound),
                    SignOfZero})};
}

Datum resizeFromWord(Word Value, unsigned Size, bool IsFloat) {
  if (Size == 32 || !IsFloat)
    return {Value.Bits & maskOfSize(Size), Value.Bound};
  return {encodeFloat(Value.asFloat(), Size),
          relaxPrecision(Datum::of(Value)).Bound};
}

Word resizeToWord(Datum Value, unsigned Size, TypeKind Kind) {
  if (Kind == TypeKind::Float && Size == 16)
    return Word::ofFloat(decodeFloat(Value.Bits, Size), Value.Bound);
  if (Kind == TypeKind::Int)
    Value.Bits = signExtend(Value.Bits, Size);
  return Value.word();
}

void Operation::apply(const Register *const *Operands, LaneMask Lanes,
                      Register &Result) const {
  bool IsAlike =
      !std::has_single_bit(Lanes) && isFloatOp(Opcode) &&
      std::all_of(Operands, Operands + NumOperands,
                  [&](const Register *R) { return R->isAlike(Lanes); });
  if (!IsAlike)
    return applyToEach(Operands, Lanes, Result);
  unsigned First = *LanesOf(Lanes);
  applyToEach(Operands, laneBit(First), Result);
  Result.spread(First, Lanes);
}

void Operation::applyToEach(const Register *const *Operands, LaneMask Lanes,
                            Register &Result) const {
  std::array<Datum, MaxALUOperands> Values;
  auto Gather = [&](unsigned Lane) {
    for (unsigned I = 0; I < NumOperands; ++I)
      Values[I] = Operands[I]->get(Lane);
    return Values.data();
  };
  std::array<OperandColumn, MaxALUOperands> Columns;
  for (unsigned I = 0; I < NumOperands; ++I)
    Columns[I] = {Operands[I]->Bits.data(), OperandSizes[I]};
  evaluateRows(Opcode, ResultSize, Columns.data(), Lanes, Result.Bits.data(),
               *Controls);
  if (packsHalves(Opcode) || unpacksHalves(Opcode)) {
    for (unsigned Lane : LanesOf(Lanes))
      Result.set(Lane,
                 packsHalves(Opcode)
                     ? packHalves(Opcode, Gather(Lane), Result.Bits[Lane])
                     : unpackHalf(Opcode, *Gather(Lane), Result.Bits[Lane]));
    return;
  }
  if (isFloatOp(Opcode))
    return boundFloatOp(*this, Operands, Lanes, Result);

  LaneMask Suspect = 0;
  for (unsigned I = 0; I < NumOperands; ++I)
    Suspect |= Operands[I]->Inexact;
  Result.trust(Lanes);
  for (unsigned Lane : LanesOf(Lanes & Suspect))
    Result.setBound(Lane,
                    boundOfIntegerOp(*this, Gather(Lane), Result.Bits[Lane]));
  Result.forget(Lanes & undefinedLanes(*this, Operands));
}

LaneMask Operation::findUndefined(const Register *const *Operands,
                                  LaneMask Lanes,
                                  const Register &Result) const {
  Lanes &= Result.Unknown & ~Result.Halves;
  LaneMask Inexact = 0;
  for (unsigned I = 0; I < NumOperands; ++I) {
    Lanes &= ~Operands[I]->Unknown;
    Inexact |= Operands[I]->Inexact;
  }
  // With a bounded operand, only a NaN or an infinity shows it.
  if (op::isFloat(infoOf(Opcode).Signature[0]))
    for (unsigned Lane : LanesOf(Lanes))
      if (!std::isfinite(decodeFloat(Result.Bits[Lane], ResultSize)))
        Inexact &= ~laneBit(Lane);
  return Lanes & ~Inexact;
}

Datum Operation::operator()(Datum A, Datum B) const {
  std::array<Register, 3> R;
  R[0].set(0, A);
  R[1].set(0, B);
  const Register *Operands[] = {&R[0], &R[1]};
  apply(Operands, laneBit(0), R[2]);
  return R[2].get(0);
}

} // namespace nir::exec
