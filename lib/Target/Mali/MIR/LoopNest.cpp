#include "nir/Target/Mali/MIR/LoopNest.h"

using namespace nir;
using namespace nir::mali;

LoopNest::LoopNest(const MachineFunction &F) : Blocks(F.numBlocks()) {
  BlockId Open = NoBlock;
  for (const MachineBlock &B : F.blocks()) {
    while (Open != NoBlock && Blocks[Open].Last < B.id()) {
      // A loop that is continued from within an inner one holds all of that.
      BlockId Last = Blocks[Open].Last;
      Open = Blocks[Open].Parent;
      if (Open != NoBlock)
        Blocks[Open].Last = std::max(Blocks[Open].Last, Last);
    }
    BlockInfo &Info = Blocks[B.id()];
    Info.Depth = Open == NoBlock ? 0 : Blocks[Open].Depth;
    BlockId Last = 0;
    for (BlockId Predecessor : B.predecessors())
      Last = std::max(Last, Predecessor);
    if (!B.predecessors().empty() && Last >= B.id()) {
      Info.Last = Last;
      Info.Parent = std::exchange(Open, B.id());
      ++Info.Depth;
      ++NumLoops;
    }
    Info.Innermost = Open;
  }
}

void LoopNest::print(raw_ostream &OS, const MachineFunction &F) const {
  for (BlockId B = 0; B != F.numBlocks(); ++B)
    if (isHeader(B))
      OS << "loop b" << B << " to b" << lastBlock(B) << ", depth " << depth(B)
         << '\n';
}
