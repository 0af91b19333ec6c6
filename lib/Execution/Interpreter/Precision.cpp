// The error of each floating-point op: what its operands' errors do to it, plus
// what Vulkan's precision tables allow the op itself.
//
// A compiler may contract and reassociate, so a sum is charged for the rounding
// of its terms and not of its result. Arithmetic on simple numbers that needs
// no rounding stays exact, since every order then gives the same.

#include "Precision.h"

#include <numbers>

namespace nir::exec {
namespace {

constexpr double NoBound = std::numeric_limits<double>::infinity();

struct FloatFormat {
  unsigned Size;
  /// One unit in the last place, relatively. Half is ours and half theirs.
  double Ulp;
  double MinNormal;
  double Max;
  /// The low bits of a double that are zero in a number that counts as simple.
  uint64_t SimpleMask;
  /// Absolute errors of log2 near one and of sine, and the units of arctangent.
  double LogError, SineError, ArctangentUlps;
};
constexpr FloatFormat SingleFormat = {
    32,      0x1p-23, 0x1p-126, 0x1.fffffep127, maskOfSize(37),
    0x1p-21, 0x1p-11, 4096};
constexpr FloatFormat HalfFormat = {
    16, 0x1p-10, 0x1p-14, 65504, maskOfSize(47), 0x1p-7, 0x1p-7, 5};

bool isPowerOfTwo(Real X) {
  return X.Error == 0 && X.Value != 0 &&
         !(std::bit_cast<uint64_t>(X.Value) & maskOfSize(52));
}

bool fitsHalf(double Value) {
  // Most numbers have more than ten bits of fraction, which is quick to tell.
  return !(std::bit_cast<uint64_t>(Value) & maskOfSize(42)) &&
         decodeFloat(encodeFloat(Value, 16), 16) == Value;
}

Real narrowed(Real X) {
  if (X.magnitude() + X.Error > HalfFormat.Max && !std::isinf(X.Value))
    return {X.Value, NoBound};
  if (X.Error > 0 || !fitsHalf(X.Value))
    X.Error = std::max(X.Error, X.magnitude() * HalfFormat.Ulp);
  return X;
}

/// How far a monotonic function moves while its argument stays in bounds.
template <class Fn> double spreadOf(Real X, Fn F) {
  if (X.Error == 0)
    return 0;
  double Middle = F(X.Value);
  double Down = std::abs(F(X.low()) - Middle);
  double Up = std::abs(F(X.high()) - Middle);
  return std::isnan(Down + Up) ? NoBound : std::max(Down, Up);
}

double productError(Real A, Real B) {
  if (A.Error == 0 && B.Error == 0)
    return 0;
  return A.magnitude() * B.Error + (B.magnitude() + B.Error) * A.Error;
}

/// Of whichever of the two is the greater.
double maximumError(Real A, Real B) {
  if (A.Value < B.Value)
    std::swap(A, B);
  return std::max(A.Error, std::isinf(B.Value) ? 0 : B.high() - A.Value);
}

bool hasStableExponent(Real X) {
  return X.is(0) || (std::isfinite(X.Value) && X.Error < X.magnitude() &&
                     std::ilogb(X.low()) == std::ilogb(X.high()));
}

Real negated(Real X) { return {-X.Value, X.Error}; }

/// For an op whose result is infinite. Programs count on the infinity at a
/// pole, and on one that they pass in, but not on an overflow.
bool isSureInfinity(Op O, const Datum *Operands, const Real *X) {
  auto IsInfinite = [](Real V) { return std::isinf(V.Value); };
  auto HasSign = [](Real V) { return V.magnitude() > V.Error; };
  auto IsSignedZero = [&](unsigned I) {
    return Operands[I].isExact() && X[I].Value == 0;
  };
  switch (O) {
  case Op::FLog2:
    return X[0].is(0) || IsInfinite(X[0]);
  case Op::FRcp:
  case Op::FRsq:
    return IsSignedZero(0);
  case Op::FDiv:
    return IsSignedZero(1) ? HasSign(X[0]) : IsInfinite(X[0]) && HasSign(X[1]);
  case Op::FMul:
  case Op::FFma:
    if (IsInfinite(X[0]) || IsInfinite(X[1]))
      return HasSign(X[0]) && HasSign(X[1]);
    return IsInfinite(X[2]);
  // A device may expand these in ways that meet zero times infinity.
  case Op::FLrp:
  case Op::FMod:
  case Op::FRem:
  case Op::FPow:
    return false;
  default:
    return IsInfinite(X[0]) || IsInfinite(X[1]);
  }
}

class PrecisionRules {
public:
  explicit PrecisionRules(const Operation &O);

  Real operand(unsigned Index, Datum Raw) const;
  double sumError(Real A, Real B, double Result) const;
  double multiplyError(Real A, Real B, double Result) const;
  double fusedError(Real A, Real B, Real C, double Result) const;
  float finish(Real Result) const;
  float bound(const Datum *Operands, uint64_t Bits) const;
  LaneMask boundOrdinaryLanes(const Register *const *Operands, LaneMask Lanes,
                              Register &Result) const;
  bool isArithmetic() const {
    const char *Signature = infoOf(O.Opcode).Signature;
    return (op::isFloat(Signature[0]) || Signature[0] == 'h') &&
           op::isFloat(Signature[2]);
  }

private:
  const FloatFormat &formatOf(unsigned Size) const {
    return Size == 16 || Relaxed ? HalfFormat : SingleFormat;
  }
  bool isSimple(Real X) const {
    return X.Error == 0 &&
           (!(std::bit_cast<uint64_t>(X.Value) & Format.SimpleMask) ||
            (X.magnitude() * Format.Ulp < 1 &&
             X.Value == static_cast<int32_t>(X.Value)));
  }
  bool survives(double Result) const { return !Relaxed || fitsHalf(Result); }
  double ulps(double Count, double Result) const {
    return Count * Format.Ulp * std::abs(Result);
  }
  Real flushed(Real X, unsigned Size) const;

  double regroupingError(Real A, Real B, double Result) const;
  double mixError(Real A, Real B, Real Share) const;
  double quotientError(Real A, Real B) const;
  double scalingError(Real X, Real Exponent, double Result) const;
  double narrowingError(Real X) const;
  double remainderError(Real A, Real B, double Result) const;
  double logarithmError(Real X) const;
  double exponentialError(Real X) const;
  double powerError(Real X, Real Y, double Result) const;
  double angleError(Real Y, Real X, double Result) const;
  double steppedError(Real X) const;
  double error(const Real *X, double Result) const;
  float comparisonBound(const Datum *Operands) const;
  float conversionBound(const Datum *Operands, uint64_t Bits) const;

  const Operation &O;
  bool Relaxed;
  bool RoundsOnce;
  bool KeepsSpecials;
  const FloatFormat &Format;
};

PrecisionRules::PrecisionRules(const Operation &O)
    : O(O), Relaxed(O.Flags & flag::Relaxed),
      RoundsOnce((O.Flags & flag::Exact) && !Relaxed),
      KeepsSpecials(O.Flags & flag::PreserveSpecial),
      Format(formatOf(O.ResultSize)) {}

/// Unless denormals are asked for, any value among them may become zero.
Real PrecisionRules::flushed(Real X, unsigned Size) const {
  double MinNormal = formatOf(Size).MinNormal;
  if (X.magnitude() - X.Error >= MinNormal || X.is(0)) [[likely]]
    return X;
  if (Relaxed || O.Controls->forSize(Size).Denorms != Denormals::Preserve)
    X.Error = std::max(X.Error, X.magnitude());
  return X;
}

Real PrecisionRules::operand(unsigned Index, Datum Raw) const {
  Real X = Real::of(Raw, O.OperandSizes[Index]);
  if (std::isnan(X.Value)) [[unlikely]]
    X.Error = KeepsSpecials && Raw.isKnown() ? 0 : NoBound;
  return flushed(Relaxed ? narrowed(X) : X, O.OperandSizes[Index]);
}

/// Without float controls, nothing is promised of overflow, NaN or the sign of
/// zero.
float PrecisionRules::finish(Real Result) const {
  if (Result.magnitude() + Result.Error <= Format.Max) [[likely]] {
    Result = flushed(Result, O.ResultSize);
    if (Result.is(0) && !KeepsSpecials)
      return SignOfZero;
    return boundFromError(Result.Error);
  }
  return Unbounded;
}

double PrecisionRules::sumError(Real A, Real B, double Result) const {
  if (A.is(0) || B.is(0))
    return A.Error + B.Error;
  if (A.Error + B.Error == 0 &&
      (RoundsOnce ||
       (isSimple(A) && isSimple(B) && Result - A.Value == B.Value &&
        Result - B.Value == A.Value && survives(Result))))
    return 0;
  return A.Error + B.Error + ulps(1, A.magnitude() + B.magnitude());
}

/// A factor that leads away from an end of the range may be applied last in a
/// longer product, by when the rest may have overflowed or been flushed.
double PrecisionRules::regroupingError(Real A, Real B, double Result) const {
  constexpr double Room = 0x1p16;
  if (RoundsOnce || Format.Size != 32 || Result == 0 || !std::isfinite(Result))
    return 0;
  double Small = std::min(A.magnitude(), B.magnitude());
  double Large = std::max(A.magnitude(), B.magnitude());
  if (Large * Room > Format.Max && Small < 1)
    return NoBound;
  return Small < Format.MinNormal * Room && Large > 1 ? std::abs(Result) : 0;
}

double PrecisionRules::multiplyError(Real A, Real B, double Result) const {
  double Error = productError(A, B) + regroupingError(A, B, Result);
  if (isPowerOfTwo(A) || isPowerOfTwo(B))
    return Error;
  if (Error == 0 &&
      (RoundsOnce || (isSimple(A) && isSimple(B) &&
                      Result == A.Value * B.Value && survives(Result))))
    return 0;
  return Error + ulps(1, Result);
}

/// A device may round the product, so this is never better than the two ops.
double PrecisionRules::fusedError(Real A, Real B, Real C, double Result) const {
  double Product = A.Value * B.Value;
  double Rounded = Format.Size == 32
                       ? static_cast<float>(Product)
                       : decodeFloat(encodeFloat(Product, 16), 16);
  double Error =
      std::max(multiplyError(A, B, Rounded), std::abs(Product - Rounded));
  return sumError({Rounded, Error}, C, Result);
}

/// Covers both x * (1 - a) + y * a and x + (y - x) * a.
double PrecisionRules::mixError(Real A, Real B, Real Share) const {
  double Terms = A.magnitude() * (1 + Share.magnitude()) +
                 B.magnitude() * Share.magnitude();
  if (!(Terms <= Format.Max && std::abs(B.Value - A.Value) <= Format.Max))
    return NoBound;
  if (Share.is(0))
    return A.Error;
  return std::abs(1 - Share.Value) * A.Error + Share.magnitude() * B.Error +
         (std::abs(B.Value - A.Value) + A.Error + B.Error) * Share.Error +
         ulps(2, Terms);
}

/// The power of two may itself overflow, or be flushed.
double PrecisionRules::scalingError(Real X, Real Exponent,
                                    double Result) const {
  if (Exponent.Error > 0 || Exponent.Value > std::ilogb(Format.Max) + 1)
    return NoBound;
  bool MayFlush = Exponent.Value < std::ilogb(Format.MinNormal);
  return std::ldexp(X.Error, Exponent.Value) +
         (MayFlush ? std::abs(Result) : 0);
}

double PrecisionRules::narrowingError(Real X) const {
  bool RoundsOneWay = !Relaxed && O.Controls->Half.Round != Rounding::Any;
  if (Format.Size == 32 ||
      (X.Error == 0 && (RoundsOneWay || fitsHalf(X.Value))))
    return X.Error;
  return X.Error + ulps(1, X.Value);
}

double PrecisionRules::quotientError(Real A, Real B) const {
  if (!(B.magnitude() > 2 * B.Error))
    return NoBound;
  double Result = A.Value / B.Value;
  double Error =
      (A.Error + std::abs(Result) * B.Error) / (B.magnitude() - B.Error);
  // The tables cover only divisors whose reciprocal is a normal number.
  if (B.magnitude() * Format.MinNormal > 1 && !std::isinf(B.Value))
    return NoBound;
  return isPowerOfTwo(B) ? Error : Error + ulps(3.5, Result);
}

double PrecisionRules::remainderError(Real A, Real B, double Result) const {
  Real Quotient = {A.Value / B.Value, quotientError(A, B)};
  if (!(Quotient.magnitude() <= Format.Max))
    return NoBound;
  bool Floors = O.Opcode == Op::FMod;
  auto Whole = [&](double X) { return Floors ? std::floor(X) : std::trunc(X); };
  Real Count = {Whole(Quotient.Value), spreadOf(Quotient, Whole)};
  return fusedError(negated(B), Count, A, Result);
}

double PrecisionRules::logarithmError(Real X) const {
  double Own = X.low() <= 2 && X.high() >= 0.5 ? Format.LogError : 0;
  return spreadOf(X, [](double V) { return std::log2(V); }) +
         std::max(Own + ulps(0.5, 1), ulps(3.5, std::log2(X.Value)));
}

double PrecisionRules::exponentialError(Real X) const {
  if (X.is(-NoBound))
    return 0;
  return spreadOf(X, [](double V) { return std::exp2(V); }) +
         ulps(3.5 + 2 * X.magnitude(), std::exp2(X.high())) +
         SingleFormat.MinNormal;
}

double PrecisionRules::powerError(Real X, Real Y, double Result) const {
  if (X.is(0) && Y.low() > 0)
    return 0;
  Real Log = {std::log2(X.Value), logarithmError(X)};
  double Exponent = Log.Value * Y.Value;
  return exponentialError(
             {Exponent, productError(Log, Y) + ulps(1, Exponent)}) +
         ulps(1, Result);
}

double PrecisionRules::angleError(Real Y, Real X, double Result) const {
  double Radius = std::hypot(X.Value, Y.Value);
  double Error = X.Error + Y.Error;
  bool MayWrap = X.low() < 0 && Y.magnitude() <= Y.Error;
  if (MayWrap || !(Radius > 2 * Error))
    return NoBound;
  return 2 * Error / Radius + ulps(Format.ArctangentUlps, Result);
}

/// For ops that only select or step, and add no error of their own.
double PrecisionRules::steppedError(Real X) const {
  return spreadOf(X, [&](double V) {
    Scalar Operand = {encodeFloat(V, 32, Rounding::NearestEven), 32};
    return decodeFloat(evaluate(O.Opcode, 32, &Operand), 32);
  });
}

double PrecisionRules::error(const Real *X, double Result) const {
  const Real &A = X[0];
  const Real &B = X[1];
  const Real &C = X[2];
  switch (O.Opcode) {
  case Op::FAdd:
    return sumError(A, B, Result);
  case Op::FSub:
    return sumError(A, negated(B), Result);
  case Op::FMul:
    return multiplyError(A, B, Result);
  case Op::FFma:
    return fusedError(A, B, C, Result);
  case Op::FMax:
    return maximumError(A, B);
  case Op::FMin:
    return maximumError(negated(A), negated(B));
  case Op::FLrp:
    return mixError(A, B, C);
  case Op::FSat:
  case Op::FSign:
  case Op::FFloor:
  case Op::FCeil:
  case Op::FTrunc:
  case Op::FQuantize2F16:
    return steppedError(A);
  case Op::FRoundEven:
    // GLSL's round, which may take a tie either way, comes here too.
    return steppedError(
        {A.Value, A.Error + ulps(1, A.Value) * (A.magnitude() < 0x1p20)});
  case Op::FFract:
    if (std::floor(A.low()) != std::floor(A.high()))
      return std::max(Result, 1 - Result);
    return A.Error +
           (Result != A.Value - std::floor(A.Value) || !survives(Result)) *
               Format.Ulp;
  case Op::FDiv:
    return quotientError(A, B);
  case Op::FRcp:
    return quotientError({1}, A);
  case Op::FMod:
  case Op::FRem:
    return remainderError(A, B, Result);
  case Op::FRsq:
    return spreadOf(A, [](double V) { return 1 / std::sqrt(V); }) +
           ulps(2.5, Result);
  case Op::FSqrt:
    return spreadOf(A, [](double V) { return std::sqrt(V); }) +
           ulps(5.5, Result);
  case Op::FExp2:
    return exponentialError(A);
  case Op::FLog2:
    return logarithmError(A);
  case Op::FPow:
    return powerError(A, B, Result);
  case Op::FSin:
  case Op::FCos:
    // The tables end at pi; beyond it, allow for the reduction of the argument.
    return std::min(
        1 + std::abs(Result) + Format.SineError,
        A.Error + Format.SineError +
            (A.magnitude() > std::numbers::pi ? ulps(16, A.Value) : 0));
  case Op::FAtan:
    return angleError(A, {1}, Result);
  case Op::FAtan2:
    return angleError(A, B, Result);
  case Op::FAsin:
  case Op::FAcos:
    // They inherit from atan2 of x and the square root of 1 - x * x.
    return spreadOf({A.Value, A.Error + ulps(2, A.Value) *
                                            (A.magnitude() + A.Error < 1)},
                    [](double V) { return std::asin(V); }) +
           ulps(Format.ArctangentUlps + 8, Result);
  case Op::Ldexp:
    return scalingError(A, B, Result);
  case Op::FrexpSig:
    if (!hasStableExponent(A))
      return NoBound;
    return A.Error > 0 ? A.Error * Result / A.Value : 0;
  case Op::F2F:
    return narrowingError(A);
  case Op::F2F16Rtne:
  case Op::F2F16Rtz:
    return A.Error > 0 ? A.Error + ulps(1, A.Value) : 0;
  default:
    return A.Error;
  }
}

float PrecisionRules::comparisonBound(const Datum *Operands) const {
  Real A = operand(0, Operands[0]);
  Real B = operand(1, Operands[1]);
  double Error = A.Error + B.Error;
  return Error == 0 || std::abs(A.Value - B.Value) > Error ? 0 : Unbounded;
}

/// For ops between floats and anything else.
float PrecisionRules::conversionBound(const Datum *Operands,
                                      uint64_t Bits) const {
  Datum Raw = Operands[0];
  unsigned Size = O.OperandSizes[0];
  switch (O.Opcode) {
  case Op::B2F:
    return Raw.isExact() ? 0 : 1;
  case Op::I2F:
  case Op::U2F: {
    double Wanted = O.Opcode == Op::I2F
                        ? static_cast<double>(signExtend(Raw.Bits, Size))
                        : static_cast<double>(Raw.Bits);
    double Result = decodeFloat(Bits, O.ResultSize);
    if (!Raw.isExact())
      return Unbounded;
    bool Exact =
        Result == Wanted && std::abs(Wanted) < 0x1p53 && survives(Result);
    return Exact ? 0 : finish({Result, ulps(1, Result)});
  }
  case Op::F2I:
  case Op::F2U: {
    Real X = operand(0, Raw);
    double Whole = std::trunc(X.low());
    double Limit = std::ldexp(1, O.ResultSize - (O.Opcode == Op::F2I));
    bool Fits = Whole < Limit && Whole >= (O.Opcode == Op::F2I ? -Limit : 0);
    return Fits && Whole == std::trunc(X.high()) ? 0 : Unbounded;
  }
  case Op::FrexpExp:
    return hasStableExponent(operand(0, Raw)) ? 0 : Unbounded;
  default:
    llvm_unreachable("not a conversion");
  }
}

[[gnu::flatten]] float PrecisionRules::bound(const Datum *Operands,
                                             uint64_t Bits) const {
  const char *Signature = infoOf(O.Opcode).Signature;
  if (Signature[0] == 'b')
    return comparisonBound(Operands);
  if (!isArithmetic())
    return conversionBound(Operands, Bits);

  std::array<Real, MaxALUOperands> X;
  bool Exact = true;
  for (unsigned I = 0; I < O.NumOperands; ++I) {
    X[I] = op::isFloat(Signature[2 + I])
               ? operand(I, Operands[I])
               : Real{static_cast<double>(signExtend(Operands[I].Bits, 32)),
                      Operands[I].Bound};
    if (X[I].Error == NoBound)
      return Unbounded;
    Exact &= X[I].Error == 0;
  }
  double Result = decodeFloat(Bits, O.ResultSize);
  if (KeepsSpecials && Exact && !std::isfinite(Result))
    return std::isnan(Result) ? SignOfZero : 0;
  if (std::isinf(Result))
    return isSureInfinity(O.Opcode, Operands, X.data()) ? 0 : Unbounded;
  return finish({Result, error(X.data(), Result)});
}

/// Most of a run is sums and products of 32-bit numbers that are zero, or
/// neither tiny nor huge, to which none of the special cases apply. The
/// operands are known. Returns the other lanes.
[[gnu::flatten]] LaneMask
PrecisionRules::boundOrdinaryLanes(const Register *const *Operands,
                                   LaneMask Lanes, Register &Result) const {
  if (O.ResultSize != 32 || (O.Opcode != Op::FAdd && O.Opcode != Op::FSub &&
                             O.Opcode != Op::FMul && O.Opcode != Op::FFma))
    return Lanes;
  unsigned Done = 0;
  unsigned Inexact = 0;
  for (unsigned Lane : LanesOf(Lanes)) {
    bool IsOrdinary = true;
    auto Read = [&](unsigned I) {
      const Register &R = *Operands[I];
      Real X = Real::of(
          {R.Bits[Lane], R.Inexact >> Lane & 1 ? R.Bounds[Lane] : 0}, 32);
      if (Relaxed)
        X = narrowed(X);
      IsOrdinary &= (X.magnitude() - X.Error >= Format.MinNormal &&
                     X.magnitude() + X.Error <= Format.Max) ||
                    X.is(0);
      return X;
    };
    Real A = Read(0), B = Read(1), C = O.Opcode == Op::FFma ? Read(2) : Real();
    Real X = Real::of({Result.Bits[Lane]}, 32);
    X.Error = O.Opcode == Op::FMul ? multiplyError(A, B, X.Value)
              : O.Opcode == Op::FFma
                  ? fusedError(A, B, C, X.Value)
                  : sumError(A, O.Opcode == Op::FSub ? negated(B) : B, X.Value);
    if (!IsOrdinary || !(X.magnitude() + X.Error <= Format.Max))
      continue;
    Result.Bounds[Lane] = finish(X);
    Done |= laneBit(Lane);
    Inexact |= unsigned{Result.Bounds[Lane] != 0} << Lane;
  }
  Result.trust(Done);
  Result.Inexact |= Inexact;
  return Lanes & ~Done;
}

} // namespace

bool isFloatOp(Op O) {
  const char *Signature = infoOf(O).Signature;
  return op::isFloat(Signature[0]) || op::isFloat(Signature[2]);
}

void boundFloatOp(const Operation &O, const Register *const *Operands,
                  LaneMask Lanes, Register &Result) {
  // A number compared with itself only asks whether it is a NaN.
  if (O.ResultSize == 1 && Operands[0] == Operands[1]) {
    for (unsigned Lane : LanesOf(Lanes))
      Result.setBound(
          Lane,
          PrecisionRules(O).operand(0, Operands[0]->get(Lane)).Error < NoBound
              ? 0
              : Unbounded);
    return;
  }
  PrecisionRules Rules(O);
  for (unsigned I = 0; I < O.NumOperands && Rules.isArithmetic(); ++I) {
    Result.forget(Lanes & Operands[I]->Unknown);
    Lanes &= ~Operands[I]->Unknown;
  }
  for (unsigned Lane :
       LanesOf(Rules.boundOrdinaryLanes(Operands, Lanes, Result))) {
    std::array<Datum, MaxALUOperands> Values;
    for (unsigned I = 0; I < O.NumOperands; ++I)
      Values[I] = Operands[I]->get(Lane);
    Result.setBound(Lane, Rules.bound(Values.data(), Result.Bits[Lane]));
  }
}

Datum relaxPrecision(Datum Value) {
  Real X = narrowed(Real::of(Value, 32));
  if (X.magnitude() < HalfFormat.MinNormal)
    X.Error = std::max(X.Error, X.magnitude());
  return {Value.Bits, std::max({Value.Bound, boundFromError(X.Error),
                                X.Value == 0 ? SignOfZero : 0})};
}

} // namespace nir::exec
