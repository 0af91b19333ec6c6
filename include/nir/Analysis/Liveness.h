// Where values are live, and the register pressure that follows.

#ifndef NIR_ANALYSIS_LIVENESS_H
#define NIR_ANALYSIS_LIVENESS_H

#include "nir/Analysis/ResultTable.h"

namespace nir {

/// The 32-bit registers that a value takes. Constants, derefs and the uniform
/// words that instructions read directly take none.
unsigned registersFor(Value V);

/// Gives each value one range of program order: from its definition to its last
/// use, or to the end of a loop that uses it but does not define it. That takes
/// linear space, where sets per block can take quadratic. It errs towards
/// "live": a value that only `else` needs counts as live in `then` too.
class Liveness {
public:
  using Unit = Function;
  static constexpr const char *Name = "liveness";
  static constexpr Change Reads = Change::Anything;

  explicit Liveness(const Function &F);
  void print(raw_ostream &OS, const Function &F) const;

  /// Whether the value may still be needed once the instruction has run.
  bool isLiveAfter(Value V, const Inst &I) const {
    return Positions[V.def()] <= Positions[I] && Positions[I] < Ends[V];
  }
  /// The most registers that are live at any point in it.
  uint32_t pressure(const Block &B) const { return BlockPressure[B]; }
  uint32_t pressure(const Construct &C) const { return ConstructPressure[C]; }
  uint32_t maxPressure() const { return MaxPressure; }

private:
  void findEnds(const Function &F);
  void measurePressure(const Function &F);

  ResultTable<uint32_t> Positions;
  ResultTable<uint32_t> Ends;
  ResultTable<uint32_t> BlockPressure;
  ResultTable<uint32_t> ConstructPressure;
  uint32_t MaxPressure = 0;
};

} // namespace nir

#endif // NIR_ANALYSIS_LIVENESS_H
