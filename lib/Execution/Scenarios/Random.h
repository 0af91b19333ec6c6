// Seeded random numbers.

#ifndef NIR_LIB_EXECUTION_SCENARIOS_RANDOM_H
#define NIR_LIB_EXECUTION_SCENARIOS_RANDOM_H

#include <cstdint>

namespace nir::exec {

/// SplitMix64, which gives the same numbers on every host.
class Random {
public:
  explicit Random(uint64_t Seed) : State(Seed) {}

  uint64_t next() {
    uint64_t Z = State += 0x9E3779B97F4A7C15;
    Z = (Z ^ (Z >> 30)) * 0xBF58476D1CE4E5B9;
    Z = (Z ^ (Z >> 27)) * 0x94D049BB133111EB;
    return Z ^ (Z >> 31);
  }
  uint32_t below(uint32_t Limit) { return next() % Limit; }
  float between(float Low, float High) {
    return Low + (High - Low) * ((next() >> 11) * 0x1p-53);
  }
  /// An independent sequence, named by `Key`.
  Random fork(uint64_t Key) const {
    return Random(Random(State).next() ^ Random(~Key).next());
  }

private:
  uint64_t State;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_SCENARIOS_RANDOM_H
