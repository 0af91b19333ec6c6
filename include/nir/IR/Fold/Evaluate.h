// The value of an arithmetic op, for the folder and the interpreter alike.

#ifndef NIR_IR_FOLD_EVALUATE_H
#define NIR_IR_FOLD_EVALUATE_H

#include "nir/IR/Op.h"

namespace nir {

enum class Rounding : uint8_t { Any, NearestEven, TowardZero };
enum class Denormals : uint8_t { Any, Preserve, Flush };

/// SPIR-V's float controls for one size. `Any` evaluates to nearest even and
/// keeps denormals.
struct FloatMode {
  Rounding Round = Rounding::Any;
  Denormals Denorms = Denormals::Any;
  /// Import also puts flag::PreserveSpecial on each op that this concerns.
  bool PreserveSpecial = false;

  bool operator==(const FloatMode &) const = default;
};

struct FloatControls {
  FloatMode Half;
  FloatMode Single;

  const FloatMode &forSize(unsigned Bits) const {
    return Bits == 16 ? Half : Single;
  }
  bool operator==(const FloatControls &) const = default;
};

/// A value of 1 to 64 bits, extended with zeros.
struct Scalar {
  uint64_t Bits = 0;
  unsigned Size = 32;
};

constexpr uint64_t maskOfSize(unsigned Size) {
  return ~uint64_t(0) >> (64 - Size);
}
constexpr int64_t signExtend(uint64_t Bits, unsigned Size) {
  return int64_t(Bits << (64 - Size)) >> (64 - Size);
}

/// `Size` is 16 or 32.
double decodeFloat(uint64_t Bits, unsigned Size);
uint64_t encodeFloat(double Value, unsigned Size,
                     Rounding Round = Rounding::NearestEven);

/// Evaluates an ALU op. `Operands` holds as many as its signature has.
uint64_t evaluate(Op O, unsigned ResultBits, const Scalar *Operands,
                  const FloatControls &Controls = {});

/// One operand of many evaluations: its bits for each.
struct OperandColumn {
  const uint64_t *Bits = nullptr;
  unsigned Size = 32;
};

/// Sets `Results[I]` as `evaluate` would, for each bit I of `Rows`.
void evaluateRows(Op O, unsigned ResultBits, const OperandColumn *Operands,
                  uint32_t Rows, uint64_t *Results,
                  const FloatControls &Controls = {});

/// The value that leaves the other operand of an associative op as it is.
uint64_t identityOf(Op O, unsigned Size);

/// The op by which an atomic combines memory with its operand; mov for
/// exchange.
Op combinerOf(AtomicOp Atomic);

} // namespace nir

#endif // NIR_IR_FOLD_EVALUATE_H
