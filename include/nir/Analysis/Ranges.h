// Bounds and known bits of integers of up to 32 bits.

#ifndef NIR_ANALYSIS_RANGES_H
#define NIR_ANALYSIS_RANGES_H

#include "nir/IR/Function.h"

#include <bit>

namespace nir {

/// What is known of a value, read as unsigned and extended with zeros.
struct Range {
  uint32_t Min = 0;
  uint32_t Max = ~0U;
  /// The bits that are always clear, and always set.
  uint32_t Zeros = 0;
  uint32_t Ones = 0;

  static Range exactly(uint32_t Bits) { return {Bits, Bits, ~Bits, Bits}; }
  static Range between(uint32_t Min, uint32_t Max) { return {Min, Max}; }
  static Range withBits(uint32_t Zeros, uint32_t Ones) {
    return {Ones, ~Zeros, Zeros, Ones};
  }

  bool isConstant() const { return Min == Max; }
  bool isNonNegative(unsigned BitSize) const { return !(Max >> (BitSize - 1)); }
  /// How many of the lowest bits are known, and known to be clear.
  unsigned numKnownLowBits() const { return std::countr_one(Zeros | Ones); }
  unsigned numTrailingZeros() const { return std::countr_one(Zeros); }
  bool operator==(const Range &) const = default;
};

/// A value that is newer than the analysis may be anything.
class Ranges {
public:
  using Unit = Function;
  static constexpr const char *Name = "ranges";
  static constexpr Change Reads = Change::Anything;

  explicit Ranges(const Function &F);
  void print(raw_ostream &OS, const Function &F) const;

  /// For a 64-bit value the default range stands for "unknown", and its bounds
  /// must not be used.
  Range of(Value V) const {
    if (V.bitSize() > 32)
      return {};
    if (V.isConstant())
      return Range::exactly(V.asUInt());
    uint32_t Index = Indices[V];
    return Index ? Known[Index - 1]
                 : Range::withBits(~uint32_t(maskOfSize(V.bitSize())), 0);
  }

private:
  void record(Value V, Range R);
  Range ofArithmetic(const Inst &I) const;
  Range ofComparison(const Inst &I) const;
  Range ofPhi(const Inst &Phi) const;
  Range ofCounter(const Inst &Phi) const;
  void recordBuiltIn(const Inst &Load, const Shader &S);

  /// Most values have nothing to record. 0 stands for those.
  IdMap<uint32_t> Indices;
  SmallVector<Range, 32> Known;
};

} // namespace nir

#endif // NIR_ANALYSIS_RANGES_H
