// The loops of a machine function.

#ifndef NIR_TARGET_MALI_MIR_LOOPNEST_H
#define NIR_TARGET_MALI_MIR_LOOPNEST_H

#include "nir/Target/Mali/MIR/MachineIR.h"

namespace nir::mali {

/// A loop is the blocks from its header to the last one that leads back there,
/// and is known by its header.
class LoopNest {
public:
  using Unit = MachineFunction;
  static constexpr const char *Name = "machine-loops";
  static constexpr Change Reads = Change::ControlFlow;

  explicit LoopNest(const MachineFunction &F);
  void print(raw_ostream &OS, const MachineFunction &F) const;

  unsigned numLoops() const { return NumLoops; }
  bool isHeader(BlockId B) const { return Blocks[B].Innermost == B; }
  /// The innermost loop that holds a block, or `NoBlock`.
  BlockId loopOf(BlockId B) const { return Blocks[B].Innermost; }
  unsigned depth(BlockId B) const { return Blocks[B].Depth; }
  /// A guess at how often a block runs.
  uint32_t weight(BlockId B) const {
    // Eight trips for each loop, to a depth that leaves room to add weights up.
    constexpr unsigned TripsLog2 = 3, MaxDepth = 8;
    return 1u << TripsLog2 * std::min(depth(B), MaxDepth);
  }
  BlockId lastBlock(BlockId Header) const { return Blocks[Header].Last; }
  /// The loop around a loop, or `NoBlock`.
  BlockId parent(BlockId Header) const { return Blocks[Header].Parent; }

private:
  struct BlockInfo {
    BlockId Innermost = NoBlock;
    BlockId Last = NoBlock;
    BlockId Parent = NoBlock;
    uint32_t Depth = 0;
  };

  SmallVector<BlockInfo, 4> Blocks;
  unsigned NumLoops = 0;
};

} // namespace nir::mali

#endif // NIR_TARGET_MALI_MIR_LOOPNEST_H
