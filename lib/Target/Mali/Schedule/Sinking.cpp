// One backward sweep is enough, so that an expression follows its last
// instruction. Selection leaves such chances even in well-placed NIR, because
// each half of a vertex shader has only some of the uses.

#include "AcrossBlocks.h"

#include "../MIR/Dominance.h"
#include "../Spill/RegisterDemand.h"
#include "nir/Target/Mali/MIR/LoopNest.h"

using namespace nir;
using namespace nir::mali;

namespace {

class InstrSinker {
public:
  explicit InstrSinker(MachineEditor &Editor)
      : Editor(Editor), F(Editor.function()), Loops(F.get<LoopNest>()),
        Dominators(F), Values(F.numValues()) {}

  void run();

private:
  /// An instruction's place in the original order, or the end of a block.
  using Position = uint32_t;
  static constexpr Position Never = ~0u;

  struct ValueUses {
    Position First = Never;
    Position Last = 0;
    /// Until here it can be computed from what is live anyway.
    Position Horizon = 0;
    uint32_t Count = 0;
  };

  void survey();
  void noteUse(const Operand &Source, Position At);
  Position freeUntil(const Operand &Source) const;
  Position latestPlace(const MachineInstr &I, Position Own) const;
  bool isWorthMoving(const MachineInstr &I, Position To) const;

  MachineEditor &Editor;
  const MachineFunction &F;
  const AnalysisHandle<LoopNest> Loops;
  const BlockDominators Dominators;
  std::vector<ValueUses> Values;
  /// By position: in front of everything that has come there.
  std::vector<InsertPoint> Places;
  SmallVector<Position, 32> BlockEnds;
};

} // namespace

static bool maySink(const MachineInstr &I) {
  return !I.isPhi() && I.dependsOnlyOnSources() && !I.has(CrossLane) &&
         !I.dests().empty() && !I.dest().is(Operand::Fixed);
}

void InstrSinker::noteUse(const Operand &Source, Position At) {
  if (!Source.isValue())
    return;
  ValueUses &Uses = Values[Source.id()];
  Uses.Last = std::max(Uses.Last, At);
  ++Uses.Count;
}

/// How long a source stays available without taking a register for it.
InstrSinker::Position InstrSinker::freeUntil(const Operand &Source) const {
  if (!Source.isValue())
    return Never;
  const ValueUses &Uses = Values[Source.id()];
  return std::max(Uses.Last, Uses.Count == 1 ? Uses.Horizon : 0);
}

void InstrSinker::survey() {
  Places.reserve(F.numInstrIds() + F.numBlocks());
  for (const MachineBlock &B : F.blocks()) {
    for (const MachineInstr *I = B.firstNonPhi(); I; I = I->next()) {
      for (const Operand &Source : I->sources())
        noteUse(Source, Places.size());
      Places.push_back(InsertPoint::before(*I));
    }
    if (B.successors().size() != 2)
      Places.push_back(InsertPoint::atEnd(B.id()));
    BlockEnds.push_back(Places.size() - 1);
    for (BlockId Successor : B.successors())
      for (const MachineInstr &Phi : F.block(Successor).phis())
        if (const Operand &Source = Phi.source(B.phiIndex());
            Source.isValue()) {
          noteUse(Source, BlockEnds.back());
          Position &First = Values[Source.id()].First;
          First = std::min(First, BlockEnds.back());
        }
  }
  for (InsertPoint Place : Places)
    if (const MachineInstr *I = Place.Before;
        I && I->dests().size() == 1 && maySink(*I)) {
      Position Horizon = Never;
      for (const Operand &Source : I->sources())
        Horizon = std::min(Horizon, freeUntil(Source));
      Values[I->dest().id()].Horizon = Horizon;
    }
}

/// The last place that dominates all uses and is in the same loop. It is `Own`
/// if the search takes too long.
InstrSinker::Position InstrSinker::latestPlace(const MachineInstr &I,
                                               Position Own) const {
  // This keeps deep nests from taking quadratic time.
  constexpr unsigned MaxSteps = 16;
  Position First = Never, Last = 0;
  for (const Operand &Dest : I.dests()) {
    First = std::min(First, Values[Dest.id()].First);
    Last = std::max(Last, Values[Dest.id()].Last);
  }
  if (First == Never)
    return Own;
  BlockId Block = Places[First].Block;
  for (unsigned Step = 0; Step != MaxSteps; ++Step) {
    if (Block == I.block() ||
        (Dominators.dominatesAllUpTo(Block, Places[Last].Block) &&
         Loops->loopOf(Block) == Loops->loopOf(I.block())))
      return std::min(First, BlockEnds[Block]);
    Block = Dominators.parent(Block);
  }
  return Own;
}

bool InstrSinker::isWorthMoving(const MachineInstr &I, Position To) const {
  int Gain = 0;
  for (const Operand &Dest : I.dests())
    Gain += Values[Dest.id()].Count != 0;
  ArrayRef<Operand> Sources = I.sources();
  for (const Operand &Source : Sources)
    Gain -= freeUntil(Source) < To && !repeatsEarlier(Sources, Source);
  return Gain >= 0;
}

void InstrSinker::run() {
  // Less would only undo the scheduler's work.
  constexpr unsigned MinDistance = 8;
  survey();
  Position NextOrdered = Never;
  for (Position Own = Places.size(); Own--;) {
    // Only earlier instructions come here, so this is still the original.
    const MachineInstr *I = Places[Own].Before;
    if (!I)
      continue;
    Position To = maySink(*I) ? latestPlace(*I, Own) : Own;
    if (To > Own + MinDistance && !(I->has(Message) && To > NextOrdered) &&
        isWorthMoving(*I, To)) {
      Editor.move(*I, Places[To]);
      Places[To].Before = I;
    } else {
      To = Own;
    }
    for (const Operand &Source : I->sources())
      if (Source.isValue()) {
        ValueUses &Uses = Values[Source.id()];
        Uses.First = std::min(Uses.First, To);
        Uses.Last = std::max(Uses.Last, To);
      }
    if (I->has(Ordered) && !I->is(Generic::Branch))
      NextOrdered = Own;
  }
}

void mali::sinkInstructions(MachineEditor &Editor) {
  InstrSinker(Editor).run();
}
