#include "RegisterPlanner.h"

#include "RegisterDemand.h"
#include "nir/Target/Mali/MachineTarget.h"

using namespace nir;
using namespace nir::mali;

/// How far to follow a chain of phis or of reservations. Advice need not be
/// perfect, but it must take constant time.
static constexpr unsigned PlanningHorizon = 8;

RegisterPlanner::RegisterPlanner(const MachineFunction &F, const Liveness &Live)
    : F(F), Allowed(F.properties().Registers), Current(F.numValues(), None) {
  Ranges.reserve(F.numValues());
  Reservations.fill(None);
  for (const MachineBlock &B : F.blocks())
    survey(B, Live);
  for (auto [Id, Reg] : FixedRanges)
    if (Ranges[Id].Reg == NoRegister && contains(Allowed, Reg)) {
      plan(Id, Reg);
      planRelatives(Id);
    }
}

void RegisterPlanner::addRange(ValueId V, uint32_t Position) {
  Ranges.push_back({Position, Position + 1});
  Ranges.back().Previous = std::exchange(Current[V], Ranges.size() - 1);
}

void RegisterPlanner::survey(const MachineBlock &B, const Liveness &Live) {
  uint32_t Position = BlockEnds.empty() ? 0 : BlockEnds.back();
  for (const MachineInstr &I : B) {
    if (I.isPhi()) {
      if (I.dest().isValue())
        surveyPhi(I, Position);
      continue;
    }
    ++Position;
    for (const Operand &Source : I.sources())
      if (Source.isValue())
        Ranges[Current[Source.id()]].End = Position;
    for (const Operand &Dest : I.dests())
      addRange(Dest.id(), Position);
    if (I.has(Constrained))
      surveyConstraints(I);
    if (I.has(Clobbers))
      ClobberPositions.push_back(Position);
    if (I.is(Generic::Copy) && I.source(0).isValue())
      addFeeder(Current[I.source(0).id()], Ranges.size() - 1);
  }
  BlockEnds.push_back(Position + 1);
  for (BlockId Successor : B.successors()) {
    const MachineBlock &To = F.block(Successor);
    if (Successor <= B.id())
      surveyBackEdge(B, To, Live);
    if (F.properties().Stage == Form::Spilled && To.predecessors().size() > 1)
      surveyReloads(B, To, Live);
  }
}

/// A value that is brought back on one way into a join should return to the
/// register that it has on the others.
void RegisterPlanner::surveyReloads(const MachineBlock &From,
                                    const MachineBlock &Join,
                                    const Liveness &Live) {
  BlockId First = std::min(From.id(), Join.id());
  const uint32_t Boundary = First ? BlockEnds[First - 1] : 0;
  for (ValueId V : Live.liveIn(Join.id())) {
    RangeId Earlier = Current[V];
    for (unsigned Step = 0; Step != PlanningHorizon && Earlier != None &&
                            Ranges[Earlier].Start >= Boundary;
         ++Step)
      Earlier = Ranges[Earlier].Previous;
    if (Earlier != None)
      addFeeder(Current[V], Earlier);
  }
}

void RegisterPlanner::surveyPhi(const MachineInstr &Phi, uint32_t Position) {
  RangeId Id = Ranges.size();
  ArrayRef<BlockId> Predecessors = F.block(Phi.block()).predecessors();
  addRange(Phi.dest().id(), Position);
  for (unsigned Edge = 0; Edge != Predecessors.size(); ++Edge) {
    const Operand &Source = Phi.source(Edge);
    if (!Source.isValue() || Predecessors[Edge] >= Phi.block())
      continue;
    RangeId Feeder = Current[Source.id()];
    Range &R = Ranges[Feeder];
    R.End = std::max(R.End, BlockEnds[Predecessors[Edge]]);
    addFeeder(Feeder, Id);
  }
}

void RegisterPlanner::surveyBackEdge(const MachineBlock &Latch,
                                     const MachineBlock &Header,
                                     const Liveness &Live) {
  for (ValueId V : Live.liveIn(Header.id()))
    Ranges[Current[V]].End = BlockEnds.back();
  // The header's phis have the first ranges at its position.
  RangeId Id =
      llvm::partition_point(Ranges,
                            [&](const Range &R) {
                              return R.Start < BlockEnds[Header.id() - 1];
                            }) -
      Ranges.begin();
  for (const MachineInstr &Phi : Header.phis()) {
    if (!Phi.dest().isValue())
      continue;
    if (const Operand &Source = Phi.source(Latch.phiIndex());
        Source.isValue()) {
      RangeId Feeder = Current[Source.id()];
      Ranges[Feeder].End = BlockEnds.back();
      // Anything as old as the phi is live together with it.
      if (Ranges[Feeder].Start > Ranges[Id].Start)
        addFeeder(Feeder, Id);
    }
    ++Id;
  }
}

void RegisterPlanner::surveyConstraints(const MachineInstr &I) {
  ArrayRef<Operand> Dests = I.dests();
  RangeId FirstDest = Ranges.size() - Dests.size();
  if (Dests.size() > 1 && Dests[1].is(Operand::Joined))
    WidePositions.push_back(Ranges.back().Start);
  for (unsigned Index = 0; Index != Dests.size(); ++Index) {
    if (Dests[Index].is(Operand::Fixed)) {
      FixedRanges.push_back({FirstDest + Index, Dests[Index].Reg});
    } else {
      Ranges[FirstDest + Index].ResultIndex = Index;
      Ranges[FirstDest + Index].NumResults = Dests.size();
    }
  }

  ArrayRef<Operand> Sources = I.sources();
  for (unsigned First = 0, Length; First != Sources.size(); First += Length) {
    Length = runAt(Sources, First).size();
    for (unsigned Index = 0; Index != Length; ++Index) {
      const Operand &Word = Sources[First + Index];
      RangeId Id = Word.isValue() ? Current[Word.id()] : None;
      if (Word.is(Operand::Fixed)) {
        if (Id != None)
          FixedRanges.push_back({Id, Word.Reg});
      } else if (Word.is(Operand::Tied)) {
        if (Id != None)
          addFeeder(Id, FirstDest);
      } else if (Word.is(Operand::Even)) {
        if (Id != None)
          Ranges[Id].WantsEven = true;
      } else if (Length > 1 && needsPlacing(Sources, First)) {
        if (Id != None && Ranges[Id].Run == None)
          Ranges[Id].Run = RunWords.size();
        RunWords.push_back({Word.word(), Id, uint8_t(Index), uint8_t(Length)});
      }
    }
  }
}

void RegisterPlanner::addFeeder(RangeId Feeder, RangeId Fed) {
  if (Ranges[Feeder].Feeds != None || Feeder == Fed)
    return;
  Ranges[Feeder].Feeds = Fed;
  Ranges[Feeder].NextFeeder = std::exchange(Ranges[Fed].FirstFeeder, Feeder);
  Ranges[Fed].WantsEven |= Ranges[Feeder].WantsEven;
  inheritRun(Fed, Feeder);
}

/// A phi gets its register before some of its sources do, and should leave them
/// room for their runs.
void RegisterPlanner::inheritRun(RangeId Phi, RangeId Feeder) {
  const Range &R = Ranges[Feeder];
  RangeId Heir = Feeder > Phi ? Phi : R.NextFeeder;
  if (Heir == None || Ranges[Heir].Run != None)
    return;
  if (R.NumResults == 1) {
    if (Feeder > Phi)
      Ranges[Heir].Run = R.Run;
    return;
  }
  Ranges[Heir].Run = RunWords.size() + R.ResultIndex;
  for (uint8_t Index = 0; Index != R.NumResults; ++Index)
    RunWords.push_back({Operand::undefined(), Feeder - R.ResultIndex + Index,
                        Index, R.NumResults});
}

/// What a range feeds, unless it outlives that one's start.
RegisterPlanner::RangeId RegisterPlanner::fedBy(RangeId Id) const {
  RangeId Fed = Ranges[Id].Feeds;
  return Fed != None && Fed > Id && Ranges[Id].End > Ranges[Fed].Start ? None
                                                                       : Fed;
}

bool RegisterPlanner::isLocalTo(ValueId V, const MachineInstr &I) const {
  const Range &R = Ranges[Current[V]];
  return R.End < BlockEnds[I.block()] || I.block() == 0 ||
         R.Start >= BlockEnds[I.block() - 1];
}

/// Whether a register looks free throughout a range that has yet to begin.
bool RegisterPlanner::isAvailable(unsigned Reg, const Range &R) const {
  if (BusyUntil[Reg] > R.Start)
    return false;
  RangeId Other = Reservations[Reg];
  for (unsigned Step = 0; Step != PlanningHorizon; ++Step) {
    if (Other == None || Ranges[Other].Start >= R.End)
      return true;
    if (Ranges[Other].End > R.Start)
      return false;
    Other = Ranges[Other].NextReservation;
  }
  return false;
}

RegisterMask RegisterPlanner::available(RegisterMask Among,
                                        const Range &R) const {
  RegisterMask Result = 0;
  for (unsigned Reg : SetBits(Among & Allowed))
    Result |= RegisterMask(isAvailable(Reg, R)) << Reg;
  return Result;
}

RegisterMask RegisterPlanner::leftoversOf(Operand Word) const {
  RegisterMask Result = 0;
  for (unsigned Reg : SetBits(HasLeftover))
    Result |= RegisterMask(Leftovers[Reg].sameWord(Word)) << Reg;
  return Result;
}

/// The candidates that nothing else is waiting for before `R` ends.
RegisterMask RegisterPlanner::unreserved(RegisterMask Candidates,
                                         const Range &R) const {
  RegisterMask Result = Candidates & ~Reserved;
  for (unsigned Reg : SetBits(Candidates & Reserved))
    Result |= RegisterMask(Ranges[Reservations[Reg]].Start >= R.End) << Reg;
  return Result;
}

/// Narrows the candidates for one word of a run to those that suit the others:
/// first the words that have a register, then those that will need one.
RegisterMask RegisterPlanner::narrowByRun(uint32_t Place,
                                          RegisterMask Candidates) const {
  const RunWord &Own = RunWords[Place];
  ArrayRef<RunWord> Run(&Own - Own.Index, Own.Length);
  RegisterMask Starts =
      runStarts(Allowed, Own.Length) & Candidates >> Own.Index;
  if (!Starts)
    return Candidates;

  for (const RunWord &Other : Run)
    if (&Other != &Own && Other.Of != None &&
        Ranges[Other.Of].Reg != NoRegister)
      Starts =
          preferring(Starts, registerMask(Ranges[Other.Of].Reg) >> Other.Index);
  for (const RunWord &Other : Run)
    if (&Other != &Own && !Other.Word.isUndefined())
      Starts = preferring(Starts, leftoversOf(Other.Word) >> Other.Index);

  // A constant, or a copy of what is elsewhere, is needed at the use alone.
  uint32_t UseAt = Own.Of != None ? Ranges[Own.Of].End : 0;
  for (const RunWord &Other : Run) {
    if (&Other == &Own || !(Starts & (Starts - 1)))
      continue;
    bool ToCome = Other.Of != None && Other.Of >= NumBegun;
    Range Needed = ToCome ? Ranges[Other.Of] : Range{UseAt - 1, UseAt};
    Starts = preferring(Starts, available(Starts << Other.Index, Needed) >>
                                    Other.Index);
  }
  return Starts << Own.Index;
}

RegisterMask RegisterPlanner::narrowByAffinity(RangeId Id,
                                               RegisterMask Candidates) const {
  uint32_t Run = Ranges[Id].Run;
  bool WantsEven = Ranges[Id].WantsEven;
  RangeId Fed = fedBy(Id);
  for (unsigned Step = 0; Fed != None && Step != PlanningHorizon; ++Step) {
    if (contains(Candidates, Ranges[Fed].Reg))
      return registerMask(Ranges[Fed].Reg);
    if (Run == None)
      Run = Ranges[Fed].Run;
    WantsEven |= Ranges[Fed].WantsEven;
    Fed = fedBy(Fed);
  }

  if (Run != None) {
    // Joining words that are in place counts for more than a reservation.
    RegisterMask Polite = unreserved(Candidates, Ranges[Id]);
    RegisterMask Best = narrowByRun(Run, Candidates);
    Candidates = Best & Polite ? Best & Polite : Best;
  }
  if (WantsEven)
    Candidates = preferring(Candidates, EvenRegisters);
  if (Fed = fedBy(Id); Fed != None && Fed > Id)
    Candidates = preferring(Candidates, available(Candidates, Ranges[Fed]));
  return Candidates;
}

/// The candidates in the aligned group of four registers that a value which
/// lives until `End` delays least from becoming free for a run.
RegisterMask RegisterPlanner::inBusiestQuad(RegisterMask Candidates,
                                            uint32_t End) const {
  RegisterMask Best = Candidates;
  uint64_t BestCost = ~uint64_t(0);
  while (Candidates) {
    unsigned First = lowest(Candidates) & ~3u;
    RegisterMask Quad = Candidates & registerMask(First, 4);
    Candidates &= ~Quad;
    uint32_t Busy =
        std::max(std::max(BusyUntil[First], BusyUntil[First + 1]),
                 std::max(BusyUntil[First + 2], BusyUntil[First + 3]));
    uint64_t Cost = Busy >= End ? Busy - End : uint64_t(End - Busy) << 32;
    if (Cost < BestCost) {
      Best = Quad;
      BestCost = Cost;
    }
  }
  return Best;
}

/// The candidate that other values will miss least.
unsigned RegisterPlanner::leastUseful(RegisterMask Candidates,
                                      const Range &R) const {
  if (!ClobberPositions.empty() && R.End > ClobberPositions.front())
    if (const auto *Next = llvm::upper_bound(ClobberPositions, R.Start);
        Next != ClobberPositions.end() && *Next < R.End)
      Candidates = preferring(Candidates, ~F.target().CallClobbers);
  if (R.WantsEven)
    Candidates = preferring(Candidates, EvenRegisters);
  if (Candidates & ~Reserved)
    Candidates &= ~Reserved;
  else
    Candidates = preferring(Candidates, unreserved(Candidates, R));
  Candidates = preferring(Candidates, ~HasLeftover);

  // Keep free quads and pairs whole for runs.
  if (NextWide != WidePositions.size() && WidePositions[NextWide] < R.End)
    Candidates = inBusiestQuad(Candidates, R.End);
  RegisterMask Pairs = Candidates & Candidates >> 1 & EvenRegisters;
  Candidates = preferring(Candidates, ~(Pairs | Pairs << 1));
  return lowest(preferring(Candidates, ~EvenRegisters));
}

unsigned RegisterPlanner::chooseRun(ArrayRef<Operand> Dests,
                                    RegisterMask Free) const {
  RegisterMask Starts = runStarts(Free, Dests.size());
  if (!Starts)
    return NoRegister;
  const RangeId First = Current[Dests[0].id()];
  auto Narrow = [&](auto Wanted) {
    for (unsigned Index = 0; Index != Dests.size(); ++Index)
      if (Starts & (Starts - 1))
        Starts =
            preferring(Starts, Wanted(First + Index, Starts << Index) >> Index);
  };
  Narrow([&](RangeId Id, RegisterMask) {
    return Ranges[Id].Reg == NoRegister ? 0 : registerMask(Ranges[Id].Reg);
  });
  Narrow([&](RangeId Id, RegisterMask Candidates) {
    const Range &R = Ranges[Id];
    return (R.Run & R.Feeds) == None ? 0 : narrowByAffinity(Id, Candidates);
  });
  Narrow([&](RangeId Id, RegisterMask Candidates) {
    return unreserved(Candidates, Ranges[Id]);
  });
  Starts = preferring(Starts, runStarts(~HasLeftover, Dests.size()));
  if (Dests.size() > 2)
    Starts = preferring(Starts, 0x1111111111111111);
  uint32_t End = 0;
  for (unsigned Index = 0; Index != Dests.size(); ++Index)
    End = std::max(End, Ranges[First + Index].End);
  return lowest(inBusiestQuad(Starts, End));
}

void RegisterPlanner::plan(RangeId Id, unsigned Reg) {
  Ranges[Id].Reg = Reg;
  RangeId *Link = &Reservations[Reg];
  for (unsigned Step = 0; *Link < Id; Link = &Ranges[*Link].NextReservation)
    if (++Step == PlanningHorizon)
      return;
  Ranges[Id].NextReservation = std::exchange(*Link, Id);
  Reserved |= registerMask(Reg);
}

void RegisterPlanner::endReservation(const Range &R) {
  Reservations[R.Reg] = R.NextReservation;
  if (R.NextReservation == None)
    Reserved &= ~registerMask(R.Reg);
}

/// Plans the words yet to come of the run that a range is in.
void RegisterPlanner::planRun(RangeId Id) {
  const RunWord &Own = RunWords[Ranges[Id].Run];
  unsigned Start = Ranges[Id].Reg - Own.Index;
  if (!contains(runStarts(Allowed, Own.Length), Start))
    return;
  for (const RunWord &Other : ArrayRef<RunWord>(&Own - Own.Index, Own.Length))
    if (Other.Of != None && Other.Of >= NumBegun &&
        Ranges[Other.Of].Reg == NoRegister &&
        (&Other == &Own ||
         isAvailable(Start + Other.Index, Ranges[Other.Of]))) {
      plan(Other.Of, Start + Other.Index);
      Worklist.push_back(Other.Of);
    }
}

/// Each range is planned once at most, which bounds the work.
void RegisterPlanner::planRelatives(RangeId Id) {
  Worklist.push_back(Id);
  for (unsigned Step = 0; !Worklist.empty(); ++Step) {
    Id = Worklist.pop_back_val();
    if (Step >= PlanningHorizon * PlanningHorizon)
      continue;
    const unsigned Reg = Ranges[Id].Reg;
    auto Share = [&](RangeId Other) {
      if (Other < NumBegun || Ranges[Other].Reg != NoRegister)
        return;
      plan(Other, Reg);
      Worklist.push_back(Other);
    };
    for (RangeId Feeder = Ranges[Id].FirstFeeder; Feeder != None;
         Feeder = Ranges[Feeder].NextFeeder)
      if (fedBy(Feeder) == Id)
        Share(Feeder);
    if (RangeId Fed = fedBy(Id); Fed != None)
      Share(Fed);
    if (Ranges[Id].Run != None)
      planRun(Id);
  }
}

void RegisterPlanner::reassign(ValueId V, unsigned Reg) {
  Range &R = Ranges[Current[V]];
  if (R.Reg != NoRegister && BusyUntil[R.Reg] == R.End)
    BusyUntil[R.Reg] = 0;
  R.Reg = Reg;
  BusyUntil[Reg] = R.End;
}
