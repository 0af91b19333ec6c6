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
  switch (I.op()) {
  case Op::StoreDeref:
  case Op::CopyDeref:
  case Op::DerefAtomic:
  case Op::DerefAtomicSwap:
  case Op::ImageStore:
  case Op::ImageAtomic:
  case Op::ImageAtomicSwap:
    return addWriteEffect(I.operand(0), To);
  case Op::StoreSsbo:
  case Op::SsboAtomic:
  case Op::SsboAtomicSwap:
    To.Variables.insert(&I.variable());
    return;
  case Op::StoreShared:
  case Op::SharedAtomic:
  case Op::SharedAtomicSwap:
    To.GroupMemory = true;
    return;
  case Op::StoreScratch:
    To.Scratch = true;
    return;
  case Op::StoreGlobal:
  case Op::GlobalAtomic:
  case Op::GlobalAtomicSwap:
    To.AnyBuffer = true;
    return;
  case Op::Terminate:
  case Op::TerminateIf:
    To.Terminates = true;
    [[fallthrough]];
  case Op::DemoteIf:
    To.Discards = true;
    return;
  case Op::EmitVertex:
  case Op::EndPrimitive:
    To.Emits = true;
    return;
  default:
    return;
  }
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
