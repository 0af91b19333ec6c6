// Finds the uses of each variable. Those of a reference parameter pass to the
// arguments of each call, until no more is learnt.

#include "VariableUsage.h"

#include "nir/IR/Deref.h"

namespace nir::exec {

VariableUsage::VariableUsage(const Shader &S) : Uses(S.numVariableIds()) {
  llvm::DenseMap<std::pair<const Function *, uint32_t>, uint8_t> ParameterUses;
  bool Learnt = false;
  auto Mark = [&](const Function &F, Value Deref, uint8_t Use) {
    const Inst &Root = rootOf(Deref);
    if (Root.is(Op::DerefVar))
      Uses[Root.variable().Id] |= Use;
    if (Root.is(Op::DerefParam)) {
      uint8_t &Known = ParameterUses[{&F, Root.get(attr::Index)}];
      Learnt |= (Use & ~Known) != 0;
      Known |= Use;
    }
  };

  std::vector<std::pair<const Function *, const Inst *>> Calls;
  for (const Function *F : S.functions())
    for (const Inst &I : F->instructions()) {
      uint32_t Attributes = infoOf(I.op()).Attributes;
      if (Attributes & op::HasVariable)
        Uses[I.variable().Id] |= Named;
      if (I.is(Op::DerefCast) && !llvm::is_contained(Pointees, &I.type()))
        Pointees.push_back(&I.type());
      if ((Attributes & op::HasShadowAndClamp) &&
          I.operand(0)->type().Element->Kind != TypeKind::Float)
        Mark(*F, I.operand(1), SamplesIntegers);
      if (I.is(Op::Call))
        Calls.emplace_back(F, &I);
      else if (I.has(op::Writes) && I.numOperands() && I.operand(0)->isDeref())
        Mark(*F, I.operand(0), Written | (I.numComponents() ? Atomic : 0));
      else if (I.is(Op::DerefArrayLength))
        Mark(*F, I.operand(0), Measured);
      else if (I.is(Op::Txf))
        Mark(*F, I.operand(0), Fetched);
      else if ((Attributes & op::HasShadowAndClamp) && I.get(attr::Shadow))
        for (Value Deref : I.operands().take_front(2))
          Mark(*F, Deref, DepthCompared);
    }

  do {
    Learnt = false;
    for (auto [Caller, Call] : Calls)
      for (uint32_t Index = 0; Index < Call->numOperands(); ++Index)
        if (Call->operand(Index)->isDeref())
          Mark(*Caller, Call->operand(Index),
               ParameterUses.lookup({&Call->callee(), Index}));
  } while (Learnt);
}

} // namespace nir::exec
