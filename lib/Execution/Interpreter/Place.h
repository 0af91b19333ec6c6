// What a deref evaluates to.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_PLACE_H
#define NIR_LIB_EXECUTION_INTERPRETER_PLACE_H

#include "Register.h"

#include "nir/IR/Type.h"

namespace nir::exec {

/// A place in memory. A register holds it as `encode` gives it.
struct Place {
  static constexpr unsigned OffsetBits = 40;
  /// Regions below this are variables; from it on, the run's memories.
  static constexpr uint32_t FirstMemory = 1 << 22;
  /// The region of an address that belongs to no buffer.
  static constexpr uint32_t Nowhere = (1 << 23) - 1;
  static constexpr uint64_t BeyondArray = uint64_t{1} << 63;

  static uint64_t encode(uint32_t Region, uint64_t Offset) {
    return uint64_t{Region} << OffsetBits | Offset;
  }
  static Place decode(Datum D, Mode M) {
    return {M, static_cast<uint32_t>((D.Bits & ~BeyondArray) >> OffsetBits),
            D.Bits & maskOfSize(OffsetBits), !(D.Bits & BeyondArray),
            D.isExact()};
  }
  Place at(uint64_t Distance) const {
    Place Moved = *this;
    Moved.Offset += Distance;
    return Moved;
  }

  Mode Kind;
  uint32_t Region;
  /// In bytes if `InBytes` or the layout is explicit; otherwise a cell.
  uint64_t Offset;
  /// Whether every index on the way was within its array.
  bool InRange = true;
  bool Known = true;
  bool InBytes = false;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_PLACE_H
