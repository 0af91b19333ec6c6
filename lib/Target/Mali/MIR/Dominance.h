// Dominance among machine blocks, whose order follows the nesting of the code.

#ifndef NIR_LIB_TARGET_MALI_MIR_DOMINANCE_H
#define NIR_LIB_TARGET_MALI_MIR_DOMINANCE_H

#include "nir/Target/Mali/MIR/MachineIR.h"

namespace nir::mali {

/// Knows the *stretch* of each block: the blocks from it on that can be reached
/// only through it. That is all it dominates, unless the order is unusual.
/// One comparison then answers for a whole range of blocks, which the tree of
/// `nir::Dominance` cannot; that also follows constructs, which are gone here.
class BlockDominators {
public:
  explicit BlockDominators(const MachineFunction &F);

  /// The first later block that can be reached around `B`.
  BlockId endOfStretch(BlockId B) const { return Blocks[B].End; }
  bool dominatesAllUpTo(BlockId B, BlockId Last) const {
    return Last < endOfStretch(B);
  }
  /// The nearest earlier block whose stretch holds `B`. The entry has itself.
  BlockId parent(BlockId B) const { return Blocks[B].Parent; }

private:
  struct BlockInfo {
    BlockId End = 0;
    BlockId Parent = 0;
  };

  SmallVector<BlockInfo, 16> Blocks;
};

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_MIR_DOMINANCE_H
