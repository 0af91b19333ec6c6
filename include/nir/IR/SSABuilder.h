// Builds SSA form for scalar variables, called slots, while code is built or
// swept in program order.
//
// The value of each slot is kept in an array. Writes are logged in a tree of
// versions, so that going from the end of one block to the end of another costs
// only what differs between them. A merge only notes the phis that it may need;
// one is added to the function when something first reads it.

#ifndef NIR_IR_SSABUILDER_H
#define NIR_IR_SSABUILDER_H

#include "nir/IR/Editor.h"

namespace nir {

/// Call `leave` at the end of each block and `enter` or `enterLoop` at the
/// start of the next reachable one. A construct in which no slot is written and
/// out of which nothing jumps may be passed over. Once a block with several
/// predecessors has been entered, it must keep them.
class SSABuilder {
public:
  using Slot = uint32_t;

  explicit SSABuilder(FunctionEditor Editor) : Editor(Editor) {}

  /// Adds slots that start out undefined, and returns the first. Slots are
  /// numbered consecutively from 0, and may be added at any time.
  Slot addSlots(uint32_t Count, unsigned BitSize);
  uint32_t numSlots() const { return Slots.size(); }
  unsigned bitSize(Slot S) const { return Slots[S].BitSize; }
  /// Promises that they will not be read again, which makes merges cheaper.
  void release(Slot First, uint32_t Count);

  Value read(Slot S) {
    Definition &Now = Slots[S].Now;
    if (!Now.Known)
      Now = {materialize(Now, bitSize(S))};
    return Now.Known.current();
  }
  void write(Slot S, Value V) {
    assert(V.bitSize() == bitSize(S) && "the slot has another size");
    define(S, {V});
  }

  /// Notes the values at the end of a block, just before or after giving it its
  /// terminator.
  void leave(const Block &B) {
    VersionAtEnd[B] = Version;
    ++Epoch;
  }
  /// Takes the values from the predecessors, all of which must have been left.
  /// Does nothing if there are none. Not for a loop header.
  void enter(const Block &B);
  /// Enters a loop's header, right after leaving the block before it. `Written`
  /// lists, repeats allowed, each slot whose value one iteration may hand to
  /// the next. Listing too many costs little, but hides their values in the
  /// loop.
  void enterLoop(const Construct &Loop, ArrayRef<Slot> Written);
  /// Completes the phis of the innermost open loop. Call it after leaving the
  /// loop's last block and before entering the block after it.
  void closeLoop(const Construct &Loop);

private:
  static constexpr uint32_t NoMerge = ~0U;
  static constexpr uint32_t NoRun = ~0U;

  /// A value, or a merge, or neither if it is undefined.
  struct Definition {
    Value Known = {};
    uint32_t Merge = NoMerge;

    bool operator==(const Definition &) const = default;
  };
  struct SlotState {
    Definition Now;
    /// If this is the current epoch, a write need not be logged again.
    uint32_t Epoch = 0;
    /// Its pending phi in the block whose edges were last toured.
    uint32_t Merge = 0;
    uint8_t BitSize = 0;
    bool Released = false;
  };
  /// Version N is its parent with one slot changed. Parents have lower numbers.
  struct LoggedWrite {
    /// The old definition while the write is in force, otherwise the new one.
    Definition Other;
    Slot Target = 0;
    uint32_t Parent = 0;
  };
  /// An edge into a block with phis.
  struct Edge {
    uint32_t Version;
    uint32_t Predecessor;
  };
  /// What a slot holds on consecutive edges, from the end of the run before. A
  /// block with many edges and many slots would not fit in a full table.
  struct Run {
    Definition Held;
    uint32_t End;
    uint32_t Previous;
  };
  /// A phi that may be needed.
  struct PendingPhi {
    /// Null once `Result` stands for it.
    const Block *Place;
    Slot Target;
    uint32_t FirstEdge = 0;
    /// While its loop is open, the only run is that of the entry.
    uint32_t LastRun = NoRun;
    bool InOpenLoop = false;
    Definition Result = {};
  };

  void define(Slot S, Definition New) {
    SlotState &State = Slots[S];
    if (State.Epoch != Epoch) {
      State.Epoch = Epoch;
      Log.push_back({State.Now, S, Version});
      Version = Log.size() - 1;
    }
    State.Now = New;
  }
  template <typename Fn> uint32_t moveTo(uint32_t Wanted, Fn BeforeChange);
  void moveTo(uint32_t Wanted);
  void resumeFrom(uint32_t Wanted);
  void endRun(PendingPhi &Phi, uint32_t End);
  uint32_t tourEdges(const Block &B, uint32_t FirstPhi, uint32_t EndPhi);
  void mergePredecessors(const Block &B);
  Definition resolve(Definition D) const;
  std::optional<Definition> onlyInput(uint32_t Merge) const;
  Value materialize(Definition D, unsigned BitSize);
  Value valueOf(Definition D, unsigned BitSize);
  void fillInPhis();

  FunctionEditor Editor;
  SmallVector<SlotState, 64> Slots;
  SmallVector<LoggedWrite, 64> Log{LoggedWrite()};
  SmallVector<PendingPhi, 16> Phis;
  SmallVector<Edge, 16> Edges;
  SmallVector<Run, 32> Runs;
  IdMap<uint32_t> VersionAtEnd;
  /// For each open loop, its range of `Phis`.
  SmallVector<std::pair<uint32_t, uint32_t>, 4> OpenLoops;
  /// Phis that are in the function but lack their operands.
  SmallVector<uint32_t, 16> Unfilled;
  uint32_t Version = 0;
  uint32_t Epoch = 1;
};

} // namespace nir

#endif // NIR_IR_SSABUILDER_H
