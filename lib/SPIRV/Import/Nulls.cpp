// Null and undefined values, of which a few words can ask for any number of
// scalars. A large one is not flattened, but stored by a loop.

#include "Importer.h"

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
void Importer::defineFilled(bool WithZeros) {
  const Definition &TypeDef = Defs[In[1]];
  if (TypeDef.Is > Kind::PointerType || !TypeDef.Ty ||
      (TypeDef.Traits & trait::NotData))
    return;
  if (isStoredByLoop(TypeDef))
    defineResult(Kind::Null);
  else
    defineScalars(filledScalars(dataType(In[1]), WithZeros));
}

ScalarList Importer::filledScalars(const Type &Ty, bool WithZeros) {
  ScalarList Scalars;
  forEachVectorIn(Ty, [&](unsigned BitSize, unsigned Count) {
    Scalars.append(Count,
                   WithZeros ? B.constant(BitSize, 0) : B.undef(BitSize));
  });
  return Scalars;
}

/// `TypeId` has the shape of what `To` points to.
void Importer::storeZeros(Value To, Id TypeId, MemoryAccess How) {
  const Type &Ty = To->type();
  if (!isStoredByLoop(Defs[TypeId]))
    return storeDeref(To, filledScalars(dataType(TypeId), true), How);
  const Instruction Declared = M.at(Defs[TypeId].Place);
  if (Ty.isStruct()) {
    for (uint32_t Index = 0; Index != Ty.numChildren() && spend(1); ++Index)
      storeZeros(B.derefStruct(To, Index), Declared[2 + Index],
                 How.toChild(Ty, Index));
    return;
  }
  const Value Length = int32(Declared[3]);
  const Construct &Loop = B.beginLoop();
  const Inst &Counter = B.editor().insertPhi(Loop.first(), 32);
  const Construct &Test = B.beginIf(alu(Op::UGe, Value(Counter), Length));
  B.jump(Op::Break, &Loop);
  B.beginElse(Test);
  B.end(Test);
  storeZeros(B.derefArray(To, Counter), Declared[2], How);
  const Value Next = alu(Op::IAdd, Value(Counter), B.int32(1));
  B.editor().setOperand(Counter, 0, B.int32(0));
  B.editor().setOperand(Counter, 1, Next);
  B.end(Loop);
}
