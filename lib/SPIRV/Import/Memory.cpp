// Loads, stores and copies, of memory and of variables in SSA form.

#include "../Correspondence.h"
#include "Importer.h"

#include "nir/IR/Fold/Folder.h"

using namespace nir;
using namespace nir::spirv;

namespace {

/// Where a pointer into slots may point, and when; a null condition is true.
struct SlotChoice {
  SSABuilder::Slot First;
  Value Condition;
};

} // namespace

static SmallVector<SlotChoice, 4> choicesOf(Builder &B, const Pointer &P) {
  if (!P.Parent)
    return {{P.Number, {}}};
  const Type &Outer = *P.Parent->Ty;
  SmallVector<SlotChoice, 4> Choices;
  for (SlotChoice Base : choicesOf(B, *P.Parent)) {
    if (P.Is == Pointer::Step::Member) {
      Choices.push_back(
          {Base.First + Outer.scalarsBefore(P.Number), Base.Condition});
      continue;
    }
    for (uint32_t Index = 0; Index != Outer.numChildren(); ++Index) {
      Value Chosen = B.alu(Op::IEq, P.Index, B.int32(Index));
      Choices.push_back(
          {Base.First + Outer.scalarsBefore(Index),
           Base.Condition ? B.alu(Op::IAnd, Base.Condition, Chosen) : Chosen});
    }
  }
  return Choices;
}

/// Where in its table a pointer points, if that is known and within bounds.
static std::optional<uint32_t> positionInTable(const Pointer &P) {
  if (!P.Parent)
    return 0;
  uint64_t Index = P.Is == Pointer::Step::Member ? P.Number
                   : P.Index.isConstant()        ? P.Index.asUInt()
                                                 : UINT64_MAX;
  std::optional<uint32_t> Base = positionInTable(*P.Parent);
  if (!Base || Index >= P.Parent->Ty->numChildren())
    return std::nullopt;
  return *Base + P.Parent->Ty->scalarsBefore(Index);
}

/// A pointer has CanReorder if the module does not write its binding. That is
/// proof only if the application promised not to write it either.
static bool isNeverWritten(uint8_t Access) {
  constexpr uint8_t Promised = access::ReadOnly | access::CanReorder;
  constexpr uint8_t Shared =
      access::Coherent | access::Volatile | access::Atomic | access::NonPrivate;
  return (Access & (Promised | Shared)) == Promised;
}

InstDesc &MemoryAccess::applyTo(InstDesc &Desc) const {
  const bool Unwritten =
      isNeverWritten(Access) && !has(Desc.Opcode, op::Writes);
  Desc.set(attr::Access, Unwritten ? Access : Access & ~access::CanReorder);
  if (infoOf(Desc.Opcode).Attributes & op::HasScope)
    Desc.set(attr::MemoryScope, Scope);
  return Desc;
}

MemoryAccess MemoryAccess::toChild(const Type &Ty, uint32_t Index) const {
  MemoryAccess How = *this;
  if (Ty.isStruct())
    How.Access |= Ty.Members[Index].Decor.Access;
  return How;
}

MemoryAccess Importer::readMemoryAccess(unsigned &Index) {
  using enum spv::MemoryAccessShift;
  const uint32_t Mask = In[Index++];
  auto Has = [&](spv::MemoryAccessShift Bit) {
    return Mask >> unsigned(Bit) & 1;
  };
  MemoryAccess How;
  if (!Mask)
    return How;
  if (Has(Volatile))
    How.Access |= access::Volatile;
  if (Has(Aligned))
    How.Alignment = word(Index++);
  for (auto Bit : {MakePointerAvailable, MakePointerVisible})
    if (Has(Bit)) {
      How.Access |= access::Coherent;
      How.Scope = std::max(How.Scope, syncScope(word(Index++)));
    }
  if (Has(NonPrivatePointer))
    How.Access |= access::NonPrivate;
  return How;
}

void Importer::load(const Pointer &From, MemoryAccess How, ScalarList &Into) {
  const Type &Ty = *From.Ty;
  if (From.Is == Step::Slots) {
    for (uint32_t Index = 0; Index != Ty.NumScalars; ++Index)
      Into.push_back(SSA->read(From.Number + Index));
  } else if (From.isInSlots()) {
    SmallVector<SlotChoice, 4> Choices = choicesOf(B, From);
    for (uint32_t Index = 0; Index != Ty.NumScalars; ++Index) {
      Value &Result = Into.emplace_back(SSA->read(Choices[0].First + Index));
      for (SlotChoice Choice : llvm::drop_begin(Choices))
        Result = alu(Op::BCSel, Choice.Condition,
                     SSA->read(Choice.First + Index), Result);
    }
  } else if (From.Root == Step::BuiltInBlock) {
    for (uint32_t Index = 0; Index != Ty.numChildren() && !failed(); ++Index)
      load(child(From, B.int32(Index)), How, Into);
  } else if (std::optional<uint32_t> Position =
                 From.Where == Mode::Constant && Options.Flatten
                     ? positionInTable(From)
                     : std::nullopt) {
    forEachVectorIn(Ty, [&](unsigned BitSize, unsigned Count) {
      while (Count--)
        Into.push_back(
            B.constant(BitSize, From.Var->Initializer[(*Position)++]));
    });
  } else {
    B.Flags |= From.Flags & flag::Relaxed;
    How.Access |= From.Access;
    loadDeref(deref(From, How.Alignment), How, Into);
  }
}

void Importer::loadDeref(Value From, MemoryAccess How, ScalarList &Into) {
  const Type &Ty = From->type();
  if (!Ty.isScalarOrVector()) {
    for (uint32_t Index = 0; Ty.NumScalars && Index != Ty.numChildren();
         ++Index)
      loadDeref(B.derefChild(From, Index), How.toChild(Ty, Index), Into);
    return;
  }
  InstDesc Desc(Op::LoadDeref, Ty.BitSize, Ty.numComponents());
  Desc.Flags = B.Flags & flag::Relaxed;
  Desc = How.applyTo(Desc);
  if (Value Component =
          Options.Flatten ? loadThroughVector(B, Desc, From) : Value())
    return Into.push_back(Component);
  const Inst &Load = B.create(Desc, From);
  for (unsigned Index = 0; Index != Ty.numComponents(); ++Index)
    Into.push_back(Load.result(Index));
}

void Importer::store(const Pointer &To, ArrayRef<Value> Scalars,
                     MemoryAccess How) {
  const Type &Ty = *To.Ty;
  if (failed())
    return;
  if (To.Is == Step::Slots) {
    for (uint32_t Index = 0; Index != Scalars.size(); ++Index)
      SSA->write(To.Number + Index, Scalars[Index]);
  } else if (To.isInSlots()) {
    for (auto [First, Condition] : choicesOf(B, To))
      for (Value Scalar : Scalars) {
        SSA->write(First, alu(Op::BCSel, Condition, Scalar, SSA->read(First)));
        ++First;
      }
  } else if (To.Root == Step::BuiltInBlock) {
    for (uint32_t Index = 0; Index != Ty.numChildren(); ++Index)
      store(child(To, B.int32(Index)),
            Scalars.slice(Ty.scalarsBefore(Index), Ty.child(Index).NumScalars),
            How);
  } else {
    How.Access |= To.Access;
    storeDeref(deref(To, How.Alignment), Scalars, How);
  }
}

void Importer::storeDeref(Value To, ArrayRef<Value> Scalars, MemoryAccess How) {
  const Type &Ty = To->type();
  if (!Ty.isScalarOrVector()) {
    for (uint32_t Index = 0; !Scalars.empty(); ++Index) {
      const uint32_t Count = Ty.child(Index).NumScalars;
      storeDeref(B.derefChild(To, Index), Scalars.take_front(Count),
                 How.toChild(Ty, Index));
      Scalars = Scalars.drop_front(Count);
    }
    return;
  }
  SmallVector<Value, 1 + MaxComponents> Operands = {To};
  llvm::append_range(Operands, Scalars);
  InstDesc Desc(Op::StoreDeref);
  B.create(How.applyTo(Desc), Operands);
}

bool Importer::canStore(const Pointer &To, const Type *Stored) {
  return expect(Stored && !Stored->isOpaque() && haveSameShape(*To.Ty, *Stored),
                "the value does not fit what the pointer points to") &&
         expect(!isReadOnly(To.Where), "that memory cannot be written");
}

static bool hasDeref(const Pointer &P) {
  return !P.isInSlots() && P.Root != Pointer::Step::BuiltInBlock;
}

void Importer::store(const Pointer &To, const Definition &Def,
                     MemoryAccess How) {
  if (!canStore(To, Def.Ty))
    return;
  if (Def.Is == Kind::Null && hasDeref(To)) {
    How.Access |= To.Access;
    return storeZeros(deref(To, How.Alignment), Def.TypeId, How);
  }
  const Pointer *From = Def.Is == Kind::Snapshot ? Def.Path : nullptr;
  if (!From && Def.Ty->NumScalars > SmallComposite)
    From = tableOf(Def);
  if (From)
    copy(To, *From, How, {});
  else
    store(To, scalars(Def), How);
}

/// Both have the same shape, which is data with a size.
void Importer::copy(const Pointer &To, const Pointer &From,
                    MemoryAccess ToAccess, MemoryAccess FromAccess) {
  if (!hasDeref(To) || !hasDeref(From) || From.Ty->isScalarOrVector()) {
    ScalarList Scalars;
    if (spend(From.Ty->NumScalars))
      load(From, FromAccess, Scalars);
    return store(To, Scalars, ToAccess);
  }
  Value Target = deref(To, ToAccess.Alignment);
  Value Source = deref(From, FromAccess.Alignment);
  const uint8_t Access =
      (To.Access | ToAccess.Access | From.Access | FromAccess.Access) &
      (access::Coherent | access::Volatile | access::NonPrivate);
  B.create(InstDesc(Op::CopyDeref).set(attr::Access, Access), {Target, Source});
}

void Importer::defineLoaded(const Pointer &From, MemoryAccess How,
                            bool Unchanging) {
  if (From.Where == Mode::Resource)
    return loadHandle(From);
  const Definition &Result = innerType(In[1]);
  if (!expect(haveSameShape(*Result.Ty, *From.Ty) &&
                  !(Result.Traits & trait::NotData),
              "the result's type is not what the pointer points to"))
    return;
  B.Flags |= M.facts(In[2]).Flags & flag::Relaxed;
  if (From.Ty->NumScalars > SmallComposite ||
      (Result.Traits & trait::SymbolicLength)) {
    const bool InPlace = Unchanging || isReadOnly(From.Where) ||
                         isNeverWritten(From.Access | How.Access);
    const Pointer &Snapshot = InPlace ? From : temporary(*Result.Ty);
    if (!InPlace && !failed())
      copy(Snapshot, From, {}, How);
    defineResult(Kind::Snapshot).Path = &Snapshot;
    return;
  }
  if (Result.Number != 1 && !spend(Result.Number))
    return;
  if (From.Is == Step::Slots)
    return defineEach(*From.Ty, [&](unsigned Index) {
      return SSA->read(From.Number + Index);
    });
  ScalarList Scalars;
  load(From, How, Scalars);
  shareScalars(copyScalars(Scalars).data());
}

void Importer::translateLoad() {
  const Pointer &From = pointer(word(3));
  unsigned Index = 4;
  const MemoryAccess How = readMemoryAccess(Index);
  // Only a demotion can change it.
  if (From.Where == Mode::Input && From.Var &&
      From.Var->Decor.Builtin == BuiltIn::HelperInvocation &&
      ((From.Access | How.Access) & access::Volatile) &&
      hasCapability(Info, spv::Capability::DemoteToHelperInvocation) &&
      expectStage(Stage::Fragment))
    return defineScalars(B.create(InstDesc(Op::IsHelper, 1)).result());
  defineLoaded(From, How, false);
}

void Importer::translateStore() {
  const Pointer &To = pointer(word(1));
  // The variable was replaced by the constant that this stores.
  if (To.Where == Mode::Constant && M.facts(In[1]).StoredConstant)
    return;
  unsigned Index = 3;
  const MemoryAccess How = readMemoryAccess(Index);
  store(To, use(word(2)), How);
}

void Importer::translateCopyMemory() {
  const Pointer &To = pointer(word(1));
  const Pointer &From = pointer(word(2));
  unsigned Index = 3;
  const MemoryAccess ToAccess = readMemoryAccess(Index);
  const MemoryAccess FromAccess =
      Index < In.size() ? readMemoryAccess(Index) : ToAccess;
  const Definition &Content = pointee(Defs[In[2]].TypeId);
  if (!(Content.Traits & trait::SymbolicLength))
    dataType(M.at(Content.Place)[1]);
  if (canStore(To, Content.Ty) && canStore(To, From.Ty) && !failed())
    copy(To, From, ToAccess, FromAccess);
}

void Importer::translateArrayLength() {
  const Pointer &Array = child(pointer(word(3)), B.int32(word(4)));
  if (expect(Array.Where == Mode::Ssbo && Array.Is == Step::Member &&
                 Array.Ty->isArray() && !Array.Ty->numChildren(),
             "it needs an unsized array in a storage buffer"))
    defineScalars(
        B.create(InstDesc(Op::DerefArrayLength, 32), deref(Array)).result());
}
