// Vulkan's rules for the precision of floating-point ops, as running bounds.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_PRECISION_H
#define NIR_LIB_EXECUTION_INTERPRETER_PRECISION_H

#include "Arithmetic.h"

#include <algorithm>
#include <cmath>

namespace nir::exec {

/// The least bound. On a zero it says only that the sign is open.
constexpr float SignOfZero = std::numeric_limits<float>::min();

/// A float, and how far another implementation's may be from it.
struct Real {
  double Value = 0;
  double Error = 0;

  static Real of(Datum D, unsigned Size) {
    double Value = Size == 32 ? D.word().asFloat() : decodeFloat(D.Bits, Size);
    return {Value, Value == 0 && D.Bound <= SignOfZero ? 0 : D.Bound};
  }
  double magnitude() const { return std::abs(Value); }
  double low() const { return Value - Error; }
  double high() const { return Value + Error; }
  bool is(double Exactly) const { return Error == 0 && Value == Exactly; }
};

/// An error as a bound: never too small for a float, and unknown if it is NaN.
inline float boundFromError(double Error) {
  if (Error == 0)
    return 0;
  return Error < std::numeric_limits<float>::max()
             ? std::max<float>(Error * (1 + 0x1p-22), SignOfZero)
             : Unbounded;
}

/// Whether the op reads or gives a float.
bool isFloatOp(Op O);

/// Sets the bounds of a float op's result, whose bits are already there.
void boundFloatOp(const Operation &O, const Register *const *Operands,
                  LaneMask Lanes, Register &Result);

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_PRECISION_H
