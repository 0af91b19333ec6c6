// Unrolled loops share their index arithmetic with later loops, so that dozens
// of values such as `tid + 512` stay alive beside `tid`. The spiller repeats
// only what reads no register, because it cannot extend another value's life;
// in SSA form that is always correct, and here it is merely avoided.

#include "AcrossBlocks.h"

#include "../MIR/Dominance.h"
#include "nir/Target/Mali/MIR/LoopNest.h"

using namespace nir;
using namespace nir::mali;

namespace {

class Recomputer {
public:
  Recomputer(MachineEditor &Editor, ArrayRef<unsigned> Pressure, unsigned Goal);

  /// The highest pressure that would be left.
  unsigned expectedPeak() const;
  void run();

private:
  struct ValueUses {
    /// The last block that reads it.
    BlockId Last = 0;
    uint32_t Count = 0;
    bool IsRepeatable = false;
    /// The copy that later uses read, and the last block that has.
    ValueId Latest = NoValue;
    BlockId Seen = 0;
  };
  /// A use that comes after a peak, and the block of the one before it.
  struct LateUse {
    const MachineInstr *User;
    uint32_t Index;
    BlockId Previous;
  };

  void countUses();
  bool isRepeatable(const MachineInstr &I) const;
  bool hasPeakBetween(BlockId First, BlockId Last) const {
    return First < Last && PeaksBefore[Last] > PeaksBefore[First + 1];
  }

  MachineEditor &Editor;
  const MachineFunction &F;
  const AnalysisHandle<LoopNest> Loops;
  ArrayRef<unsigned> Pressure;
  SmallVector<uint32_t, 32> PeaksBefore{0};
  std::vector<ValueUses> Values;
  /// Each use of a repeatable value from its first late one on.
  SmallVector<LateUse, 32> Uses;
};

} // namespace

/// More uses than this would cost more instructions than a spill.
static constexpr unsigned MaxRepeatedUses = 8;

void Recomputer::countUses() {
  for (const MachineBlock &B : F.blocks())
    for (const MachineInstr &I : B)
      for (const Operand &Source : I.sources()) {
        if (!Source.isValue())
          continue;
        ValueUses &Value = Values[Source.id()];
        Value.Last = B.id();
        // Neither a phi nor a deeper loop is a place to compute it.
        bool IsAwkward =
            I.isPhi() || Loops->depth(B.id()) >
                             Loops->depth(F.definition(Source.id())->block());
        Value.Count += IsAwkward ? MaxRepeatedUses + 1 : 1;
      }
}

bool Recomputer::isRepeatable(const MachineInstr &I) const {
  if (!I.isPlainArithmetic())
    return false;
  const ValueUses &Own = Values[I.dest().id()];
  return Own.Count <= MaxRepeatedUses && hasPeakBetween(I.block(), Own.Last) &&
         llvm::all_of(I.sources(), [&](const Operand &Source) {
           return !Source.isValue() || (Values[Source.id()].Last >= Own.Last &&
                                        !Values[Source.id()].IsRepeatable);
         });
}

Recomputer::Recomputer(MachineEditor &Editor, ArrayRef<unsigned> Pressure,
                       unsigned Goal)
    : Editor(Editor), F(Editor.function()), Loops(F.get<LoopNest>()),
      Pressure(Pressure), Values(F.numValues()) {
  for (unsigned Own : Pressure)
    PeaksBefore.push_back(PeaksBefore.back() + (Own > Goal));
  countUses();
  for (const MachineBlock &B : F.blocks())
    for (const MachineInstr &I : B) {
      for (uint32_t Index = 0; Index != I.sources().size(); ++Index) {
        const Operand &Source = I.source(Index);
        if (!Source.isValue() || !Values[Source.id()].IsRepeatable)
          continue;
        ValueUses &Value = Values[Source.id()];
        BlockId Previous = std::exchange(Value.Seen, B.id());
        if (hasPeakBetween(Previous, B.id()))
          Value.Latest = Source.id();
        if (Value.Latest != NoValue)
          Uses.push_back({&I, Index, Previous});
      }
      if (isRepeatable(I)) {
        Values[I.dest().id()].IsRepeatable = true;
        Values[I.dest().id()].Seen = B.id();
      }
    }
}

unsigned Recomputer::expectedPeak() const {
  SmallVector<int, 32> Changes(F.numBlocks());
  for (const LateUse &Use : Uses)
    if (hasPeakBetween(Use.Previous, Use.User->block())) {
      ++Changes[Use.Previous + 1];
      --Changes[Use.User->block()];
    }
  int Spared = 0, Peak = 0;
  for (BlockId B = 0; B != F.numBlocks(); ++B) {
    Spared += Changes[B];
    Peak = std::max(Peak, int(Pressure[B]) - Spared);
  }
  return Peak;
}

void Recomputer::run() {
  const BlockDominators Dominators(F);
  for (auto [User, Index, Previous] : Uses) {
    const Operand Source = User->source(Index);
    ValueUses &Value = Values[Source.id()];
    const MachineInstr &Original = *F.definition(Source.id());
    if (hasPeakBetween(Previous, User->block()) ||
        !Dominators.dominatesAllUpTo(F.definition(Value.Latest)->block(),
                                     User->block())) {
      const Operand Again = Original.dest().withWord(Editor.newValue());
      Editor.insertLike(InsertPoint::before(*User), Original, Again,
                        Original.sources());
      Value.Latest = Again.id();
    }
    Editor.setSource(*User, Index,
                     Source.withWord(Operand::value(Value.Latest)));
    if (!--Value.Count)
      Editor.erase(Original);
  }
}

void mali::recomputeAcrossPeaks(MachineEditor &Editor,
                                ArrayRef<unsigned> Pressure, unsigned Goal,
                                unsigned Acceptable) {
  if (Pressure.size() < 3)
    return;
  if (Recomputer Plan(Editor, Pressure, Goal);
      Plan.expectedPeak() <= Acceptable)
    Plan.run();
}
