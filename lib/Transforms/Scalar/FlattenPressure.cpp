// Reorders code that needs too many registers, for a driver that keeps much of
// the order it is given, and schedules within blocks at best.
//
// The original order is good in the large, so this only mends it. For each
// value that is live at the peak, either its definition could sink below the
// peak or its uses could rise above it, with whatever depends on that. It takes
// the first such move that helps, and starts again.

#include "ListGraph.h"
#include "nir/IR/Editor.h"
#include "nir/Transforms/Scalar.h"

#include <numeric>

using namespace nir;

namespace {

class PeakFlattener {
public:
  /// `Effort` counts the steps that may still be taken.
  PeakFlattener(const ListGraph &Graph, int64_t &Effort)
      : Graph(Graph), Effort(Effort), Order(Graph.Nodes.size()),
        Marks(Graph.Nodes.size()), RangeMarks(Graph.Ranges.size()) {
    std::iota(Order.begin(), Order.end(), 0);
    Best = measure(Order);
  }

  /// Returns whether the order changed.
  bool lowerPeakBy(unsigned Excess);
  void apply(FunctionEditor Editor) const;

private:
  using NodeId = ListGraph::NodeId;
  using Sequence = SmallVector<NodeId, 0>;

  struct Profile {
    Sequence Positions;
    unsigned Peak = 0;
    uint32_t PeakPosition = 0;
    /// Weighs high pressure most, so that a move can prepare the next one.
    double Bulk = 0;

    bool isBetterThan(const Profile &Other) const {
      return std::pair(Peak, Bulk) < std::pair(Other.Peak, Other.Bulk);
    }
  };
  /// Nodes that cross the peak together.
  struct Move {
    bool Sinks;
    SmallVector<NodeId, 8> Nodes = {};
    /// The registers that it frees there.
    int Gain = 0;
  };

  Profile measure(ArrayRef<NodeId> Candidate);
  bool isMarked(NodeId N) const { return Marks[N] == Stamp; }
  bool isLiveAtPeak(const ListGraph::Range &R, bool AfterMove) const;
  ArrayRef<NodeId> followersOf(NodeId N, const Move &M) const {
    return M.Sinks ? Graph.Nodes[N].Successors : Graph.Nodes[N].Predecessors;
  }
  std::optional<Move> gather(ArrayRef<NodeId> Seeds, bool Sinks);
  Sequence orderAfter(const Move &M);
  bool improve();

  const ListGraph &Graph;
  int64_t &Effort;
  Sequence Order;
  Profile Best;
  /// What belongs to the move in hand has the current stamp.
  SmallVector<uint32_t, 0> Marks, RangeMarks;
  uint32_t Stamp = 0;
};

} // namespace

PeakFlattener::Profile PeakFlattener::measure(ArrayRef<NodeId> Candidate) {
  Effort -= Graph.Nodes.size() + Graph.Ranges.size();
  Profile Result{Sequence(Candidate.size())};
  for (uint32_t Position = 0; Position != Candidate.size(); ++Position)
    Result.Positions[Candidate[Position]] = Position;
  SmallVector<int, 0> Changes(Candidate.size());
  for (const ListGraph::Range &R : Graph.Ranges) {
    uint32_t Start = Result.Positions[R.Definition], End = Start;
    for (NodeId User : R.Users)
      End = std::max(End, Result.Positions[User]);
    Changes[Start] += R.Registers;
    Changes[End] -= R.Registers;
  }
  int Held = 0;
  for (uint32_t Position = 0; Position != Candidate.size(); ++Position) {
    unsigned Pressure = Held + Graph.Nodes[Candidate[Position]].Inner;
    if (Pressure > Result.Peak) {
      Result.Peak = Pressure;
      Result.PeakPosition = Position;
    }
    double Square = double(Pressure) * Pressure;
    Result.Bulk += Square * Square;
    Held += Changes[Position];
  }
  return Result;
}

bool PeakFlattener::isLiveAtPeak(const ListGraph::Range &R,
                                 bool AfterMove) const {
  auto IsBefore = [&](NodeId N) {
    return (Best.Positions[N] < Best.PeakPosition) !=
           (AfterMove && isMarked(N));
  };
  return IsBefore(R.Definition) && !llvm::all_of(R.Users, IsBefore);
}

/// Nothing if the node at the peak would have to move too.
std::optional<PeakFlattener::Move> PeakFlattener::gather(ArrayRef<NodeId> Seeds,
                                                         bool Sinks) {
  ++Stamp;
  Move M{Sinks};
  auto Include = [&](ArrayRef<NodeId> Others) {
    Effort -= Others.size();
    for (NodeId N : Others) {
      uint32_t Position = Best.Positions[N];
      bool MustCross =
          Sinks ? Position <= Best.PeakPosition : Position >= Best.PeakPosition;
      if (MustCross && std::exchange(Marks[N], Stamp) != Stamp)
        M.Nodes.push_back(N);
    }
    return !isMarked(Order[Best.PeakPosition]);
  };
  if (!Include(Seeds))
    return std::nullopt;
  for (size_t Next = 0; Next != M.Nodes.size(); ++Next)
    if (!Include(followersOf(M.Nodes[Next], M)))
      return std::nullopt;

  for (NodeId N : M.Nodes) {
    for (uint32_t Index : Graph.Nodes[N].Ranges) {
      const ListGraph::Range &R = Graph.Ranges[Index];
      if (std::exchange(RangeMarks[Index], Stamp) != Stamp)
        M.Gain +=
            int(R.Registers) * (isLiveAtPeak(R, false) - isLiveAtPeak(R, true));
    }
  }
  return M;
}

/// The nodes go as far as they can.
PeakFlattener::Sequence PeakFlattener::orderAfter(const Move &M) {
  ++Stamp;
  for (NodeId N : M.Nodes)
    Marks[N] = Stamp;
  uint32_t Limit = M.Sinks ? Order.size() - 1 : 1;
  for (NodeId N : M.Nodes)
    for (NodeId Other : followersOf(N, M))
      if (!isMarked(Other))
        Limit = M.Sinks ? std::min(Limit, Best.Positions[Other])
                        : std::max(Limit, Best.Positions[Other] + 1);
  Sequence New = Order;
  auto *Boundary = New.begin() + Limit;
  std::stable_partition(M.Sinks ? New.begin() : Boundary,
                        M.Sinks ? Boundary : New.end(),
                        [&](NodeId N) { return isMarked(N) != M.Sinks; });
  return New;
}

bool PeakFlattener::improve() {
  SmallVector<Move, 0> Moves;
  for (const ListGraph::Range &R : Graph.Ranges) {
    if (Effort < 0 || !R.Registers || !isLiveAtPeak(R, false))
      continue;
    if (std::optional<Move> M = gather(R.Definition, /*Sinks=*/true))
      Moves.push_back(std::move(*M));
    if (std::optional<Move> M = gather(R.Users, /*Sinks=*/false))
      Moves.push_back(std::move(*M));
  }
  llvm::stable_sort(Moves, [](const Move &A, const Move &B) {
    return std::pair(-A.Gain, A.Nodes.size()) <
           std::pair(-B.Gain, B.Nodes.size());
  });
  for (const Move &M : Moves) {
    if (Effort < 0)
      break;
    Sequence Candidate = orderAfter(M);
    if (Profile Result = measure(Candidate); Result.isBetterThan(Best)) {
      Order = std::move(Candidate);
      Best = std::move(Result);
      return true;
    }
  }
  return false;
}

bool PeakFlattener::lowerPeakBy(unsigned Excess) {
  unsigned PeakAtStart = Best.Peak;
  while (Best.Peak + Excess > PeakAtStart && improve()) {
  }
  return Best.Peak < PeakAtStart;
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
  int64_t Goal = Context.parameter("registers", 28);
  auto Live = F.snapshot<Liveness>();
  if (Live->maxPressure() <= Goal)
    return;
  auto Numbers = F.snapshot<BlockNumbering>();
  int64_t Effort = 1 << 21;
  auto Flatten = [&](const Block &First, int64_t Pressure) {
    if (Pressure <= Goal || Effort < 0)
      return;
    ListGraph Graph(First, *Live, *Numbers);
    Effort -= Graph.Size;
    PeakFlattener Flattener(Graph, Effort);
    if (Flattener.lowerPeakBy(Pressure - Goal))
      Flattener.apply(Editor);
  };
  // Inner lists go first: what is live at their ends then stays as analysed.
  for (const Block *B : llvm::reverse(Numbers->blocks())) {
    if (const Construct *C = B->opens()) {
      Flatten(C->first(), Live->pressure(*C));
      if (C->isIf())
        Flatten(C->firstOfElse(), Live->pressure(*C));
    }
  }
  Flatten(F.entry(), Live->maxPressure());
}

constinit const FunctionPass nir::PressureFlattening{
    {"flatten-pressure", "Reorder code that needs too many registers",
     "registers"},
    flattenPressure};
