// A stretch is made of whole later stretches, so one backward sweep finds all.

#include "Dominance.h"

using namespace nir;
using namespace nir::mali;

BlockDominators::BlockDominators(const MachineFunction &F)
    : Blocks(F.numBlocks()) {
  SmallVector<BlockId, 16> FirstPredecessor;
  for (const MachineBlock &B : F.blocks()) {
    BlockId First = B.id();
    for (BlockId From : B.predecessors())
      First = std::min(First, From);
    FirstPredecessor.push_back(First);
  }
  for (BlockId B = F.numBlocks(); B--;) {
    BlockId Next = B + 1;
    while (Next != F.numBlocks() && FirstPredecessor[Next] >= B) {
      Blocks[Next].Parent = B;
      Next = Blocks[Next].End;
    }
    Blocks[B].End = Next;
  }
}
