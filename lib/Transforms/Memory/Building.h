// What several passes over variables need to find and build derefs.

#ifndef NIR_LIB_TRANSFORMS_MEMORY_BUILDING_H
#define NIR_LIB_TRANSFORMS_MEMORY_BUILDING_H

#include "nir/IR/Builder.h"
#include "nir/IR/Deref.h"

namespace nir {

/// Null unless the value is a deref of workgroup memory.
inline const Variable *sharedVariableOf(Value V) {
  return V->isDeref() && V->mode() == Mode::Shared ? variableOf(V) : nullptr;
}

/// The step of `Deref` applied to another parent.
inline Value repeatStep(Builder &B, const Inst &Deref, Value Parent) {
  return Deref.is(Op::DerefStruct)
             ? B.derefStruct(Parent, Deref.get(attr::Index))
             : B.derefArray(Parent, Deref.operand(1),
                            Deref.hasFlag(flag::NonUniform));
}

/// Builds `for (I = Start; I < End; I += Step) Body(I)`.
inline void buildCountedLoop(Builder &B, Value Start, uint32_t End,
                             uint32_t Step, function_ref<void(Value)> Body) {
  const Construct &Loop = B.beginLoop();
  const Inst &Counter = B.editor().insertPhi(Loop.first(), 32);
  const Construct &Test = B.beginIf(B.alu(Op::UGe, Counter, B.int32(End)));
  B.jump(Op::Break, &Loop);
  B.beginElse(Test);
  B.end(Test);
  Body(Counter);
  Value Next = B.alu(Op::IAdd, Counter, B.int32(Step));
  B.editor().setOperand(Counter, 0, Start);
  B.editor().setOperand(Counter, 1, Next);
  B.end(Loop);
}

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_MEMORY_BUILDING_H
