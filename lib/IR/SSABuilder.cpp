// SSA construction in program order.

#include "nir/IR/SSABuilder.h"

using namespace nir;

SSABuilder::Slot SSABuilder::addSlots(uint32_t Count, unsigned BitSize) {
  Slot First = Slots.size();
  Slots.append(Count, {{}, 0, 0, uint8_t(BitSize)});
  return First;
}

void SSABuilder::release(Slot First, uint32_t Count) {
  for (Slot S = First; S != First + Count; ++S)
    Slots[S].Released = true;
}

/// Undoes and redoes writes, and returns the version at which it turned.
template <typename Fn>
uint32_t SSABuilder::moveTo(uint32_t Wanted, Fn BeforeChange) {
  auto Toggle = [&](LoggedWrite &Write) {
    BeforeChange(Write.Target);
    std::swap(Slots[Write.Target].Now, Write.Other);
  };
  SmallVector<uint32_t, 32> Redo;
  uint32_t Ancestor = Wanted;
  while (Version != Ancestor) {
    if (Version > Ancestor) {
      Toggle(Log[Version]);
      Version = Log[Version].Parent;
    } else {
      Redo.push_back(Ancestor);
      Ancestor = Log[Ancestor].Parent;
    }
  }
  for (uint32_t Step : llvm::reverse(Redo))
    Toggle(Log[Step]);
  Version = Wanted;
  return Ancestor;
}

void SSABuilder::moveTo(uint32_t Wanted) {
  if (Version != Wanted)
    moveTo(Wanted, [](Slot) {});
}

/// If the way there is long but changes few slots, it is replaced by a short
/// one. Otherwise each of many nested `if ... else return` would go it again.
void SSABuilder::resumeFrom(uint32_t Wanted) {
  constexpr size_t ShortWay = 32;
  if (Version == Wanted)
    return;
  SmallVector<Slot, ShortWay> Changed;
  uint32_t Turn = moveTo(Wanted, [&](Slot S) { Changed.push_back(S); });
  if (Turn == Wanted || Changed.size() <= ShortWay)
    return;
  ++Epoch;
  SmallVector<std::pair<Slot, Definition>, ShortWay> Writes;
  for (Slot S : Changed)
    if (!Slots[S].Released && std::exchange(Slots[S].Epoch, Epoch) != Epoch)
      Writes.push_back({S, Slots[S].Now});
  if (2 * Writes.size() > Changed.size())
    return;
  moveTo(Turn);
  ++Epoch;
  for (auto [S, Held] : Writes)
    define(S, Held);
}

void SSABuilder::enter(const Block &B) {
  ArrayRef<const Block *> Predecessors = B.predecessors();
  if (Predecessors.size() == 1)
    resumeFrom(VersionAtEnd.lookup(*Predecessors[0]));
  else if (!Predecessors.empty())
    mergePredecessors(B);
  ++Epoch;
}

/// Notes that the slot's present definition holds up to that edge.
void SSABuilder::endRun(PendingPhi &Phi, uint32_t End) {
  if (Phi.LastRun != NoRun && Runs[Phi.LastRun].End == End)
    return;
  Runs.push_back({Slots[Phi.Target].Now, End, Phi.LastRun});
  Phi.LastRun = Runs.size() - 1;
}

/// Goes through the versions on a block's edges, latest first, to find the
/// inputs of its phis. A loop header has its phis already, and its first edge
/// is done. Any other block gains one for each slot that changes on the way.
/// Returns the version that all the toured edges have in common.
uint32_t SSABuilder::tourEdges(const Block &B, uint32_t FirstPhi,
                               uint32_t EndPhi) {
  const bool IsHeader = FirstPhi != EndPhi;
  const uint32_t FirstEdge = Edges.size();
  const uint32_t NumEdges = B.predecessors().size();
  for (uint32_t Index = 0; Index != NumEdges; ++Index)
    Edges.push_back({VersionAtEnd.lookup(*B.predecessors()[Index]), Index});
  MutableArrayRef<Edge> Tour(&Edges[FirstEdge], NumEdges);
  std::sort(Tour.begin() + IsHeader, Tour.end(), [](Edge Left, Edge Right) {
    return std::pair(Left.Version, Left.Predecessor) >
           std::pair(Right.Version, Right.Predecessor);
  });

  uint32_t Common = Version;
  if (NumEdges > IsHeader)
    moveTo(Common = Tour[IsHeader].Version);
  for (uint32_t Step = IsHeader + 1; Step < NumEdges; ++Step) {
    auto NoteChange = [&](Slot S) {
      uint32_t &Merge = Slots[S].Merge;
      if (Merge < FirstPhi || Merge >= EndPhi || Phis[Merge].Target != S) {
        if (IsHeader || Slots[S].Released)
          return;
        Merge = EndPhi++;
        Phis.push_back({&B, S});
      }
      endRun(Phis[Merge], Step);
    };
    Common = std::min(Common, moveTo(Tour[Step].Version, NoteChange));
  }
  for (uint32_t Merge = FirstPhi; Merge != EndPhi; ++Merge) {
    Phis[Merge].FirstEdge = FirstEdge;
    Phis[Merge].InOpenLoop = false;
    endRun(Phis[Merge], NumEdges);
  }
  return Common;
}

void SSABuilder::mergePredecessors(const Block &B) {
  const uint32_t FirstPhi = Phis.size();
  uint32_t Common = tourEdges(B, FirstPhi, FirstPhi);
  // Starting again from the common version keeps the log of an enclosing
  // construct down to one write for each slot.
  moveTo(Common);
  ++Epoch;
  for (uint32_t Merge = FirstPhi; Merge != Phis.size(); ++Merge)
    define(Phis[Merge].Target,
           onlyInput(Merge).value_or(Definition{{}, Merge}));
}

void SSABuilder::enterLoop(const Construct &Loop, ArrayRef<Slot> Written) {
  const uint32_t FirstPhi = Phis.size();
  ++Epoch;
  for (Slot S : Written) {
    if (Slots[S].Epoch == Epoch || Slots[S].Released)
      continue;
    Phis.push_back({&Loop.first(), S, 0, NoRun, true});
    endRun(Phis.back(), 1);
    define(S, {{}, uint32_t(Phis.size() - 1)});
  }
  OpenLoops.push_back({FirstPhi, Phis.size()});
}

void SSABuilder::closeLoop(const Construct &Loop) {
  auto [First, End] = OpenLoops.pop_back_val();
  if (First == End)
    return;
  for (uint32_t Merge = First; Merge != End; ++Merge)
    Slots[Phis[Merge].Target].Merge = Merge;
  tourEdges(Loop.first(), First, End);

  for (uint32_t Merge = First; Merge != End; ++Merge) {
    PendingPhi &Phi = Phis[Merge];
    Value Built = Phi.Result.Known;
    if (std::optional<Definition> Only = onlyInput(Merge)) {
      Phi.Place = nullptr;
      Phi.Result = *Only;
      if (Built)
        Editor.replace(Built.def(), valueOf(*Only, Built.bitSize()));
    } else if (Built) {
      Unfilled.push_back(Merge);
    }
  }
  fillInPhis();
}

/// Looks through merges that have been built or found needless.
SSABuilder::Definition SSABuilder::resolve(Definition D) const {
  while (D.Merge != NoMerge &&
         (!Phis[D.Merge].Place || Phis[D.Merge].Result.Known))
    D = Phis[D.Merge].Result;
  if (!D.Known)
    return D;
  Value Current = D.Known.current();
  return Current.isUndef() ? Definition() : Definition{Current};
}

/// What can stand for a merge, if its inputs other than itself agree.
std::optional<SSABuilder::Definition>
SSABuilder::onlyInput(uint32_t Merge) const {
  const PendingPhi &Phi = Phis[Merge];
  const Definition Self = resolve({{}, Merge});
  Definition Only;
  bool SomeUndefined = false;
  for (uint32_t At = Phi.LastRun; At != NoRun; At = Runs[At].Previous) {
    Definition Input = resolve(Runs[At].Held);
    if (Input == Definition())
      SomeUndefined = true;
    else if (Input == Self)
      continue;
    else if (Only == Definition())
      Only = Input;
    else if (Input != Only)
      return std::nullopt;
  }
  // Only a constant is sure to be available where the slot was undefined.
  if (SomeUndefined && Only != Definition() &&
      !(Only.Known && Only.Known.isConstant()))
    return std::nullopt;
  return Only;
}

/// A phi that this adds is left in `Unfilled`.
Value SSABuilder::valueOf(Definition D, unsigned BitSize) {
  for (D = resolve(D); D.Merge != NoMerge; D = resolve(D)) {
    PendingPhi &Phi = Phis[D.Merge];
    std::optional<Definition> Only;
    if (!Phi.InOpenLoop)
      Only = onlyInput(D.Merge);
    if (Only) {
      Phi.Place = nullptr;
      Phi.Result = *Only;
    } else {
      Phi.Result = {Editor.insertPhi(*Phi.Place, BitSize)};
      Unfilled.push_back(D.Merge);
    }
  }
  return D.Known ? D.Known : Editor.undef(BitSize);
}

void SSABuilder::fillInPhis() {
  while (!Unfilled.empty()) {
    const PendingPhi &Phi = Phis[Unfilled.pop_back_val()];
    if (!Phi.Place)
      continue;
    const Inst &Built = Phi.Result.Known.def();
    for (uint32_t At = Phi.LastRun; At != NoRun; At = Runs[At].Previous) {
      const Run &Same = Runs[At];
      Value Input = valueOf(Same.Held, Built.bitSize());
      for (uint32_t Step = Same.Previous == NoRun ? 0 : Runs[Same.Previous].End;
           Step != Same.End; ++Step)
        Editor.setOperand(
            Built, Phi.InOpenLoop ? 0 : Edges[Phi.FirstEdge + Step].Predecessor,
            Input);
    }
  }
}

Value SSABuilder::materialize(Definition D, unsigned BitSize) {
  Value Result = valueOf(D, BitSize);
  fillInPhis();
  return Result;
}
