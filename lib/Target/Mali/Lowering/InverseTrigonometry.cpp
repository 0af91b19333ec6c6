// The inverse trigonometric functions, by polynomials from Abramowitz and
// Stegun (4.4.45 and 4.4.47). Vulkan allows 4096 units in the last place.

#include "Formula.h"

#include <numbers>

namespace nir::mali {
namespace {

constexpr double HalfTurn = std::numbers::pi;

/// The highest coefficient comes first.
Value evaluatePolynomial(const Formula &F, Value X,
                         ArrayRef<double> Coefficients) {
  Value Sum = F.B.floatConstant(32, Coefficients.front());
  for (double Coefficient : Coefficients.drop_front())
    Sum = F(Op::FFma, Sum, X, Coefficient);
  return Sum;
}

/// The relative error is at most 1.4e-4, or 2300 units.
Value angleOf(const Formula &F, Value Y, Value X, bool MayBeLeft) {
  using enum Op;
  Value Across = MayBeLeft ? F(FAbs, X) : X, Up = F(FAbs, Y);
  Value Slope = F(FMul, F(FMin, Up, Across), F(FRcp, F(FMax, Up, Across)));
  Value Angle = F(FMul, Slope,
                  evaluatePolynomial(F, F(FMul, Slope, Slope),
                                     {0.0208351, -0.0851330, 0.1801410,
                                      -0.3302995, 0.9998660}));
  Angle = F.select(F(FLt, Across, Up), F(FSub, HalfTurn / 2, Angle), Angle);
  if (MayBeLeft)
    Angle = F.select(F(FLt, X, 0.0), F(FSub, HalfTurn, Angle), Angle);
  // As an integer, -0 is negative too.
  return F.select(F(ILt, Y, 0), F(FNeg, Angle), Angle);
}

/// The relative error is at most 5e-5.
Value arcCosine(const Formula &F, Value X) {
  using enum Op;
  Value Magnitude = F(FAbs, X);
  Value Angle =
      F(FMul, F(FSqrt, F(FSub, 1.0, Magnitude)),
        evaluatePolynomial(F, Magnitude,
                           {-0.0187293, 0.0742610, -0.2121144, 1.5707288}));
  return F.select(F(FLt, X, 0.0), F(FSub, HalfTurn, Angle), Angle);
}

} // namespace

Value lowerInverseTrigonometry(const Formula &F, Op O,
                               ArrayRef<Value> Operands) {
  using enum Op;
  Value X = Operands[0];
  switch (O) {
  case FAcos:
    return arcCosine(F, X);
  case FAsin:
    // A quarter turn less the arc cosine would lose all precision near zero.
    return angleOf(F, X, F(FSqrt, F(FFma, F(FNeg, X), X, 1.0)), false);
  case FAtan:
    return angleOf(F, X, F.B.floatConstant(32, 1), false);
  default:
    return angleOf(F, X, Operands[1], true);
  }
}

} // namespace nir::mali
