// Moves, selections and integer arithmetic.

#include "Warp.h"
#include "llvm/Support/MathExtras.h"

namespace nir::valhall::sim {
namespace {

using enum Opcode;

/// Runs an instruction whose elements are integers of at most 32 bits.
class IntegerUnit {
public:
  explicit IntegerUnit(Step &S)
      : S(S), I(S.I), Bits(S.Info.ElementBits),
        Signed(S.Info.Sources[0].Signed) {}

  std::optional<Lanes> run() {
    if (S.Info.has(field::NotResult))
      return shiftAndCombine();
    if (isFormOf(I.Op, IADD_U32))
      return saturating([](int64_t A, int64_t B) { return A + B; });
    if (isFormOf(I.Op, ISUB_U32))
      return saturating([](int64_t A, int64_t B) { return A - B; });
    if (isFormOf(I.Op, IMUL_I32))
      return multiply();
    if (isFormOf(I.Op, IADD_IMM_I32))
      return addImmediate();
    if (S.Info.has(field::Result))
      return compare();
    if (S.Info.has(field::Compare))
      return select();
    if (S.Info.has(field::Mux))
      return multiplex();
    if (S.Info.has(field::RoundUp))
      return map([&](uint32_t A, uint32_t B, auto...) {
        return (value(A) + value(B) + I.get(field::RoundUp)) >> 1;
      });
    return runOthers();
  }

private:
  template <typename OpFn> Lanes map(OpFn Op) {
    return mapElements(S, Bits, Op);
  }
  int64_t value(uint32_t Element) const {
    return extendInteger(Element, Bits, Signed);
  }

  template <typename OpFn> Lanes saturating(OpFn Op) {
    if (!I.get(field::Saturate))
      return map([&](uint32_t A, uint32_t B, auto...) { return Op(A, B); });
    return map([&](uint32_t A, uint32_t B, auto...) {
      return saturateInteger(Op(value(A), value(B)), Bits, Signed);
    });
  }

  Lanes multiply() {
    if (!I.get(field::Saturate))
      return map([](uint32_t A, uint32_t B, auto...) { return A * B; });
    // A product too large for a double to hold exactly saturates anyway.
    return saturating([](int64_t A, int64_t B) {
      return int64_t(std::fmin(double(A) * double(B), 0x1p62));
    });
  }

  Lanes addImmediate() {
    uint32_t Constant = I.get(field::Constant);
    uint32_t Tops = ~0u / lowMask(Bits) << (Bits - 1);
    return mapElements(S, 32, [&](uint32_t A, auto...) {
      return ((A & ~Tops) + (Constant & ~Tops)) ^ ((A ^ Constant) & Tops);
    });
  }

  Lanes shiftAndCombine() {
    ShiftForm Form = shiftForm(I.Op);
    uint32_t Flip = I.get(field::NotResult) ? ~0u : 0;
    const Lanes &Values = S.source(0), &Amounts = S.source(1);
    const Lanes &Others = S.source(2);
    Lanes Out;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
      unsigned Amount = Amounts[Lane] & (Bits - 1);
      uint32_t Shifted = 0;
      for (unsigned At = 0; At < 32; At += Bits) {
        int64_t Element = value(Values[Lane] >> At);
        Element = Form.Left ? Element << Amount : Element >> Amount;
        Shifted |= (uint32_t(Element) & lowMask(Bits)) << At;
      }
      Out[Lane] = Form.combine(Shifted, Others[Lane]) ^ Flip;
    }
    return Out;
  }

  Lanes compare() {
    Condition Which = I.get(field::Compare);
    if (I.Op != ICMP_MULTI_U32 && I.Op != ICMP_MULTI_S32)
      return map([&](uint32_t A, uint32_t B, uint32_t C, uint32_t) {
        return comparisonResult(S, holds(Which, value(A), value(B)), C);
      });
    // The state that is handed on is the order of the less significant words.
    return map([&](uint32_t A, uint32_t B, uint32_t C, uint32_t) {
      int32_t Order = A == B ? int32_t(C) : value(A) < value(B) ? -1 : 1;
      return I.get(field::Result) == BoolFormat::Partial
                 ? uint32_t(Order)
                 : comparisonResult(S, holds(Which, Order, 0), 0);
    });
  }

  Lanes select() {
    Signed = I.Op == CSEL_S32 || I.Op == CSEL_V2S16;
    Condition Which = I.get(field::Compare);
    return map([&](uint32_t A, uint32_t B, uint32_t C, uint32_t D) {
      return holds(Which, value(A), value(B)) ? C : D;
    });
  }

  Lanes multiplex() {
    MuxMode Mode = I.get(field::Mux);
    return map([&](uint32_t A, uint32_t B, uint32_t C, uint32_t) {
      if (Mode == MuxMode::Bit)
        return (A & C) | (B & ~C);
      bool First = Mode == MuxMode::Negative  ? C >> (Bits - 1)
                   : Mode == MuxMode::IntZero ? C == 0
                                              : !(C & lowMask(Bits - 1));
      return First ? A : B;
    });
  }

  Lanes dotProduct() {
    Signed = I.Op == IDPADD_V4S8;
    return mapElements(
        S, 32, [&](uint32_t A, uint32_t B, uint32_t C, uint32_t) {
          int64_t Sum = extendInteger(C, 32, Signed);
          for (unsigned At = 0; At < 32; At += 8)
            Sum += value(A >> At) * value(B >> At);
          return I.get(field::Saturate) ? saturateInteger(Sum, 32, Signed)
                                        : Sum;
        });
  }

  std::optional<Lanes> runOthers() {
    switch (I.Op) {
    case MOV_I32:
    case U8_TO_U32:
    case U16_TO_U32:
    case V2U8_TO_V2U16:
      return S.source(0);
    case S8_TO_S32:
    case V2S8_TO_V2S16:
      return map([](uint32_t A, auto...) { return int8_t(A); });
    case S16_TO_S32:
      return map([](uint32_t A, auto...) { return int16_t(A); });
    case MKVEC_V2I16:
      return mapElements(
          S, 32, [](uint32_t A, uint32_t B, auto...) { return A | B << 16; });
    case MKVEC_V2I8:
      return mapElements(S, 32, [](uint32_t A, uint32_t B, uint32_t C, auto) {
        return A | B << 8 | C << 16;
      });
    case IDPADD_V4S8:
    case IDPADD_V4U8:
      return dotProduct();
    case IABS_S32:
    case IABS_V2S16:
    case IABS_V4S8:
      Signed = true;
      return map([&](uint32_t A, auto...) { return std::abs(value(A)); });
    case CLZ_U32:
    case CLZ_V2U16:
    case CLZ_V4U8:
      return map([&](uint32_t A, auto...) { return Bits - std::bit_width(A); });
    case POPCOUNT_I32:
      return map([](uint32_t A, auto...) { return std::popcount(A); });
    case BITREV_I32:
      return map([](uint32_t A, auto...) { return llvm::reverseBits(A); });
    case NOT_OLD_I32:
      return map([](uint32_t A, auto...) { return ~A; });
    default:
      return std::nullopt;
    }
  }

  Step &S;
  const Instruction &I;
  unsigned Bits;
  bool Signed;
};

std::optional<uint64_t> evaluate64(const Instruction &I, uint64_t A, uint64_t B,
                                   uint64_t C) {
  if (I.info().has(field::NotResult)) {
    ShiftForm Form = shiftForm(I.Op);
    B %= 64;
    A = Form.Left                    ? A << B
        : I.info().Sources[0].Signed ? int64_t(A) >> B
                                     : A >> B;
    return Form.combine(A, C) ^ (I.get(field::NotResult) ? ~uint64_t(0) : 0);
  }
  if (I.info().has(field::Saturate) && I.get(field::Saturate))
    return std::nullopt;
  switch (I.Op) {
  case IADD_U64:
  case IADD_S64:
    return A + B;
  case ISUB_U64:
  case ISUB_S64:
    return A - B;
  case SHADDX_U64:
  case SHADDX_S64:
    return A + (B << I.get(field::Shift));
  case IMULD_U64:
    return uint64_t(uint32_t(A)) * uint32_t(B);
  case NOT_OLD_I64:
    return ~A;
  default:
    return std::nullopt;
  }
}

Error executeInteger64(Step &S) {
  std::array<uint64_t, WarpSize> In[3] = {};
  for (unsigned N = 0; N < S.Info.NumSources; ++N)
    In[N] = S.source64(N);
  Lanes Low, High;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    auto Result = evaluate64(S.I, In[0][Lane], In[1][Lane], In[2][Lane]);
    if (!Result)
      return S.unmodelled();
    Low[Lane] = *Result;
    High[Lane] = *Result >> 32;
  }
  S.write(0, Low);
  S.write(1, High);
  return Error::success();
}

} // namespace

uint32_t comparisonResult(const Step &S, bool Holds, uint32_t Accumulator) {
  bool IsAnd = isFormOf(S.I.Op, Opcode::FCMP_AND_F32) ||
               isFormOf(S.I.Op, Opcode::ICMP_AND_U32);
  if (IsAnd ? !(Holds && Accumulator) : !(Holds || Accumulator))
    return 0;
  switch (S.I.get(field::Result)) {
  case BoolFormat::FloatOne:
    return S.Info.ElementBits == 32 ? 0x3F800000 : 0x3C00;
  case BoolFormat::Mask:
    return ~0u;
  default:
    return 1;
  }
}

Error executeInteger(Step &S) {
  if (S.Info.Form == DataForm::Result64)
    return executeInteger64(S);
  std::optional<Lanes> Result = IntegerUnit(S).run();
  if (!Result ||
      (S.Info.has(field::Compare) && S.I.get(field::Compare) > Condition::Le))
    return S.unmodelled();
  S.write(0, *Result);
  return Error::success();
}

} // namespace nir::valhall::sim
