// Structured control flow is reducible and program order is topological apart
// from back edges, so one sweep finds each block's immediate dominator.

#include "nir/Analysis/Dominance.h"

#include "nir/IR/Text/Printer.h"

using namespace nir;

Dominance::Dominance(const Function &F) : Nodes(F, Name, F.numBlockIds()) {
  SmallVector<const Block *, 32> Blocks;
  Nodes[F.entry()].Shortcut = &F.entry();
  for (const Block *B = F.entry().next(); B; B = B->next()) {
    attach(*B, findParent(*B));
    Blocks.push_back(B);
  }

  // Children come after their parents. Each is first given its offset within
  // its parent's subtree.
  for (const Block *B : llvm::reverse(Blocks)) {
    Node &Child = Nodes[*B];
    Node &Parent = Nodes[*Child.Parent];
    Child.Preorder = Parent.TreeSize;
    Parent.TreeSize += Child.TreeSize;
  }
  for (const Block *B : Blocks)
    Nodes[*B].Preorder += Nodes[*Nodes[*B].Parent].Preorder;
}

const Block &Dominance::findParent(const Block &B) const {
  ArrayRef<const Block *> Predecessors = B.predecessors();
  if (Predecessors.empty())
    return B.previous()->parent()->before();
  const Block *Common = Predecessors.front();
  if (!B.isLoopHeader())
    for (const Block *Other : Predecessors.drop_front())
      Common = &commonDominator(*Common, *Other);
  return *Common;
}

void Dominance::attach(const Block &B, const Block &Parent) {
  const Block &Near = *Nodes[Parent].Shortcut;
  const Block &Far = *Nodes[Near].Shortcut;
  bool EqualStrides = depth(Parent) - depth(Near) == depth(Near) - depth(Far);
  Nodes[B] = {&Parent, EqualStrides ? &Far : &Parent, depth(Parent) + 1};
}

const Block &Dominance::ancestorAt(const Block &B, uint32_t Depth) const {
  const Block *At = &B;
  while (depth(*At) > Depth) {
    const Node &Here = Nodes[*At];
    At = depth(*Here.Shortcut) >= Depth ? Here.Shortcut : Here.Parent;
  }
  return *At;
}

const Block &Dominance::commonDominator(const Block &A, const Block &B) const {
  const Block *Left = &ancestorAt(A, depth(B));
  const Block *Right = &ancestorAt(B, depth(A));
  while (Left != Right) {
    const Node &L = Nodes[*Left];
    const Node &R = Nodes[*Right];
    bool StillApart = L.Shortcut != R.Shortcut;
    Left = StillApart ? L.Shortcut : L.Parent;
    Right = StillApart ? R.Shortcut : R.Parent;
  }
  return *Left;
}

void Dominance::print(raw_ostream &OS, const Function &F) const {
  FunctionPrinter Names(F);
  for (const Block &B : F.blocks()) {
    const Block *Parent = immediateDominator(B);
    OS << Names.name(B) << ": dominator "
       << (Parent ? Names.name(*Parent) : "none") << ", depth " << depth(B)
       << ", dominates " << Nodes[B].TreeSize << '\n';
  }
}
