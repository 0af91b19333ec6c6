// Sets of the lanes of a subgroup.

#ifndef NIR_EXECUTION_LANES_H
#define NIR_EXECUTION_LANES_H

#include <bit>
#include <cstddef>
#include <cstdint>

namespace nir::exec {

/// The most lanes that a subgroup can have. Lanes 4k to 4k+3 are a quad; bit 0
/// is x, bit 1 is y.
constexpr unsigned MaxLanes = 16;
constexpr unsigned LanesPerQuad = 4;
using LaneMask = uint16_t;
constexpr LaneMask AllLanes = 0xFFFF;

/// The lanes of a mask, lowest first, for a range-based `for`.
class LanesOf {
public:
  explicit LanesOf(LaneMask Mask) : Rest(Mask) {}
  LanesOf begin() const { return *this; }
  LanesOf end() const { return LanesOf(0); }
  unsigned operator*() const { return std::countr_zero(Rest); }
  void operator++() { Rest &= Rest - 1; }
  bool operator==(const LanesOf &) const = default;

private:
  unsigned Rest;
};

constexpr LaneMask laneBit(unsigned Lane) { return 1U << Lane; }
constexpr LaneMask firstLanes(size_t Count) {
  return Count >= MaxLanes ? AllLanes : laneBit(Count) - 1;
}

/// All lanes of the quads that have a lane in `Mask`.
constexpr LaneMask quadsOf(LaneMask Mask) {
  return ((Mask | Mask >> 1 | Mask >> 2 | Mask >> 3) & 0x1111) * 15;
}

} // namespace nir::exec

#endif // NIR_EXECUTION_LANES_H
