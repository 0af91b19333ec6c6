// Summarises all that a construct or a function may change.

#include "Program.h"

#include "nir/IR/Deref.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace nir::exec {

static void addWriteEffect(Value Deref, Effects &To) {
  const Inst &Root = rootOf(Deref);
  if (Root.is(Op::DerefVar))
    To.Variables.insert(&Root.variable());
  else if (Root.is(Op::DerefParam) && !Root.type().withoutArrays().isOpaque() &&
           Root.mode() != Mode::Ssbo && Root.mode() != Mode::Global)
    To.References.insert(&Root);
  else
    To.AnyBuffer = true;
}

static void addEffects(const Inst &I, Effects &To) {
  if (!I.has(op::Writes) || I.is(Op::Call))
    return;
  if (I.numOperands() && I.operand(0)->isDeref())
    addWriteEffect(I.operand(0), To);
  if (I.has(op::InBuffer))
    To.Variables.insert(&I.variable());
  To.GroupMemory |= I.has(op::InShared);
  To.Scratch |= I.has(op::InScratch);
  To.AnyBuffer |= I.has(op::AtAddress);
  bool Terminates = I.is(Op::Terminate) || I.is(Op::TerminateIf);
  To.Terminates |= Terminates;
  To.Discards |= Terminates || I.is(Op::DemoteIf);
  To.Emits |= I.is(Op::EmitVertex) || I.is(Op::EndPrimitive);
}

const Effects &Program::summarize(const void *Key, InstRange Code,
                                  const Construct *Region) {
  auto [Entry, IsNew] = Summaries.try_emplace(Key);
  Effects &Result = Entry->second;
  if (!IsNew)
    return Result;

  llvm::SmallPtrSet<const Construct *, 8> Targets;
  llvm::SetVector<const Function *> Callees;
  for (const Inst &I : Code) {
    addEffects(I, Result);
    Result.Returns |= I.is(Op::Return);
    if (I.is(Op::Break) || I.is(Op::Continue))
      Targets.insert(&I.construct());
    if (!I.is(Op::Call))
      continue;
    Callees.insert(&I.callee());
    for (Value Argument : I.operands())
      if (Argument->isDeref() &&
          (!isReadOnly(Argument->mode()) ||
           Argument->type().withoutArrays().Image.Storage))
        addWriteEffect(Argument, Result);
  }
  for (size_t Next = 0; Next < Callees.size(); ++Next)
    for (const Inst &I : Callees[Next]->instructions()) {
      size_t NumReferences = Result.References.size();
      addEffects(I, Result);
      // The arguments of the outermost call stand for a callee's references.
      if (Result.References.size() > NumReferences)
        Result.References.pop_back();
      if (I.is(Op::Call))
        Callees.insert(&I.callee());
      for (Value Argument : I.operands())
        if (I.is(Op::Call) && Argument->isDeref() &&
            !isReadOnly(Argument->mode()))
          if (const Variable *Var = variableOf(Argument))
            Result.Variables.insert(Var);
    }
  for (const Construct *C = Region ? Region->parent() : nullptr; C;
       C = C->parent())
    if (Targets.count(C))
      Result.JumpsTo = C;
  return Result;
}

} // namespace nir::exec
