// Cooper, Harvey and Kennedy's algorithm on the graph of uses. Each value
// pushes itself to its operands, so no lists of users are needed. That graph
// has cycles of any shape, which the one sweep of `Dominance` cannot handle.

#include "nir/Analysis/UsePostDominance.h"
#include "nir/IR/Text/Printer.h"

using namespace nir;

/// The values with an edge to the sink.
static SmallVector<Value, 32> valuesAtSink(const Function &F) {
  SmallVector<Value, 32> Roots;
  for (const Inst &I : F.instructions()) {
    if (I.hasSideEffects() || I.has(op::CrossLane))
      llvm::append_range(Roots, I.operands());
    if (!I.hasUses())
      llvm::append_range(Roots, I.results());
  }
  return Roots;
}

void UsePostDominance::number(ArrayRef<Value> Roots) {
  struct Frame {
    Value V;
    unsigned NextOperand;
  };
  SmallVector<Frame, 32> Stack;
  auto Enter = [&](Value V) {
    if (!V->isFloating() && std::exchange(Number[V], Unknown) != Unknown)
      Stack.push_back({V, 0});
  };
  for (Value Root : Roots) {
    Enter(Root);
    while (!Stack.empty()) {
      Frame &Top = Stack.back();
      if (Top.NextOperand != Top.V->numOperands())
        Enter(Top.V->operand(Top.NextOperand++));
      else
        Nodes.push_back({Stack.pop_back_val().V});
    }
  }
  Nodes.push_back({Value(), Sink});
  std::reverse(Nodes.begin(), Nodes.end());
  for (uint32_t Index = 1; Index != Nodes.size(); ++Index)
    Number[Nodes[Index].V] = Index;
}

uint32_t UsePostDominance::intersect(uint32_t A, uint32_t B) const {
  while (A != B) {
    uint32_t &Deeper = A > B ? A : B;
    Deeper = Nodes[Deeper].Parent;
  }
  return A;
}

UsePostDominance::UsePostDominance(const Function &F)
    : Number(F.numIds(), Sink) {
  SmallVector<Value, 32> Roots = valuesAtSink(F);
  number(Roots);
  for (Value Root : Roots)
    Nodes[Number[Root]].Parent = Sink;

  // Without loops, the second sweep only confirms the first.
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (uint32_t User = 1; User != Nodes.size(); ++User) {
      for (Value Operand : Nodes[User].V->operands()) {
        uint32_t &Parent = Nodes[Number[Operand]].Parent;
        uint32_t New = Parent == Unknown ? User : intersect(Parent, User);
        Changed |= std::exchange(Parent, New) != New;
      }
    }
  }
}

void UsePostDominance::print(raw_ostream &OS, const Function &F) const {
  FunctionPrinter Printer(F);
  for (const Inst &I : F.instructions())
    for (Value V : I.results())
      OS << "  " << Printer.name(V) << " -> "
         << (parent(V) ? Printer.name(parent(V)) : "sink") << '\n';
}
