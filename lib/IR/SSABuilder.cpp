// SSA construction in program order.

#include "nir/IR/SSABuilder.h"

using namespace nir;

SSABuilder::Slot SSABuilder::addSlots(uint32_t Count, unsigned BitSize) {
  Slot First = Slots.size();
  Slots.append(Count, {{}, 0, uint8_t(BitSize)});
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

void SSABuilder::enter(const Block &B) {
  ArrayRef<const Block *> Predecessors = B.predecessors();
  if (Predecessors.size() == 1)
    moveTo(VersionAtEnd.lookup(*Predecessors[0]));
  else if (!Predecessors.empty())
    mergePredecessors(B);
  ++Epoch;
}

/// Tours the predecessors' versions, latest first. Only a slot that changes on
/// the way can need a phi.
void SSABuilder::mergePredecessors(const Block &B) {
  SmallVector<std::pair<uint32_t, uint32_t>, 8> Edges;
  for (const Block *From : B.predecessors())
    Edges.push_back({VersionAtEnd.lookup(*From), Edges.size()});
  llvm::sort(Edges, std::greater<>());

  const uint32_t FirstPhi = Phis.size();
  uint32_t Common = Edges[0].first;
  moveTo(Common);
  ++Epoch;
  auto NoteChange = [&](Slot S) {
    SlotState &State = Slots[S];
    if (State.Epoch == Epoch || State.Released)
      return;
    State.Epoch = Epoch;
    Phis.push_back({&B, uint32_t(Incoming.size()), S});
    Incoming.append(Edges.size(), State.Now);
  };
  for (auto [EdgeVersion, Index] : llvm::drop_begin(Edges)) {
    Common = std::min(Common, moveTo(EdgeVersion, NoteChange));
    for (const PendingPhi &Phi : llvm::drop_begin(Phis, FirstPhi))
      Incoming[Phi.FirstIncoming + Index] = Slots[Phi.Target].Now;
  }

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
    Phis.push_back({&Loop.first(), uint32_t(Incoming.size()), S, true});
    Incoming.push_back(Slots[S].Now);
    define(S, {{}, uint32_t(Phis.size() - 1)});
  }
  OpenLoops.push_back({FirstPhi, Phis.size()});
}

void SSABuilder::closeLoop(const Construct &Loop) {
  auto [First, End] = OpenLoops.pop_back_val();
  if (First == End)
    return;
  ArrayRef<const Block *> Predecessors = Loop.first().predecessors();
  MutableArrayRef<PendingPhi> Header(&Phis[First], End - First);
  for (PendingPhi &Phi : Header) {
    Definition OnEntry = Incoming[Phi.FirstIncoming];
    Phi.FirstIncoming = Incoming.size();
    Phi.InOpenLoop = false;
    Incoming.append(Predecessors.size(), OnEntry);
  }
  for (uint32_t Index = 1; Index != Predecessors.size(); ++Index) {
    moveTo(VersionAtEnd.lookup(*Predecessors[Index]));
    for (const PendingPhi &Phi : Header)
      Incoming[Phi.FirstIncoming + Index] = Slots[Phi.Target].Now;
  }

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
  for (uint32_t Index = 0; Index != Phi.Place->predecessors().size(); ++Index) {
    Definition Input = resolve(Incoming[Phi.FirstIncoming + Index]);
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
    unsigned Count = Phi.InOpenLoop ? 1 : Built.numOperands();
    for (unsigned Index = 0; Index != Count; ++Index)
      Editor.setOperand(
          Built, Index,
          valueOf(Incoming[Phi.FirstIncoming + Index], Built.bitSize()));
  }
}

Value SSABuilder::materialize(Definition D, unsigned BitSize) {
  Value Result = valueOf(D, BitSize);
  fillInPhis();
  return Result;
}
