// Builds the graph of a list in one walk.

#include "ListGraph.h"

using namespace nir;

/// A load must not rise above what may guard it, nor a derivative sink below a
/// discard.
static bool isSchedulingBarrier(const Inst &I) {
  return I.is(Op::Return) || I.is(Op::Unreachable) || I.is(Op::Terminate) ||
         I.is(Op::TerminateIf) || I.is(Op::DemoteIf) || I.is(Op::Barrier) ||
         I.has(op::AnyEffect);
}

/// GPUs read push constants in place.
static unsigned registersOnDevice(Value V) {
  bool IsPushed =
      V->is(Op::LoadDeref) && V->operand(0)->mode() == Mode::PushConstant;
  return IsPushed ? 0 : registersFor(V);
}

ListGraph::ListGraph(const Function &F)
    : Live(F.snapshot<Liveness>()), Numbers(F.get<BlockNumbering>()) {}

void ListGraph::build(const Block &First) {
  Nodes.assign(1, {});
  Ranges.clear();
  ValueOfRange.clear();
  Size = LastOrdered = LastBarrier = 0;
  for (const Block *B = &First;; B = &B->opens()->after()) {
    for (const Inst &I : B->body())
      addInstruction(I);
    if (!B->opens()) {
      addEnd(*B);
      return;
    }
    addConstruct(*B->opens());
  }
}

void ListGraph::addEdge(NodeId From) {
  auto &Successors = Nodes[From].Successors;
  if (From == current() ||
      (!Successors.empty() && Successors.back() == current()))
    return;
  Successors.push_back(current());
  Nodes.back().Predecessors.push_back(From);
}

void ListGraph::addRange(Value V, NodeId Definition) {
  RangeOfValue[V] = Ranges.size();
  Ranges.push_back({Definition, registersOnDevice(V)});
  ValueOfRange.push_back(V);
}

void ListGraph::define(const Inst &I) {
  ++Size;
  for (Value V : I.results())
    addRange(V, current());
}

void ListGraph::use(Value V) {
  ++Size;
  if (V->isFloating())
    return;
  uint32_t Index = RangeOfValue.lookup(V);
  if (Index >= Ranges.size() || ValueOfRange[Index] != V) {
    Index = Ranges.size();
    addRange(V, 0);
  }
  Range &Used = Ranges[Index];
  if (Used.Definition == current() ||
      (!Used.Users.empty() && Used.Users.back() == current()))
    return;
  if (Used.Users.empty())
    Nodes[Used.Definition].Ranges.push_back(Index);
  Used.Users.push_back(current());
  Nodes.back().Ranges.push_back(Index);
  addEdge(Used.Definition);
}

void ListGraph::keepInOrder(bool IsBarrier) {
  addEdge(std::exchange(LastOrdered, current()));
  while (IsBarrier && LastBarrier != current())
    addEdge(LastBarrier++);
}

void ListGraph::addInstruction(const Inst &I) {
  Nodes.push_back({&I});
  addEdge(LastBarrier);
  for (Value Operand : I.operands())
    use(Operand);
  define(I);
  if (!I.isPure())
    keepInOrder(isSchedulingBarrier(I));
}

void ListGraph::addConstruct(const Construct &C) {
  Nodes.push_back({&C.opener()});
  addEdge(LastBarrier);
  SmallVector<const Inst *, 64> Parts = {&C.opener()};
  for (const Inst &I : C.instructions())
    Parts.push_back(&I);
  // Values can leave a loop or a scope without a phi.
  for (const Inst *I : Parts)
    for (Value V : I->results())
      if (Live->isLiveAfter(V, C.last().terminator()))
        addRange(V, current());
  for (const Inst &Phi : C.after().phis()) {
    Parts.push_back(&Phi);
    define(Phi);
  }

  bool IsBarrier = false;
  unsigned NumHeld = 0;
  ++Stamp;
  for (const Inst *I : llvm::reverse(Parts)) {
    Size += 1 + I->numOperands();
    for (Value V : I->results())
      NumHeld -= std::exchange(HeldMarks[V], 0) == Stamp;
    for (Value Operand : I->operands()) {
      if (!Numbers->contains(C, Operand))
        use(Operand);
      else if (registersOnDevice(Operand))
        NumHeld += std::exchange(HeldMarks[Operand], Stamp) != Stamp;
    }
    Nodes.back().Inner = std::max(Nodes.back().Inner, NumHeld);
    bool IsJump = I->is(Op::Break) || I->is(Op::Continue);
    IsBarrier |= IsJump ? !Numbers->contains(C, I->construct().last())
                        : isSchedulingBarrier(*I);
  }
  keepInOrder(IsBarrier);
}

void ListGraph::addEnd(const Block &Last) {
  const Inst &End = Last.terminator();
  Nodes.push_back({&End});
  keepInOrder(/*IsBarrier=*/true);
  for (Value Operand : End.operands())
    use(Operand);
  if (const Block *Successor = Last.successor())
    for (const Inst &Phi : Successor->phis())
      use(Phi.incoming(Last));
  for (Value V : ValueOfRange)
    if (Live->isLiveAfter(V, End))
      use(V);
}
