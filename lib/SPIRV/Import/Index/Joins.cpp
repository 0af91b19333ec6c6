// Finds the blocks at which paths meet although no merge instruction says so.
// SPIR-V allows that inside a selection, and optimisers sometimes leave it.

#include "../RegionTree.h"
#include "Module.h"

using namespace nir;
using namespace nir::spirv;

namespace {

struct JoinNode {
  static constexpr uint32_t None = ~0U;

  /// Its place in post-order.
  uint32_t Order = None;
  RegionTree::Region Dominator = None;
  bool Seen = false;
  bool HasSeveralEdges = false;
};

} // namespace

SmallVector<uint32_t, 4> Module::successors(const BlockFacts &From,
                                            const FunctionFacts &F) const {
  SmallVector<uint32_t, 4> Indices;
  for (Id Label : branchTargets(at(From.Terminator)))
    if (const BlockFacts *To = block(Label, F))
      Indices.push_back(To - &Blocks[F.FirstBlock]);
  return Indices;
}

/// Gives each to its immediate dominator, the latest first.
void Module::findJoins(const FunctionFacts &F) {
  MutableArrayRef<BlockFacts> Own(&Blocks[F.FirstBlock],
                                  F.EndBlock - F.FirstBlock);
  std::vector<JoinNode> Nodes(Own.size());
  std::vector<uint32_t> PostOrder;
  std::vector<std::pair<uint32_t, bool>> Stack = {{0, false}};
  while (!Stack.empty()) {
    auto [Index, Finished] = Stack.back();
    Stack.pop_back();
    if (Finished) {
      Nodes[Index].Order = PostOrder.size();
      PostOrder.push_back(Index);
    } else if (!std::exchange(Nodes[Index].Seen, true)) {
      Stack.emplace_back(Index, true);
      for (uint32_t Next : successors(Own[Index], F))
        Stack.emplace_back(Next, false);
    }
  }

  RegionTree Dominators;
  std::vector<uint32_t> BlockOfRegion = {0};
  for (uint32_t Index : llvm::reverse(PostOrder)) {
    const JoinNode &Node = Nodes[Index];
    const RegionTree::Region Here =
        Dominators.addChild(Index ? Node.Dominator : RegionTree::Global);
    BlockOfRegion.push_back(Index);
    if (Node.HasSeveralEdges && !Own[Index].isNamedByConstruct()) {
      BlockFacts &Dominator = Own[BlockOfRegion[Node.Dominator]];
      Own[Index].NextJoin =
          std::exchange(Dominator.FirstJoin, Own[Index].Label);
    }
    for (uint32_t Next : successors(Own[Index], F)) {
      JoinNode &Target = Nodes[Next];
      if (Target.Order >= Node.Order)
        continue;
      Target.HasSeveralEdges = Target.Dominator != JoinNode::None;
      Target.Dominator = Target.HasSeveralEdges
                             ? Dominators.meet(Target.Dominator, Here)
                             : Here;
    }
  }
}
