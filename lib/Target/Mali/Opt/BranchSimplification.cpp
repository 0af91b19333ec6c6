// Takes empty blocks out of the control flow, now that the phi copies are in
// place and it is known which blocks stay empty.
//
// Lanes that have branched apart run lowest address first. Sending some of them
// further forward is therefore harmless, but sending them round a loop early
// would let them overtake those that are still in its body.

#include "nir/Target/Mali/Passes.h"

using namespace nir;
using namespace nir::mali;

namespace {

class BranchThreader {
public:
  explicit BranchThreader(const MachineFunction &F);

  /// Where an edge leads once the empty blocks on the way are skipped.
  BlockId follow(BlockId From, BlockId To) const;
  bool isEmptyExit(BlockId B) const {
    return F.block(B).empty() && F.block(B).successors().empty();
  }

private:
  bool mayOvertake(BlockId From, BlockId Latch) const;

  const MachineFunction &F;
  /// Each block itself or, if it is empty and leads forward, where that ends.
  SmallVector<BlockId, 32> Forward;
  /// The number of edges that lead to each block, once those are skipped.
  SmallVector<uint32_t, 32> Arrivals;
};

} // namespace

BranchThreader::BranchThreader(const MachineFunction &F)
    : F(F), Forward(F.numBlocks()), Arrivals(F.numBlocks()) {
  for (const MachineBlock &B : llvm::reverse(F.blocks())) {
    bool Skip =
        B.empty() && B.successors().size() == 1 && B.successors()[0] > B.id();
    Forward[B.id()] = Skip ? Forward[B.successors()[0]] : B.id();
  }
  for (const MachineBlock &B : F.blocks())
    if (B.id() == 0 || Forward[B.id()] == B.id())
      for (BlockId Successor : B.successors())
        ++Arrivals[Forward[Successor]];
}

/// Whether no other lanes wait at an empty latch, and all that lies before it
/// is a short way out of the loop, in which it cannot matter which lanes run
/// together.
bool BranchThreader::mayOvertake(BlockId From, BlockId Latch) const {
  // These bound the search, and the work that lanes may do apart.
  constexpr unsigned MaxBlocks = 8, MaxInstrs = 8;
  if (Arrivals[Latch] > 1 || Latch - From > MaxBlocks)
    return false;
  unsigned Instrs = 0;
  for (const MachineBlock &B : F.blocks().slice(From + 1, Latch - From - 1)) {
    if (B.empty())
      continue;
    if (B.successors().size() != 1 || Forward[B.successors()[0]] <= Latch)
      return false;
    for (const MachineInstr &I : B)
      if (++Instrs > MaxInstrs || I.has(Message | CrossLane | Ordered))
        return false;
  }
  return true;
}

BlockId BranchThreader::follow(BlockId From, BlockId To) const {
  To = Forward[To];
  const MachineBlock &B = F.block(To);
  if (To <= From || !B.empty() || B.successors().empty())
    return To;
  BlockId Header = Forward[B.successors()[0]];
  return Header <= From && mayOvertake(From, To) ? Header : To;
}

static void simplifyMachineBranches(MachineEditor &Editor,
                                    PassContext &Context) {
  const MachineFunction &F = Editor.function();
  if (!requireForm(Editor, Context, Form::Physical) || F.numBlocks() == 1)
    return;
  Editor.removeUnreachableCode();
  BranchThreader Threader(F);
  SmallVector<std::pair<BlockId, BlockId>, 32> Edges;
  SmallVector<const MachineInstr *, 4> Unneeded;
  SmallVector<bool, 32> Reached(F.numBlocks());
  Reached[0] = true;
  bool Changed = false;
  for (const MachineBlock &B : F.blocks()) {
    SmallVector<BlockId, 2> Targets;
    if (Reached[B.id()])
      for (BlockId Successor : B.successors())
        Targets.push_back(Threader.follow(B.id(), Successor));
    if (Targets.size() == 2 && Targets[0] == Targets[1]) {
      Targets.pop_back();
      Unneeded.push_back(B.last());
    }
    if (Targets.size() == 1 && Threader.isEmptyExit(Targets[0]))
      Targets.clear();
    Changed |= B.successors() != ArrayRef<BlockId>(Targets);
    for (BlockId Target : Targets) {
      Edges.push_back({B.id(), Target});
      Reached[Target] = true;
    }
  }
  for (const MachineInstr *Branch : Unneeded)
    Editor.erase(*Branch);
  if (Changed)
    Editor.setEdges(Edges);
}

constinit const MachinePass mali::BranchSimplification{
    {"simplify-branches", "Branch past the blocks that stayed empty"},
    simplifyMachineBranches};
