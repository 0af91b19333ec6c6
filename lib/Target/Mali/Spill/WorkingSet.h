// The spiller's model of the register file at one point of the code.

#ifndef NIR_LIB_TARGET_MALI_SPILL_WORKINGSET_H
#define NIR_LIB_TARGET_MALI_SPILL_WORKINGSET_H

#include "NextUses.h"
#include "SpillArea.h"

namespace nir::mali {

/// Tracks which values are in registers, evicts those needed last to make room,
/// and brings them back. A live value that is not in a register is either in
/// its home or can be computed again.
class WorkingSet {
public:
  using Home = SpillArea::Home;

  WorkingSet(MachineEditor &Editor, const Liveness &Live, SpillArea &Area,
             unsigned Excess);

  unsigned limit() const { return Limit; }
  /// The most that `exchangeFor` can provide: repeating a load takes registers
  /// for all of its words, wanted or not.
  unsigned entryLimit() const { return Limit + 1 - LongestReload; }
  ArrayRef<ValueId> values() const { return Held; }
  bool holds(ValueId V) const { return Values[V].Index != NotHeld; }
  bool isCheap(ValueId V) const {
    return Values[V].Kind == Recovery::Recompute;
  }
  bool needsHome(ValueId V) const { return Values[V].Kind == Recovery::Fill; }
  Home homeOf(ValueId V) const { return Values[V].Address; }
  /// How gladly to do without a value whose next use is that far away.
  uint64_t evictionScore(ValueId V, uint32_t Distance) const;
  bool recomputedAny() const { return RecomputedAny; }

  /// The position of each value's next use, or `NextUses::Never`. Between walks
  /// it is `Never` for all.
  MutableArrayRef<uint32_t> nextUses() { return NextUse; }
  /// The position that follows the last instruction of any block.
  static constexpr uint32_t EndPosition = 1 << 28;

  /// Starts in a block, with those values in registers.
  void reset(BlockId B, ArrayRef<ValueId> InRegisters);
  /// Notes that a value is live, and so that its home is taken.
  void noteLive(ValueId V);
  /// Notes where a value is defined, and has it share the home of the values
  /// that phis connect it to, unless one that is live has that.
  void noteDefinition(ValueId V, const MachineInstr &Definition);
  void giveHome(ValueId V, Home H);
  /// Notes that a value is in its home from the start.
  void noteInMemory(ValueId V) { Values[V].Store = StoredByPhi; }
  void connect(ValueId Phi, ValueId Source);
  Operand newValue();

  /// Keeps within the limit from `First` to the end of the block. The next uses
  /// must be those at the end, and are again afterwards.
  void walk(const MachineInstr *First);
  /// Leaves exactly `Wanted` in registers at the end of the block. Some of them
  /// may have to be `InMemory` as well.
  void exchangeFor(ArrayRef<ValueId> Wanted, ArrayRef<ValueId> InMemory);

private:
  static constexpr uint8_t NotHeld = 0xFF;
  static constexpr uint32_t NotStored = ~0u;
  static constexpr uint32_t StoredByPhi = ~1u;

  enum class Recovery : uint8_t {
    Fill,
    /// By repeating a load of constant memory at a constant address.
    Reload,
    Recompute,
  };

  struct ValueState {
    const MachineInstr *Definition = nullptr;
    CodePoint Defined;
    Home Address = SpillArea::NoHome;
    uint32_t Store = NotStored;
    /// Towards the root of its web of phis, which knows the web's home.
    ValueId Web = NoValue;
    Home WebHome = SpillArea::NoHome;
    uint8_t Index = NotHeld;
    Recovery Kind = Recovery::Fill;
  };

  CodePoint here() const { return {Block, Time}; }
  bool isLive(ValueId V) const {
    return V != NoValue && NextUse[V] != NextUses::Never;
  }
  uint32_t distance(ValueId V) const { return NextUse[V] - Position; }
  ValueId webOf(ValueId V);

  void add(ValueId V);
  void remove(ValueId V);
  uint32_t distanceOfLine(ValueId V) const;
  ValueId bestVictim() const;
  void makeRoom(unsigned Registers);
  void save(ValueId V);
  void evict(ValueId V);
  void store(ValueId V);
  bool isWorthStoringWith(ValueId Other, ValueId Victim) const;
  void findHome(ValueId V);

  bool isWorthPrefetching(ValueId V, unsigned Words) const;
  void bringBack(ValueId V, MachineBuilder Builder);
  void fill(ValueId V, MachineBuilder &Builder);
  void recompute(ValueId V, MachineBuilder &Builder);
  void fillBeforeBranch(const MachineInstr &Branch);
  unsigned slackFor(unsigned NumInstrs, unsigned NumRuns) const;
  void step(const MachineInstr &I);

  MachineEditor &Editor;
  const MachineFunction &F;
  const Liveness &Live;
  SpillArea &Area;
  const unsigned Limit;
  /// The most words that it pays to store at once.
  const unsigned MaxBatch;

  std::vector<ValueState> Values;
  std::vector<uint32_t> NextUse;
  /// The value that each home was last known to belong to.
  std::vector<ValueId> Residents;
  SmallVector<ValueId, NumRegisters> Held;
  /// For each operand ahead, the next use after it; the nearest is on top.
  std::vector<uint32_t> UsesAhead;
  BlockId Block = 0;
  uint32_t Position = 0;
  uint32_t Time = 0;
  /// The registers that this walk leaves unused.
  unsigned Slack = 0;
  unsigned LongestReload = 1;
  bool RecomputedAny = false;
};

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_SPILL_WORKINGSET_H
