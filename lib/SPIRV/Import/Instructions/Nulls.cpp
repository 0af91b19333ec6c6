// Null and undefined values, of which a few words can ask for any number of
// scalars. A large one is not flattened, but stored by a loop.

#include "../Translation.h"

using namespace nir;
using namespace nir::spirv;

/// An array up to this size may yet be kept in registers, given that each of
/// its scalars is stored on its own.
constexpr uint32_t LargestFlattenedNull = 256;

static bool isStoredByLoop(const Definition &TypeDef) {
  return (TypeDef.Traits & trait::SymbolicLength) ||
         TypeDef.Ty->NumScalars > LargestFlattenedNull;
}

/// One of a type that is not data stays undefined, since it may be unused.
void spirv::defineFilled(Translation &T, bool WithZeros) {
  const Definition &TypeDef = T.Defs[T.In[1]];
  if (TypeDef.Is > IdKind::PointerType || !TypeDef.Ty ||
      (TypeDef.Traits & trait::NotData))
    return;
  if (isStoredByLoop(TypeDef))
    T.defineResult(IdKind::Null);
  else
    T.defineScalars(filledScalars(T, T.dataType(T.In[1]), WithZeros));
}

ScalarList spirv::filledScalars(Translation &T, const Type &Ty,
                                bool WithZeros) {
  ScalarList Scalars;
  forEachVectorIn(Ty, [&](unsigned BitSize, unsigned Count) {
    Scalars.append(Count,
                   WithZeros ? T.B.constant(BitSize, 0) : T.B.undef(BitSize));
  });
  return Scalars;
}

/// `TypeId` has the shape of what `To` points to.
void spirv::storeZeros(Translation &T, Value To, Id TypeId, MemoryAccess How) {
  const Type &Ty = To->type();
  if (!isStoredByLoop(T.Defs[TypeId]))
    return storeDeref(T, To, filledScalars(T, T.dataType(TypeId), true), How);
  const Instruction Declared = T.M.at(T.Defs[TypeId].Place);
  if (Ty.isStruct()) {
    for (uint32_t Index = 0; Index != Ty.numChildren() && T.spend(1); ++Index)
      storeZeros(T, T.B.derefStruct(To, Index), Declared[2 + Index],
                 How.toChild(Ty, Index));
    return;
  }
  const Value Length = T.int32(Declared[3]);
  const Construct &Loop = T.B.beginLoop();
  const Inst &Counter = T.B.editor().insertPhi(Loop.first(), 32);
  const Construct &Test = T.B.beginIf(T.alu(Op::UGe, Value(Counter), Length));
  T.B.jump(Op::Break, &Loop);
  T.B.beginElse(Test);
  T.B.end(Test);
  storeZeros(T, T.B.derefArray(To, Counter), Declared[2], How);
  const Value Next = T.alu(Op::IAdd, Value(Counter), T.B.int32(1));
  T.B.editor().setOperand(Counter, 0, T.B.int32(0));
  T.B.editor().setOperand(Counter, 1, Next);
  T.B.end(Loop);
}
