// Tells the allocator which register would save a copy later.

#ifndef NIR_LIB_TARGET_MALI_REGISTERPLANNER_H
#define NIR_LIB_TARGET_MALI_REGISTERPLANNER_H

#include "nir/Target/Mali/Liveness.h"
#include "nir/Target/Mali/RegisterMasks.h"

#include <array>
#include <vector>

namespace nir::mali {

/// Looks ahead along the order of the code. When the first word of a run gets
/// its register, the neighbouring registers are reserved for the words yet to
/// come; a phi and its sources are treated alike. Other values may use a
/// reserved register if they die in time. All of it is advice: the allocator
/// alone knows what is free.
///
/// Each definition starts a *range*. The allocator must announce the
/// definitions in the order of the code, with `begin`.
class RegisterPlanner {
public:
  RegisterPlanner(const MachineFunction &F, const Liveness &Live);

  /// Starts the next range, that of `V`.
  void begin(ValueId V) {
    Current[V] = NumBegun;
    Range &R = Ranges[NumBegun];
    if (R.Reg != NoRegister && Reservations[R.Reg] == NumBegun)
      endReservation(R);
    ++NumBegun;
  }

  /// The register that was planned for `V`, or `NoRegister`.
  unsigned planned(ValueId V) const { return Ranges[Current[V]].Reg; }
  /// Whether some run wants `V` in a particular place.
  bool isInRun(ValueId V) const { return Ranges[Current[V]].Run != None; }
  /// Whether `V` is defined or dies in the block that holds `I`.
  bool isLocalTo(ValueId V, const MachineInstr &I) const;

  /// The best of `Free`, which is not empty, for `V`.
  unsigned choose(ValueId V, RegisterMask Free) const {
    const Range &R = Ranges[Current[V]];
    if (contains(Free, R.Reg))
      return R.Reg;
    if (R.Run != None || R.Feeds != None)
      Free = narrowByAffinity(Current[V], Free);
    return leastUseful(Free, R);
  }
  /// The best start within `Free` for the destinations, or `NoRegister`.
  unsigned chooseRun(ArrayRef<Operand> Dests, RegisterMask Free) const;

  /// Notes where `V` went, and plans for the values that are related to it.
  void assign(ValueId V, unsigned Reg) {
    Range &R = Ranges[Current[V]];
    R.Reg = Reg;
    BusyUntil[Reg] = R.End;
    NextWide +=
        NextWide != WidePositions.size() && WidePositions[NextWide] <= R.Start;
    if ((R.Run & R.Feeds & R.FirstFeeder) != None)
      planRelatives(Current[V]);
  }
  /// Notes that a value was moved.
  void reassign(ValueId V, unsigned Reg);

  RegisterMask reserved() const { return Reserved; }

  /// Notes that a free register holds a constant or a second copy of a value,
  /// which a later run can use as it is.
  void leaveBehind(unsigned Reg, Operand Word) {
    Leftovers[Reg] = Word.word();
    HasLeftover |= registerMask(Reg);
  }
  void forgetLeftovers(RegisterMask Overwritten) {
    HasLeftover &= ~Overwritten;
  }
  RegisterMask leftovers() const { return HasLeftover; }
  RegisterMask leftoversOf(Operand Word) const;

private:
  using RangeId = uint32_t;
  static constexpr uint32_t None = ~0u;

  struct Range {
    /// The positions of its definition and of its last use.
    uint32_t Start;
    uint32_t End;
    /// Its place among `RunWords`, in the first run that reads it.
    uint32_t Run = None;
    /// The phi, copy or tied result that would like the same register.
    RangeId Feeds = None;
    RangeId FirstFeeder = None;
    RangeId NextFeeder = None;
    RangeId NextReservation = None;
    /// The same value's range before it was spilled.
    RangeId Previous = None;
    /// Planned, or once it has begun, assigned.
    uint8_t Reg = NoRegister;
    /// For a word of a run of results: its index, and the run's length.
    uint8_t ResultIndex = 0;
    uint8_t NumResults = 1;
    bool WantsEven = false;
  };

  struct RunWord {
    Operand Word;
    RangeId Of;
    uint8_t Index;
    uint8_t Length;
  };

  void survey(const MachineBlock &B, const Liveness &Live);
  void surveyPhi(const MachineInstr &Phi, uint32_t Position);
  void surveyConstraints(const MachineInstr &I);
  void surveyBackEdge(const MachineBlock &Latch, const MachineBlock &Header,
                      const Liveness &Live);
  void surveyReloads(const MachineBlock &From, const MachineBlock &Join,
                     const Liveness &Live);
  void addRange(ValueId V, uint32_t Position);
  void addFeeder(RangeId Feeder, RangeId Fed);
  void inheritRun(RangeId Phi, RangeId Feeder);

  RangeId fedBy(RangeId Id) const;
  bool isAvailable(unsigned Reg, const Range &R) const;
  RegisterMask available(RegisterMask Among, const Range &R) const;
  RegisterMask narrowByAffinity(RangeId Id, RegisterMask Candidates) const;
  RegisterMask narrowByRun(uint32_t Place, RegisterMask Candidates) const;
  RegisterMask unreserved(RegisterMask Candidates, const Range &R) const;
  RegisterMask inBusiestQuad(RegisterMask Candidates, uint32_t End) const;
  unsigned leastUseful(RegisterMask Candidates, const Range &R) const;

  void plan(RangeId Id, unsigned Reg);
  void planRelatives(RangeId Id);
  void planRun(RangeId Id);
  void endReservation(const Range &R);

  const MachineFunction &F;
  const RegisterMask Allowed;
  std::vector<Range> Ranges;
  SmallVector<RunWord, 64> RunWords;
  /// The latest range of each value.
  SmallVector<RangeId, 512> Current;
  /// The position that follows each block.
  SmallVector<uint32_t, 32> BlockEnds;
  SmallVector<std::pair<RangeId, uint8_t>, 16> FixedRanges;
  SmallVector<uint32_t, 8> ClobberPositions;
  /// The instructions that write runs, and the first of them yet to come.
  SmallVector<uint32_t, 32> WidePositions;
  unsigned NextWide = 0;
  SmallVector<RangeId, 16> Worklist;
  RangeId NumBegun = 0;

  /// For each register, the ranges planned for it, earliest first.
  std::array<RangeId, NumRegisters> Reservations;
  RegisterMask Reserved = 0;
  std::array<uint32_t, NumRegisters> BusyUntil{};
  std::array<Operand, NumRegisters> Leftovers;
  RegisterMask HasLeftover = 0;
};

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_REGISTERPLANNER_H
