// What a program costs, worked out from its final code alone.

#ifndef NIR_TARGET_MALI_VALHALL_STATISTICS_H
#define NIR_TARGET_MALI_VALHALL_STATISTICS_H

#include "nir/Target/Mali/Valhall/Cores.h"
#include "nir/Target/Mali/Valhall/Instruction.h"
#include "nir/Target/Mali/Valhall/Object.h"

#include <vector>

namespace nir::valhall {

/// The work given to each unit: instructions, with a 64-bit result counting
/// two, or for `V` 16-bit components.
struct UnitWork {
  uint64_t Fma = 0, Cvt = 0, Sfu = 0, V = 0, T = 0, Ls = 0;

  void add(const Instruction &I, uint64_t Times = 1);
};

/// The cycles that each unit is busy for, per invocation.
struct Cycles {
  double Fma = 0, Cvt = 0, Sfu = 0;
  double Alu = 0; ///< Of the three above together.
  double V = 0, T = 0, Ls = 0;

  static Cycles of(const UnitWork &Work, const Core &On);
  /// The same, but `Alu` is the part's share of whatever limits the arithmetic
  /// of the whole, so that parts add up.
  static Cycles ofPart(const UnitWork &Part, const Cycles &Whole,
                       const Core &On);
  /// Those of the issue port that the three arithmetic units share from v10 on.
  double sharedIssue(const Core &On) const;
  /// Those of the busiest unit.
  double bound() const;
};

/// The figures that Mesa 26.2 reports, and two more.
struct Statistics {
  unsigned Instructions = 0;
  Cycles Total;
  unsigned CodeSize = 0;
  unsigned Threads = 0;
  unsigned Loops = 0;
  unsigned Spills = 0;
  unsigned Fills = 0;
  unsigned Registers = 0;
  unsigned Uniforms = 0; ///< In 64-bit slots.
  unsigned Copies = 0;
  /// The part of the arithmetic, 0 to 1, that works on 16 bits or fewer.
  double NarrowShare = 0;
};

// Words that do not decode count as NOPs below; `checkCode` finds them.

Statistics computeStatistics(const Program &P, const Core &On);

/// The same figures with known trip counts multiplied out, so that they do not
/// depend on which loops were unrolled.
struct RepeatedStatistics {
  uint64_t Instructions = 0;
  Cycles Total;
  uint64_t Spills = 0;
  uint64_t Fills = 0;
};

RepeatedStatistics computeRepeatedStatistics(const Program &P, const Core &On);

/// The bytes that a program takes up in memory, with its padding.
unsigned paddedCodeSize(size_t NumInstructions);

/// The instructions that only move values between registers, however they are
/// spelled.
unsigned countCopies(ArrayRef<Instruction> Code);

struct LoopCost {
  unsigned First = 0; ///< The instruction that an iteration starts at.
  unsigned Last = 0;  ///< The last branch back to it.
  unsigned Depth = 0; ///< 0 for an outermost loop.
  Cycles Iteration;   ///< On its longest path, with inner loops run once.
};

/// Each unit's figure is that of its own cheapest or dearest path.
struct PathCosts {
  Cycles Shortest;
  Cycles Longest; ///< With every loop run once.
  std::vector<LoopCost> Loops;
};

PathCosts computePathCosts(const Program &P, const Core &On);

/// For each instruction, how many registers hold a value that is still needed
/// when it starts or when it has finished, whichever is more.
std::vector<uint8_t> countLiveRegisters(const Program &P);

/// "vertex", "vertex varying", "fragment", "compute", or "pilot vertex" and so
/// on.
StringRef executableName(ShaderStage Stage, ProgramKind Kind);

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_STATISTICS_H
