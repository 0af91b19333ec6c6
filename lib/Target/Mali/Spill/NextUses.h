// How far it is from the edges of each block to the next use of each value.

#ifndef NIR_LIB_TARGET_MALI_SPILL_NEXTUSES_H
#define NIR_LIB_TARGET_MALI_SPILL_NEXTUSES_H

#include "nir/Target/Mali/MIR/Liveness.h"
#include "nir/Target/Mali/MIR/LoopNest.h"

#include <vector>

namespace nir::mali {

/// Distances count instructions along the shortest path. Leaving a loop counts
/// for so many that what the loop uses always seems nearer.
class NextUses {
public:
  static constexpr uint32_t LoopExit = 1 << 20;
  static constexpr uint32_t Far = 1 << 30;
  static constexpr uint32_t Never = ~0u;

  NextUses(const MachineFunction &F, const Liveness &Live,
           const LoopNest &Loops);

  /// From the start of a block, in the order of `Liveness::liveIn`.
  ArrayRef<uint32_t> ofLiveIns(BlockId B) const {
    return {Distances.data() + Offsets[B], Distances.data() + Offsets[B + 1]};
  }
  /// From the start of its block to the first use of a phi.
  uint32_t ofPhi(const MachineInstr &Phi) const {
    return PhiDistances[Phi.id()];
  }

  /// Lowers `NextUse[V]` to `End` plus the distance from the end of `B`, for
  /// each value that is live there, and lists those values.
  void fromEnd(const MachineBlock &B, uint32_t End,
               MutableArrayRef<uint32_t> NextUse,
               SmallVectorImpl<ValueId> &LiveOut) const;

private:
  void measure(const MachineBlock &B, MutableArrayRef<uint32_t> NextUse);

  const MachineFunction &F;
  const Liveness &Live;
  const LoopNest &Loops;
  std::vector<size_t> Offsets;
  std::vector<uint32_t> Distances;
  std::vector<uint32_t> PhiDistances;
};

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_SPILL_NEXTUSES_H
