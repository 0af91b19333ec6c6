// The unit in which results travel: 32 bits, and how far they can be trusted.

#ifndef NIR_EXECUTION_WORD_H
#define NIR_EXECUTION_WORD_H

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

namespace nir::exec {

/// The bound of a value that is undefined or hangs on an unstable decision.
constexpr float Unbounded = std::numeric_limits<float>::infinity();

/// Only the interpreter works out bounds; other engines leave them at zero.
struct Word {
  uint32_t Bits = 0;
  /// Read as a float, any correct implementation's value is within this of
  /// ours. Zero means that the bits are the same, whatever their type.
  float Bound = 0;

  static Word ofFloat(float Value, float Bound = 0) {
    return {std::bit_cast<uint32_t>(Value), Bound};
  }
  static constexpr Word unknown() { return {0, Unbounded}; }
  float asFloat() const { return std::bit_cast<float>(Bits); }
  int32_t asInt() const { return static_cast<int32_t>(Bits); }
  bool isKnown() const { return Bound < Unbounded; }
};

/// Four fp32 values or four 32-bit integers.
using Word4 = std::array<Word, 4>;
constexpr Word4 UnknownWord4 = {Word::unknown(), Word::unknown(),
                                Word::unknown(), Word::unknown()};

} // namespace nir::exec

#endif // NIR_EXECUTION_WORD_H
