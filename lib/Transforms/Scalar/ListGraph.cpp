// Builds the graph of a list in one walk.

#include "ListGraph.h"

#include "llvm/ADT/DenseSet.h"

using namespace nir;

/// A load must not rise above what may guard it, nor a derivative sink below a
/// discard.
static bool isSchedulingBarrier(const Inst &I) {
  return I.is(Op::Return) || I.is(Op::Unreachable) || I.is(Op::Terminate) ||
         I.is(Op::TerminateIf) || I.is(Op::DemoteIf) || I.is(Op::Barrier) ||
         I.is(Op::Call);
}

/// GPUs read push constants in place.
static unsigned registersOnDevice(Value V) {
  bool IsPushed =
      V->is(Op::LoadDeref) && V->operand(0)->mode() == Mode::PushConstant;
  return IsPushed ? 0 : registersFor(V);
}

ListGraph::ListGraph(const Block &First, const Liveness &Live,
                     const BlockNumbering &Numbers)
    : Nodes(1), Numbers(Numbers) {
  for (const Block *B = &First;; B = &B->opens()->after()) {
    for (const Inst &I : B->body())
      addInstruction(I);
    if (!B->opens()) {
      addEnd(*B, Live);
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

void ListGraph::define(const Inst &I) {
  ++Size;
  for (Value V : I.results()) {
    RangeOfValue[V.id()] = Ranges.size();
    Ranges.push_back({current(), registersOnDevice(V)});
    ValueOfRange.push_back(V);
  }
}

void ListGraph::use(Value V) {
  ++Size;
  if (V->isFloating())
    return;
  auto [Found, IsOuter] = RangeOfValue.try_emplace(V.id(), Ranges.size());
  if (IsOuter) {
    Ranges.push_back({0, registersOnDevice(V)});
    ValueOfRange.push_back(V);
  }
  Range &Used = Ranges[Found->second];
  if (Used.Definition == current() ||
      (!Used.Users.empty() && Used.Users.back() == current()))
    return;
  if (Used.Users.empty())
    Nodes[Used.Definition].Ranges.push_back(Found->second);
  Used.Users.push_back(current());
  Nodes.back().Ranges.push_back(Found->second);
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
  for (const Inst &Phi : C.after().phis())
    Parts.push_back(&Phi);
  for (const Inst *I : Parts)
    define(*I);

  bool IsBarrier = false;
  llvm::SmallDenseSet<uint32_t, 32> Held;
  for (const Inst *I : llvm::reverse(Parts)) {
    for (Value V : I->results())
      Held.erase(V.id());
    for (Value Operand : I->operands()) {
      use(Operand);
      if (Numbers.contains(C, Operand) && registersOnDevice(Operand))
        Held.insert(Operand.id());
    }
    Nodes.back().Inner = std::max(Nodes.back().Inner, Held.size());
    bool IsJump = I->is(Op::Break) || I->is(Op::Continue);
    IsBarrier |= IsJump ? !Numbers.contains(C, I->construct().last())
                        : isSchedulingBarrier(*I);
  }
  keepInOrder(IsBarrier);
}

void ListGraph::addEnd(const Block &Last, const Liveness &Live) {
  const Inst &End = Last.terminator();
  Nodes.push_back({&End});
  keepInOrder(/*IsBarrier=*/true);
  for (Value Operand : End.operands())
    use(Operand);
  if (const Block *Successor = Last.successor())
    for (const Inst &Phi : Successor->phis())
      use(Phi.incoming(Last));
  for (Value V : ValueOfRange)
    if (Live.isLiveAfter(V, End))
      use(V);
}
