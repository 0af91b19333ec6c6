// Access chains, and the derefs and addresses that they stand for.

#include "../Translation.h"

using namespace nir;
using namespace nir::spirv;

const Pointer &spirv::child(Translation &T, const Pointer &Parent,
                            Value Index) {
  const Type &Ty = *Parent.Ty;
  const uint32_t Number = Index.isConstant() ? Index.asUInt() : ~0U;
  if (!T.expect(Ty.isStruct() ? Number < Ty.Members.size()
                              : Ty.isIndexable() && Parent.Is != Step::Texel,
                "there is no such member or element"))
    return Parent;
  if (Ty.isStruct() && Parent.Root == Step::BuiltInBlock)
    return T.Variables.builtInMember(Parent, Number);

  Pointer Child = Parent;
  Child.Ty = &Ty.child(Number);
  if (Parent.Is == Step::Slots && Number < Ty.numChildren()) {
    Child.Number += Ty.scalarsBefore(Number);
    return T.keep(Child);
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
  return T.keep(Child);
}

const Pointer &spirv::asNonUniform(Translation &T, Pointer P) {
  P.Flags |= flag::NonUniform;
  return T.keep(P);
}

/// The address that lies `Index` strides after another.
static const Pointer &elementAt(Translation &T, const Pointer &Base,
                                Value Index, uint32_t Stride) {
  Value Bytes = T.alu(Op::IMul, T.B.convert(Op::I2I, 64, Index),
                      T.B.constant(64, Stride));
  return T.keep(Pointer{.Ty = Base.Ty,
                        .Is = Step::Address,
                        .Where = Mode::Global,
                        .Access = Base.Access,
                        .Index = T.alu(Op::IAdd, addressOf(T, Base), Bytes)});
}

/// A deref takes 32 bits, which would not reach all that an address can, and
/// might bring an index that robust access rejects back within bounds.
static const Pointer &wideChild(Translation &T, const Pointer &Parent,
                                Value Index) {
  const bool Fits =
      Index.isConstant() && Index.asInt() == int32_t(Index.asInt());
  if (!Fits && Parent.Where == Mode::Global && Parent.Ty->isArray())
    return elementAt(T, child(T, Parent, T.B.int32(0)), Index,
                     Parent.Ty->Stride);
  // Our own code computes offsets into buffers in 32 bits in any case.
  const bool IsChecked = !T.Options.Flatten && (Parent.Where == Mode::Ssbo ||
                                                Parent.Where == Mode::Ubo);
  return child(T, Parent,
               IsChecked || Index.isConstant()
                   ? T.saturatedInt32(Index)
                   : T.B.convert(Op::I2I, 32, Index));
}

/// Applies the first index of OpPtrAccessChain.
static const Pointer &displace(Translation &T, const Pointer &Base) {
  Value Count = T.vector(T.word(4), Numeric::Integer)[0];
  if (Count.isConstant() && Count.asUInt() == 0)
    return Base;
  if (Base.Where == Mode::Global) {
    std::optional<uint32_t> Stride =
        T.M.decoration(T.Defs[T.In[3]].TypeId, spv::Decoration::ArrayStride);
    T.expect(Stride.has_value(), "the type of its base needs an ArrayStride");
    return elementAt(T, Base, Count, Stride.value_or(0));
  }
  if (!T.expect(Base.Is == Step::Element,
                "its base must point to an element of an array"))
    return Base;
  return child(T, *Base.Parent,
               T.alu(Op::IAdd, Base.Index, T.B.convert(Op::I2I, 32, Count)));
}

void spirv::translateAccessChain(Translation &T, bool Displaced) {
  const Pointer *Path = &T.pointer(T.word(3));
  uint8_t Flags = T.M.facts(T.In[2]).Flags;
  if (Displaced)
    Path = &displace(T, *Path);
  for (Id Index : T.In.from(4 + Displaced)) {
    Flags |= T.M.facts(Index).Flags;
    const Type *Ty = T.Defs[Index].Ty;
    Path =
        Ty && Ty->BitSize == 64
            ? &wideChild(T, *Path, T.vector(Index, Numeric::Integer, 1, 64)[0])
            : &child(T, *Path, T.int32(Index, Op::I2I));
  }
  if (Flags & flag::NonUniform)
    Path = &asNonUniform(T, *Path);
  Definition &Def = T.defineResult(IdKind::Pointer);
  Def.Path = Path;
  T.expect(T.Defs[T.In[1]].Is == IdKind::PointerType,
           "the result must be a pointer");
}

static uint32_t strideOf(const Type &Ty) {
  return Ty.Stride || Ty.Kind != TypeKind::Vector ? Ty.Stride : Ty.BitSize / 8;
}

/// `Alignment` is that of the address that `P` points to, if it is known.
Value spirv::deref(Translation &T, const Pointer &P, uint32_t Alignment,
                   bool NonUniform) {
  NonUniform |= P.Flags & flag::NonUniform;
  switch (P.Is) {
  case Step::Variable:
    return T.B.derefVar(*P.Var);
  case Step::Parameter:
    return T.B.derefParam(P.Number);
  case Step::Address:
    return T.B.derefCast(P.Index.current(), *P.Ty,
                         Alignment ? Alignment & -Alignment : 1);
  case Step::Member:
    if (Alignment)
      Alignment |= P.Parent->Ty->Members[P.Number].Decor.Offset;
    return T.B.derefStruct(deref(T, *P.Parent, Alignment, NonUniform),
                           P.Number);
  case Step::Element: {
    Value Index = P.Index.current();
    if (Alignment)
      Alignment |=
          strideOf(*P.Parent->Ty) * (Index.isConstant() ? Index.asUInt() : 1);
    const bool PicksDescriptor =
        P.Where == Mode::Resource ||
        (P.Parent->Is == Step::Variable && P.Var->isDescriptor());
    return T.B.derefArray(deref(T, *P.Parent, Alignment, NonUniform), Index,
                          NonUniform && PicksDescriptor);
  }
  default:
    T.fail("that kind of pointer is not supported here");
    return T.B.derefCast(T.B.undef(64), *P.Ty, 1);
  }
}

Value spirv::addressOf(Translation &T, const Pointer &P) {
  if (!P.Parent)
    return P.Index.current();
  const Type &Outer = *P.Parent->Ty;
  const uint8_t Flags = std::exchange(T.B.Flags, 0);
  Value Bytes = P.Is == Step::Member
                    ? T.B.constant(64, Outer.Members[P.Number].Decor.Offset)
                    : T.alu(Op::IMul, T.B.convert(Op::I2I, 64, P.Index),
                            T.B.constant(64, strideOf(Outer)));
  Value Address = T.alu(Op::IAdd, addressOf(T, *P.Parent), Bytes);
  T.B.Flags = Flags;
  return Address;
}
