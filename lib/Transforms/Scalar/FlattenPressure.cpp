// Reorders code that needs too many registers, for a driver that keeps much of
// the order it is given, and schedules within blocks at best.
//
// The original order is good in the large, so this only mends it. For each
// value that is live at the peak, either its definition could sink below the
// peak or its uses could rise above it, with whatever depends on that. A round
// ranks these moves, and makes each that still helps, until the peak shifts.
//
// A back end's scheduler cannot stand in for this: it orders one block of
// machine code afresh, where this moves NIR past whole ifs and loops.

#include "ListGraph.h"
#include "nir/Analysis/Cost.h"
#include "nir/IR/Editor.h"
#include "nir/Transforms/Scalar.h"

#include <functional>
#include <numeric>

using namespace nir;

namespace {

/// The pressure along a stretch of the list.
struct Strain {
  unsigned Peak = 0;
  /// Weighs high pressure most, so that a move can prepare the next one.
  double Bulk = 0;

  void add(unsigned Pressure) {
    Peak = std::max(Peak, Pressure);
    double Square = double(Pressure) * Pressure;
    Bulk += Square * Square;
  }
};

class PeakFlattener {
public:
  /// `Effort` counts the steps that may still be taken.
  PeakFlattener(const ListGraph &Graph, int64_t &Effort);

  /// Returns whether the order changed.
  bool lowerPeakBy(unsigned Excess);
  void apply(FunctionEditor Editor) const;

private:
  using NodeId = ListGraph::NodeId;
  using RangeId = uint32_t;

  /// A way to end a range before the peak, or to start it after.
  struct Remedy {
    RangeId Range;
    bool Sinks;
  };
  /// Nodes that cross the peak together.
  struct Move {
    bool Sinks;
    SmallVector<NodeId, 32> Nodes = {};
    /// The ranges that they define or use.
    SmallVector<RangeId, 64> Ranges = {};
    /// The registers that it frees at the peak.
    int Gain = 0;
  };
  /// The positions whose nodes a move rearranges.
  struct Window {
    uint32_t Begin, End;
  };

  bool isMarked(NodeId N) const { return Marks[N] == Stamp; }
  bool isBeforePeak(NodeId N) const { return Positions[N] < PeakPosition; }
  bool isLiveAtPeak(RangeId R) const {
    return isBeforePeak(Graph.Ranges[R].Definition) &&
           !isBeforePeak(LastUsers[R]);
  }
  ArrayRef<NodeId> followersOf(NodeId N, const Move &M) const {
    return M.Sinks ? Graph.Nodes[N].Successors : Graph.Nodes[N].Predecessors;
  }
  unsigned heldBefore(uint32_t Position) const {
    return Pressures[Position] - Graph.Nodes[Order[Position]].Inner;
  }

  void endRangeAt(RangeId R, NodeId User);
  void place(ArrayRef<NodeId> Nodes, uint32_t Begin, unsigned Held);
  bool isLiveAfterMove(const ListGraph::Range &R);
  void findTiedNodes();
  bool gather(RangeId Live, Move &M);
  SmallVector<Remedy, 0> rankRemedies();
  Window windowOf(const Move &M) const;
  bool isRelief(ArrayRef<NodeId> Rearranged, Window W) const;
  bool tryMove(const Move &M);
  bool runRound(unsigned Goal);

  const ListGraph &Graph;
  int64_t &Effort;
  /// By position.
  SmallVector<NodeId, 0> Order;
  SmallVector<unsigned, 0> Pressures;
  uint32_t PeakPosition = 0;
  /// By node: where it stands, and the registers it takes less those it frees.
  SmallVector<uint32_t, 0> Positions;
  SmallVector<int, 0> Growth;
  /// The node at the peak, and those that it depends on or that depend on it.
  SmallVector<bool, 0> IsTied;
  std::optional<NodeId> TiedTo;
  /// By range. Its definition, if it has no user.
  SmallVector<NodeId, 0> LastUsers;
  /// What belongs to the move in hand has the current stamp.
  SmallVector<uint32_t, 0> Marks, RangeMarks;
  uint32_t Stamp = 0;
};

} // namespace

PeakFlattener::PeakFlattener(const ListGraph &Graph, int64_t &Effort)
    : Graph(Graph), Effort(Effort), Order(Graph.Nodes.size()),
      Pressures(Order.size()), Positions(Order.size()), Growth(Order.size()),
      LastUsers(Graph.Ranges.size()), Marks(Order.size()),
      RangeMarks(Graph.Ranges.size()) {
  for (RangeId R = 0; R != Graph.Ranges.size(); ++R) {
    LastUsers[R] = Graph.Ranges[R].Definition;
    if (!Graph.Ranges[R].Users.empty())
      endRangeAt(R, Graph.Ranges[R].Users.back());
  }
  std::iota(Order.begin(), Order.end(), 0);
  place(Order, 0, 0);
}

void PeakFlattener::endRangeAt(RangeId R, NodeId User) {
  int Registers = Graph.Ranges[R].Registers;
  Growth[std::exchange(LastUsers[R], User)] += Registers;
  Growth[User] -= Registers;
}

void PeakFlattener::place(ArrayRef<NodeId> Nodes, uint32_t Begin,
                          unsigned Held) {
  for (NodeId N : Nodes) {
    Order[Begin] = N;
    Pressures[Begin] = Held + Graph.Nodes[N].Inner;
    Positions[N] = Begin++;
    Held += Growth[N];
  }
  PeakPosition =
      std::max_element(Pressures.begin(), Pressures.end()) - Pressures.begin();
}

bool PeakFlattener::isLiveAfterMove(const ListGraph::Range &R) {
  auto IsBefore = [&](NodeId N) {
    --Effort;
    return isBeforePeak(N) != isMarked(N);
  };
  return IsBefore(R.Definition) &&
         !llvm::all_of(llvm::reverse(R.Users), IsBefore);
}

void PeakFlattener::findTiedNodes() {
  if (std::exchange(TiedTo, Order[PeakPosition]) == Order[PeakPosition])
    return;
  Effort -= Order.size();
  IsTied.assign(Order.size(), false);
  IsTied[Order[PeakPosition]] = true;
  ArrayRef<NodeId> All = Order;
  for (NodeId N : llvm::reverse(All.take_front(PeakPosition + 1)))
    if (IsTied[N])
      for (NodeId Earlier : Graph.Nodes[N].Predecessors)
        IsTied[Earlier] = true;
  for (NodeId N : All.drop_front(PeakPosition))
    if (IsTied[N])
      for (NodeId Later : Graph.Nodes[N].Successors)
        IsTied[Later] = true;
}

/// Fills in the move that takes that range off the peak, and marks its nodes.
/// Fails if it is tied to the peak, takes too much along, or would raise it.
bool PeakFlattener::gather(RangeId Live, Move &M) {
  // A move that takes more along hardly ever frees a register.
  constexpr size_t MaxNodes = 128;
  const ListGraph::Range &Freed = Graph.Ranges[Live];
  ArrayRef<NodeId> Seeds = Freed.Users;
  if (M.Sinks)
    Seeds = Freed.Definition;
  auto MustCross = [&](NodeId N) { return isBeforePeak(N) == M.Sinks; };
  Effort -= Seeds.size();
  if (llvm::any_of(Seeds, [&](NodeId N) { return IsTied[N] && MustCross(N); }))
    return false;

  ++Stamp;
  auto Include = [&](ArrayRef<NodeId> Others) {
    Effort -= Others.size();
    for (NodeId N : Others)
      if (MustCross(N) && std::exchange(Marks[N], Stamp) != Stamp)
        M.Nodes.push_back(N);
  };
  Include(Seeds);
  for (size_t Next = 0; Next != M.Nodes.size(); ++Next) {
    if (M.Nodes.size() > MaxNodes)
      return false;
    Include(followersOf(M.Nodes[Next], M));
  }

  for (NodeId N : M.Nodes) {
    for (RangeId Id : Graph.Nodes[N].Ranges) {
      const ListGraph::Range &R = Graph.Ranges[Id];
      if (!R.Registers || std::exchange(RangeMarks[Id], Stamp) == Stamp)
        continue;
      M.Ranges.push_back(Id);
      M.Gain += int(R.Registers) * (isLiveAtPeak(Id) - isLiveAfterMove(R));
    }
  }
  return M.Gain >= 0;
}

/// Those that free most come first, and among them those that move least.
SmallVector<PeakFlattener::Remedy, 0> PeakFlattener::rankRemedies() {
  SmallVector<std::pair<std::pair<int, size_t>, Remedy>, 64> Ranked;
  auto Consider = [&](RangeId Id, bool Sinks) {
    if (Move M{Sinks}; gather(Id, M))
      Ranked.push_back({{-M.Gain, M.Nodes.size()}, {Id, Sinks}});
  };
  Effort -= Graph.Ranges.size();
  // The components of a vector often make the same move.
  const ListGraph::Range *Previous = nullptr;
  for (RangeId Id = 0; Id != Graph.Ranges.size() && Effort >= 0; ++Id) {
    const ListGraph::Range &R = Graph.Ranges[Id];
    if (!R.Registers || !isLiveAtPeak(Id))
      continue;
    if (!Previous || R.Definition != Previous->Definition)
      Consider(Id, /*Sinks=*/true);
    if (!Previous || R.Users != Previous->Users)
      Consider(Id, /*Sinks=*/false);
    Previous = &R;
  }
  llvm::stable_sort(Ranked, llvm::less_first());
  return llvm::to_vector<0>(llvm::make_second_range(Ranked));
}

/// The nodes, which are marked, go as far as they can.
PeakFlattener::Window PeakFlattener::windowOf(const Move &M) const {
  Window W = M.Sinks ? Window{PeakPosition, uint32_t(Order.size() - 1)}
                     : Window{1, PeakPosition};
  for (NodeId N : M.Nodes) {
    W.Begin = std::min(W.Begin, Positions[N]);
    W.End = M.Sinks ? W.End : std::max(W.End, Positions[N] + 1);
    for (NodeId Other : followersOf(N, M)) {
      if (isMarked(Other))
        continue;
      if (M.Sinks)
        W.End = std::min(W.End, Positions[Other]);
      else
        W.Begin = std::max(W.Begin, Positions[Other] + 1);
    }
  }
  return W;
}

/// Whether the list's peak would be lower, or else the same with less bulk.
bool PeakFlattener::isRelief(ArrayRef<NodeId> Rearranged, Window W) const {
  Strain Old, New;
  unsigned Held = heldBefore(W.Begin), Peak = Pressures[PeakPosition];
  const unsigned *Current = &Pressures[W.Begin];
  for (NodeId N : Rearranged) {
    Old.add(*Current++);
    New.add(Held + Graph.Nodes[N].Inner);
    Held += Growth[N];
    if (New.Peak > Peak)
      return false;
  }
  return New.Bulk < Old.Bulk ||
         (New.Peak < Peak &&
          !llvm::is_contained(ArrayRef<unsigned>(Pressures).drop_front(W.End),
                              Peak));
}

bool PeakFlattener::tryMove(const Move &M) {
  Window W = windowOf(M);
  auto GoesLast = [&](NodeId N) { return isMarked(N) == M.Sinks; };
  SmallVector<NodeId, 256> Rearranged(&Order[W.Begin], &Order[W.End]);
  std::stable_partition(Rearranged.begin(), Rearranged.end(),
                        std::not_fn(GoesLast));
  Effort -= Rearranged.size();

  // A range that ends in the window now ends with the users that go last.
  SmallVector<std::pair<RangeId, NodeId>, 16> OldEnds;
  for (RangeId R : M.Ranges) {
    if (Positions[LastUsers[R]] >= W.End || GoesLast(LastUsers[R]))
      continue;
    Effort -= Graph.Ranges[R].Users.size();
    OldEnds.push_back({R, LastUsers[R]});
    uint32_t Latest = W.Begin;
    for (NodeId User : Graph.Ranges[R].Users) {
      if (GoesLast(User) && Positions[User] >= Latest) {
        Latest = Positions[User];
        endRangeAt(R, User);
      }
    }
  }
  if (isRelief(Rearranged, W)) {
    Effort -= Order.size();
    place(Rearranged, W.Begin, heldBefore(W.Begin));
    return true;
  }
  for (auto [R, User] : OldEnds)
    endRangeAt(R, User);
  return false;
}

/// Returns whether another round may get closer to the goal.
bool PeakFlattener::runRound(unsigned Goal) {
  findTiedNodes();
  bool Moved = false;
  for (auto [Range, Sinks] : rankRemedies()) {
    Move M{Sinks};
    if (Effort < 0 || !isLiveAtPeak(Range) || !gather(Range, M) || !tryMove(M))
      continue;
    if (Pressures[PeakPosition] <= Goal)
      return false;
    Moved = true;
    if (Order[PeakPosition] != TiedTo)
      break;
  }
  return Moved;
}

bool PeakFlattener::lowerPeakBy(unsigned Excess) {
  unsigned PeakAtStart = Pressures[PeakPosition];
  while (runRound(PeakAtStart - std::min(Excess, PeakAtStart))) {
  }
  return Pressures[PeakPosition] < PeakAtStart;
}

void PeakFlattener::apply(FunctionEditor Editor) const {
  const Inst *Following = nullptr;
  for (NodeId N : llvm::reverse(ArrayRef<NodeId>(Order).drop_front())) {
    const Inst &I = *Graph.Nodes[N].I;
    if (!I.isTerminator() && I.next() != Following)
      Editor.move(I, *Following);
    Following = &I;
  }
}

static void flattenPressure(FunctionEditor &Editor, PassContext &Context) {
  const Function &F = Editor.function();
  int64_t Goal = Context.parameter(
      "registers",
      int64_t(targetOf(Context).FullOccupancyRegisters) - HiddenRegisters);
  if (F.get<Liveness>()->maxPressure() <= Goal)
    return;
  ListGraph Graph(F);
  const Liveness &Live = Graph.liveness();
  // Keeps the time linear. Few shaders would gain a register from more.
  constexpr int64_t LeastEffort = 1 << 16, EffortPerInst = 256;
  int64_t Effort = LeastEffort + F.size() * EffortPerInst;
  auto Flatten = [&](const Block &First, int64_t Pressure) {
    if (Pressure <= Goal || Effort < 0)
      return;
    Graph.build(First);
    Effort -= Graph.Size;
    PeakFlattener Flattener(Graph, Effort);
    if (Flattener.lowerPeakBy(Pressure - Goal))
      Flattener.apply(Editor);
  };
  // Inner lists go first: what is live at their ends then stays as analysed.
  for (const Block *B : llvm::reverse(Graph.numbering().blocks())) {
    if (const Construct *C = B->opens()) {
      Flatten(C->first(), Live.pressure(*C));
      if (C->isIf())
        Flatten(C->firstOfElse(), Live.pressure(*C));
    }
  }
  Flatten(F.entry(), Live.maxPressure());
}

constinit const FunctionPass nir::PressureFlattening{
    {"flatten-pressure", "Reorder code that needs too many registers",
     "registers"},
    flattenPressure};
