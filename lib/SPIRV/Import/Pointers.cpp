// Access chains, and the derefs and addresses that they stand for.

#include "Importer.h"

using namespace nir;
using namespace nir::spirv;

const Pointer &Importer::pointerAt(Id Address, const Definition &Def) {
  const bool IsAddress =
      Def.Is == Kind::Scalars && Def.Ty->Kind == TypeKind::Pointer;
  if (!IsAddress)
    failOn(Address, "must be a pointer");
  const Definition &Content = pointee(Def.TypeId);
  expect(!Content.Ty->withoutArrays().isOpaque(),
         "an address must point to data");
  return keep(Pointer{.Ty = Content.Ty,
                      .Is = Step::Address,
                      .Where = Mode::Global,
                      .Index = IsAddress ? scalars(Def)[0] : B.undef(64)});
}

const Pointer &Importer::child(const Pointer &Parent, Value Index) {
  const Type &Ty = *Parent.Ty;
  const uint32_t Number = Index.isConstant() ? Index.asUInt() : ~0U;
  if (!expect(Ty.isStruct() ? Number < Ty.Members.size()
                            : Ty.isIndexable() && Parent.Is != Step::Texel,
              "there is no such member or element"))
    return Parent;
  if (Ty.isStruct() && Parent.Root == Step::BuiltInBlock)
    return builtInMember(Parent, Number);

  Pointer Child = Parent;
  Child.Ty = &Ty.child(Number);
  if (Parent.Is == Step::Slots && Number < Ty.numChildren()) {
    Child.Number += Ty.scalarsBefore(Number);
    return keep(Child);
  }
  Child.Parent = &Parent;
  if (Ty.isStruct()) {
    const Decorations &Decor = Ty.Members[Number].Decor;
    Child.Is = Step::Member;
    Child.Number = Number;
    Child.Access |= Decor.Access;
    Child.Flags |= Decor.Relaxed ? flag::Relaxed : 0;
  } else {
    Child.Is = Step::Element;
    Child.Index = Index;
  }
  return keep(Child);
}

const Pointer &Importer::asNonUniform(Pointer P) {
  P.Flags |= flag::NonUniform;
  return keep(P);
}

/// The address that lies `Index` strides after another.
const Pointer &Importer::elementAt(const Pointer &Base, Value Index,
                                   uint32_t Stride) {
  Value Bytes =
      alu(Op::IMul, B.convert(Op::I2I, 64, Index), B.constant(64, Stride));
  return keep(Pointer{.Ty = Base.Ty,
                      .Is = Step::Address,
                      .Where = Mode::Global,
                      .Access = Base.Access,
                      .Index = alu(Op::IAdd, addressOf(Base), Bytes)});
}

/// A deref takes 32 bits, which would not reach all that an address can, and
/// might bring an index that robust access rejects back within bounds.
const Pointer &Importer::wideChild(const Pointer &Parent, Value Index) {
  const bool Fits =
      Index.isConstant() && Index.asInt() == int32_t(Index.asInt());
  if (!Fits && Parent.Where == Mode::Global && Parent.Ty->isArray())
    return elementAt(child(Parent, B.int32(0)), Index, Parent.Ty->Stride);
  // Our own code computes offsets into buffers in 32 bits in any case.
  const bool IsChecked = !Options.Flatten && (Parent.Where == Mode::Ssbo ||
                                              Parent.Where == Mode::Ubo);
  return child(Parent, IsChecked || Index.isConstant()
                           ? saturatedInt32(Index)
                           : B.convert(Op::I2I, 32, Index));
}

/// Applies the first index of OpPtrAccessChain.
const Pointer &Importer::displace(const Pointer &Base) {
  Value Count = vector(word(4), Numeric::Integer)[0];
  if (Count.isConstant() && Count.asUInt() == 0)
    return Base;
  if (Base.Where == Mode::Global) {
    std::optional<uint32_t> Stride =
        M.decoration(Defs[In[3]].TypeId, spv::Decoration::ArrayStride);
    expect(Stride.has_value(), "the type of its base needs an ArrayStride");
    return elementAt(Base, Count, Stride.value_or(0));
  }
  if (!expect(Base.Is == Step::Element,
              "its base must point to an element of an array"))
    return Base;
  return child(*Base.Parent,
               alu(Op::IAdd, Base.Index, B.convert(Op::I2I, 32, Count)));
}

void Importer::translateAccessChain(bool Displaced) {
  const Pointer *Path = &pointer(word(3));
  uint8_t Flags = M.facts(In[2]).Flags;
  if (Displaced)
    Path = &displace(*Path);
  for (Id Index : In.from(4 + Displaced)) {
    Flags |= M.facts(Index).Flags;
    const Type *Ty = Defs[Index].Ty;
    Path = Ty && Ty->BitSize == 64
               ? &wideChild(*Path, vector(Index, Numeric::Integer, 1, 64)[0])
               : &child(*Path, int32(Index, Op::I2I));
  }
  if (Flags & flag::NonUniform)
    Path = &asNonUniform(*Path);
  Definition &Def = defineResult(Kind::Pointer);
  Def.Path = Path;
  expect(Defs[In[1]].Is == Kind::PointerType, "the result must be a pointer");
}

static uint32_t strideOf(const Type &Ty) {
  return Ty.Stride || Ty.Kind != TypeKind::Vector ? Ty.Stride : Ty.BitSize / 8;
}

/// `Alignment` is that of the address that `P` points to, if it is known.
Value Importer::deref(const Pointer &P, uint32_t Alignment, bool NonUniform) {
  NonUniform |= P.Flags & flag::NonUniform;
  switch (P.Is) {
  case Step::Variable:
    return B.derefVar(*P.Var);
  case Step::Parameter:
    return B.derefParam(P.Number);
  case Step::Address:
    return B.derefCast(P.Index.current(), *P.Ty,
                       Alignment ? Alignment & -Alignment : 1);
  case Step::Member:
    if (Alignment)
      Alignment |= P.Parent->Ty->Members[P.Number].Decor.Offset;
    return B.derefStruct(deref(*P.Parent, Alignment, NonUniform), P.Number);
  case Step::Element: {
    Value Index = P.Index.current();
    if (Alignment)
      Alignment |=
          strideOf(*P.Parent->Ty) * (Index.isConstant() ? Index.asUInt() : 1);
    const bool PicksDescriptor =
        P.Where == Mode::Resource ||
        (P.Parent->Is == Step::Variable && P.Var->isDescriptor());
    return B.derefArray(deref(*P.Parent, Alignment, NonUniform), Index,
                        NonUniform && PicksDescriptor);
  }
  default:
    fail("that kind of pointer is not supported here");
    return B.derefCast(B.undef(64), *P.Ty, 1);
  }
}

Value Importer::addressOf(const Pointer &P) {
  if (!P.Parent)
    return P.Index.current();
  const Type &Outer = *P.Parent->Ty;
  const uint8_t Flags = std::exchange(B.Flags, 0);
  Value Bytes = P.Is == Step::Member
                    ? B.constant(64, Outer.Members[P.Number].Decor.Offset)
                    : alu(Op::IMul, B.convert(Op::I2I, 64, P.Index),
                          B.constant(64, strideOf(Outer)));
  Value Address = alu(Op::IAdd, addressOf(*P.Parent), Bytes);
  B.Flags = Flags;
  return Address;
}
