// Which faults a run would have brought to light.
//
// That an instruction ran proves little: its result may be multiplied by zero,
// clamped, drawn over, or lost within an output's bound. So the interpreter
// works out *features*, such as "this operand of this instruction, under this
// chain of calls, moves some output by more than its bound" and "this condition
// came out false". One interpreter numbers them alike in all of its runs.

#ifndef NIR_EXECUTION_EXPOSURE_H
#define NIR_EXECUTION_EXPOSURE_H

#include "llvm/ADT/BitVector.h"

#include <bitset>
#include <vector>

namespace nir::exec {

/// Names a part of a scenario, so that a run can say what a value comes from.
using Tag = uint8_t;
using TagSet = std::bitset<128>;

/// That of the built-in inputs, and so of the extent of the draw or dispatch.
constexpr Tag LaunchTag = 0;

struct BufferTags {
  /// Those of the first words of 32 bits, and that of all the others.
  std::vector<Tag> Words;
  Tag Rest = LaunchTag;

  Tag at(uint64_t Offset) const {
    return Offset / 4 < Words.size() ? Words[Offset / 4] : Rest;
  }
};

struct InputTags {
  std::vector<BufferTags> Buffers;
  BufferTags PushConstants;
};

/// A feature that a run came within one step of: the condition came out the
/// other way, or the result was seen but this operand made no difference to it.
struct NearMiss {
  uint32_t Feature;
  bool OfCondition;
  /// What the condition or operand is computed from.
  TagSet Sources;
};

struct Exposure {
  /// The features of the instructions that ran.
  llvm::BitVector Possible;
  /// Those of them that the run had.
  llvm::BitVector Shown;
  std::vector<NearMiss> NearMisses;

  /// All that was read.
  TagSet Read;
  /// What led to the failure of the run, or else to its unknown values.
  TagSet Blamed;
};

} // namespace nir::exec

#endif // NIR_EXECUTION_EXPOSURE_H
