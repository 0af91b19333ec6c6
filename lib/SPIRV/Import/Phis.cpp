// OpPhi, and what else a loop carries from one iteration to the next.

#include "FlowTranslator.h"

#include "llvm/ADT/DenseSet.h"

using namespace nir;
using namespace nir::spirv;

Id FlowTranslator::incomingValue(Instruction Phi, Id Predecessor) {
  constexpr unsigned WidestToSearch = 64;
  if (Phi.size() <= WidestToSearch) {
    for (unsigned Index = 3; Index < Phi.size(); Index += 2)
      if (Phi[Index + 1] == Predecessor)
        return Phi[Index];
    return 0;
  }
  const WordOffset Place = M.placeOf(Phi);
  if (!WidePhis.count({Place, Phi[4]}))
    for (unsigned Index = 3; Index < Phi.size(); Index += 2)
      WidePhis[{Place, Phi[Index + 1]}] = Phi[Index];
  return WidePhis.lookup({Place, Predecessor});
}

/// The phis of a block have consecutive slots.
void FlowTranslator::writePhis(const BlockFacts &From, const BlockFacts &To) {
  const Instruction Branch = I.In;
  auto ForEachPhi = [&](auto Visit) {
    for (I.In = M.at(To.Start); M.placeOf(I.In) != To.EndOfPhis && !I.failed();
         I.In = I.In.next())
      if (I.In.is(spv::Op::OpPhi))
        Visit(I.dataType(I.In[1]));
  };
  BlockState &State = stateOf(To);
  const uint32_t Stamp = Activations.back().Stamp;
  if (std::exchange(State.PhisWritten, Stamp) != Stamp) {
    State.FirstPhiSlot = SSA.numSlots();
    ForEachPhi([&](const Type &Ty) { I.addSlots(Ty); });
    State.EndPhiSlot = SSA.numSlots();
  }
  Slot Next = State.FirstPhiSlot;
  ForEachPhi([&](const Type &Ty) {
    const Id Incoming = incomingValue(I.In, From.Label);
    if (!Incoming)
      return I.fail("it has no value for %" + Twine(From.Label));
    for (Value Scalar : I.scalars(Incoming, Ty))
      SSA.write(Next++, Scalar);
  });
  I.In = Branch;
}

void FlowTranslator::translatePhi() {
  const Type &Ty = I.dataType(I.In[1]);
  const Slot First = NextPhiSlot;
  I.defineEach(Ty, [&](unsigned Index) { return SSA.read(First + Index); });
  NextPhiSlot += Ty.NumScalars;
  if (!Current->IsLoopHeader)
    SSA.release(First, Ty.NumScalars);
}

SmallVector<SSABuilder::Slot, 32>
FlowTranslator::slotsWrittenIn(const BlockFacts &Header) {
  SmallVector<Slot, 32> Slots;
  if (Header.EndOfPhis)
    for (Slot S = stateOf(Header).FirstPhiSlot; S != stateOf(Header).EndPhiSlot;
         ++S)
      Slots.push_back(S);
  if (!I.keepsVariablesInSSA())
    return Slots;

  llvm::SmallDenseSet<Id, 16> Seen;
  auto Add = [&](Id Root) {
    if (!Seen.insert(Root).second)
      return;
    const Definition &Def = I.Defs[Root];
    if (Def.Is == Definition::Kind::Variable &&
        M.at(Def.Place)[3] == uint32_t(spv::StorageClass::Private))
      I.materialize(Root);
    if (Def.Is != Definition::Kind::Pointer || !Def.Path->isInSlots())
      return;
    const Pointer *Whole = Def.Path;
    while (Whole->Parent)
      Whole = Whole->Parent;
    for (uint32_t Index = 0; Index != Whole->Ty->NumScalars; ++Index)
      Slots.push_back(Whole->Number + Index);
  };
  bool Calls = false;
  for (const WriteSite &Site : M.writesInLoop(Header)) {
    Calls |= !Site.Root;
    Add(Site.Root);
  }
  if (Calls)
    for (Id Private : I.WrittenPrivates)
      Add(Private);
  return Slots;
}
