// Reorders the blocks that need too many registers.
//
// The original order is usually good in the large, so it is kept, with two
// changes. An instruction that would take more registers than it frees waits
// until something needs its result. One that frees more than it takes runs as
// soon as it can. The new order is used only if its peak is lower.

#include "Dependences.h"
#include "RegisterDemand.h"
#include "nir/Target/Mali/Passes.h"
#include "nir/Target/Mali/RegisterMasks.h"

using namespace nir;
using namespace nir::mali;

namespace {

class PressureScheduler {
public:
  PressureScheduler(MachineEditor &Editor, const Liveness &Live)
      : Editor(Editor), F(Editor.function()), Live(Live),
        Values(F.numValues()) {}

  void run(const MachineBlock &B);

private:
  /// An instruction's place in the original order.
  using NodeId = uint32_t;
  static constexpr uint32_t None = ~0u;

  struct Node {
    const MachineInstr *Instr;
    /// Its predecessors are `Edges` from here to the next node's.
    uint32_t FirstPredecessor;
    uint32_t FirstSuccessor = None;
    uint32_t Waiting = 0;
    uint8_t UsedResults = 0;
    bool Done = false;
  };
  struct Edge {
    NodeId From;
    NodeId To;
    uint32_t NextSuccessor;
  };
  struct ValueState {
    BlockId Block = NoBlock;
    NodeId Definition = None;
    /// The readers yet to run: how many, and the XOR of their ids.
    uint32_t Readers = 0;
    NodeId ReaderIds = 0;
    bool LiveOut = false;
  };

  ValueState &state(ValueId V) {
    if (Values[V].Block != Block)
      Values[V] = {Block};
    return Values[V];
  }
  template <typename Visitor> void forEachValueRead(NodeId N, Visitor Visit);

  void addEdge(NodeId From);
  void addOrderEdges(const MachineInstr &I);
  void buildGraph(const MachineBlock &B);

  int growth(NodeId N);
  void emit(NodeId N);
  void emitWithAncestors(NodeId Root);

  MachineEditor &Editor;
  const MachineFunction &F;
  const Liveness &Live;
  std::vector<ValueState> Values;

  BlockId Block = NoBlock;
  std::vector<Node> Nodes;
  std::vector<Edge> Edges;
  /// The latest instruction that everything with hidden dependences follows,
  /// those since that the next such one follows, and those since that access
  /// mutable memory.
  NodeId LastOrdered = None;
  std::vector<NodeId> SinceOrdered, Accesses;
  NodeId LastOverflow = None;

  std::vector<NodeId> Order, Candidates;
  std::vector<std::pair<NodeId, uint32_t>> Stack;
  unsigned Held = 0;
  unsigned Peak = 0;
};

} // namespace

/// Visits each value once.
template <typename Visitor>
void PressureScheduler::forEachValueRead(NodeId N, Visitor Visit) {
  ArrayRef<Operand> Sources = Nodes[N].Instr->sources();
  for (const Operand &Source : Sources)
    if (Source.isValue() &&
        std::none_of(Sources.begin(), &Source, [&](const Operand &Earlier) {
          return Earlier.sameWord(Source);
        }))
      Visit(state(Source.id()));
}

void PressureScheduler::addEdge(NodeId From) {
  if (From == None)
    return;
  NodeId To = Nodes.size() - 1;
  Edges.push_back({From, To, Nodes[From].FirstSuccessor});
  Nodes[From].FirstSuccessor = Edges.size() - 1;
  ++Nodes[To].Waiting;
}

void PressureScheduler::addOrderEdges(const MachineInstr &I) {
  constexpr unsigned MaxCompared = 32;
  const NodeId Own = Nodes.size() - 1;
  addEdge(LastOrdered);
  if (I.has(Ordered)) {
    for (NodeId Earlier : SinceOrdered)
      addEdge(Earlier);
    SinceOrdered.clear();
    Accesses.clear();
    LastOrdered = Own;
    LastOverflow = None;
    return;
  }
  SinceOrdered.push_back(Own);
  if (!touchesMutableMemory(I))
    return;
  // To bound the comparisons, an access now and then follows all before it.
  addEdge(LastOverflow);
  bool Overflows = Accesses.size() >= MaxCompared;
  for (NodeId Earlier : Accesses)
    if (Overflows || mustKeepOrder(F.target(), *Nodes[Earlier].Instr, I))
      addEdge(Earlier);
  if (Overflows) {
    Accesses.clear();
    LastOverflow = Own;
  } else {
    Accesses.push_back(Own);
  }
}

void PressureScheduler::buildGraph(const MachineBlock &B) {
  Block = B.id();
  Nodes.clear();
  Edges.clear();
  SinceOrdered.clear();
  Accesses.clear();
  LastOrdered = LastOverflow = None;
  Held = Live.liveIn(Block).size();
  Live.forEachLiveOut(F, B, [&](ValueId V) { state(V).LiveOut = true; });
  for (const MachineInstr &I : B) {
    uint8_t Used = I.dests().size() - countOf(Live.ends(I).UnusedDests);
    if (I.isPhi() || I.is(Generic::Preload)) {
      Held += Used;
      continue;
    }
    if (I.is(Generic::Branch)) {
      if (I.source(0).isValue())
        state(I.source(0).id()).LiveOut = true;
      continue;
    }
    const NodeId Own = Nodes.size();
    Nodes.push_back({&I, uint32_t(Edges.size())});
    Nodes.back().UsedResults = Used;
    forEachValueRead(Own, [&](ValueState &Value) {
      addEdge(Value.Definition);
      ++Value.Readers;
      Value.ReaderIds ^= Own;
    });
    if (hasHiddenDependences(I))
      addOrderEdges(I);
    for (const Operand &Dest : I.dests())
      state(Dest.id()).Definition = Own;
  }
}

/// How many more registers are in use after a node than now, not counting
/// those of its sources that have yet to be computed.
int PressureScheduler::growth(NodeId N) {
  int Growth = Nodes[N].UsedResults;
  forEachValueRead(N, [&](const ValueState &Value) {
    Growth -= Value.Readers == 1 && !Value.LiveOut &&
              (Value.Definition == None || Nodes[Value.Definition].Done);
  });
  return Growth;
}

void PressureScheduler::emit(NodeId First) {
  Candidates.push_back(First);
  while (!Candidates.empty()) {
    NodeId N = Candidates.back();
    Candidates.pop_back();
    Node &Current = Nodes[N];
    if (N != First && (Current.Done || Current.Waiting || growth(N) > 0))
      continue;
    Current.Done = true;
    Order.push_back(N);
    forEachValueRead(N, [&](ValueState &Value) {
      Value.ReaderIds ^= N;
      if (--Value.Readers == 1 && !Value.LiveOut)
        Candidates.push_back(Value.ReaderIds);
      Held -= !Value.Readers && !Value.LiveOut;
    });
    Peak = std::max<unsigned>(Peak, Held + Current.Instr->dests().size());
    Held += Current.UsedResults;
    for (uint32_t At = Current.FirstSuccessor; At != None;
         At = Edges[At].NextSuccessor)
      if (!--Nodes[Edges[At].To].Waiting)
        Candidates.push_back(Edges[At].To);
  }
}

void PressureScheduler::emitWithAncestors(NodeId Root) {
  Stack.push_back({Root, Nodes[Root].FirstPredecessor});
  while (!Stack.empty()) {
    auto &[N, Next] = Stack.back();
    if (!Nodes[N].Waiting) {
      if (!Nodes[N].Done)
        emit(N);
      Stack.pop_back();
    } else if (NodeId From = Edges[Next++].From; !Nodes[From].Done) {
      Stack.push_back({From, Nodes[From].FirstPredecessor});
    }
  }
}

void PressureScheduler::run(const MachineBlock &B) {
  buildGraph(B);
  Order.clear();
  Peak = Held;
  for (NodeId N = 0; N != Nodes.size(); ++N)
    if (!Nodes[N].Done && growth(N) <= 0)
      emitWithAncestors(N);
  for (NodeId N = 0; N != Nodes.size(); ++N)
    if (!Nodes[N].Done)
      emitWithAncestors(N);
  if (Peak >= Live.pressure(B.id()))
    return;
  InsertPoint End = B.successors().size() == 2 ? InsertPoint::before(*B.last())
                                               : InsertPoint::atEnd(B.id());
  for (NodeId N : Order)
    Editor.move(*Nodes[N].Instr, End);
}

static void scheduleForPressure(MachineEditor &Editor, PassContext &Context) {
  if (!requireForm(Editor, Context, Form::SSA))
    return;
  const MachineFunction &F = Editor.function();
  unsigned Goal = countOf(registersWithinLimit(F, Context) &
                          F.target().FullOccupancyRegisters);
  auto Live = F.snapshot<Liveness>();
  if (Live->pressure() <= Goal)
    return;
  PressureScheduler Scheduler(Editor, *Live);
  for (const MachineBlock &B : F.blocks())
    if (Live->pressure(B.id()) > Goal && B.first() != B.last())
      Scheduler.run(B);
}

constinit const MachinePass mali::PressureScheduling{
    {"reduce-pressure", "Reorder blocks that need too many registers",
     "max-regs"},
    scheduleForPressure};
