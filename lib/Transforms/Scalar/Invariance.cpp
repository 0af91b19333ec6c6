// An Invariant output must come out the same in every shader that computes it
// the same way. Inexact rewrites depend on what else the shader does, so all
// that leads to such an output is marked exact.

#include "Dependences.h"

#include "nir/IR/Deref.h"
#include "nir/Transforms/Scalar.h"

using namespace nir;

static bool hasInvariantMember(const Type &Ty) {
  return llvm::any_of(Ty.withoutArrays().Members, [](const Member &M) {
    return M.Decor.Invariant || hasInvariantMember(*M.Ty);
  });
}

static bool isInvariantOutput(const Variable *Var) {
  return Var->VarMode == Mode::Output &&
         (Var->Decor.Invariant || hasInvariantMember(*Var->Ty));
}

bool nir::hasInvariantOutput(const Shader &S) {
  return llvm::any_of(S.variables(), isInvariantOutput);
}

static void makeExact(FunctionEditor &Editor, const Inst &I) {
  const op::Info &Info = infoOf(I.op());
  if (I.isALU() && llvm::any_of(StringRef(Info.Signature), op::isFloat))
    Editor.setFlags(I, I.flags() | flag::Exact);
}

/// The variable behind an operand, or null for all memory that may alias.
static const Variable *unaliasedVariable(const Inst &I, unsigned Operand) {
  if (Operand >= I.numOperands() || !I.operand(Operand)->isDeref())
    return nullptr;
  const Variable *Var = variableOf(I.operand(Operand));
  bool MayAlias = !Var || Var->isDescriptor() || Var->VarMode == Mode::Shared;
  return MayAlias ? nullptr : Var;
}

static void markInvariantSlice(FunctionEditor Editor) {
  const Function &F = Editor.function();
  DependenceMarker Marker(F);
  llvm::DenseMap<const Variable *, SmallVector<const Inst *, 2>> Writers;
  for (const Inst &I : F.instructions()) {
    if (!I.has(op::Writes))
      continue;
    const Variable *Var = unaliasedVariable(I, 0);
    if (Var && isInvariantOutput(Var))
      Marker.mark(I);
    else
      Writers[Var].push_back(&I);
  }

  // An early return decides which stores happen.
  auto IsReturn = [](const Inst &I) { return I.is(Op::Return); };
  Marker.propagate(IsReturn, [&](const Inst &I) {
    makeExact(Editor, I);
    if (!I.has(op::Reads) || I.isPure())
      return;
    auto &Sources = Writers[unaliasedVariable(I, I.is(Op::CopyDeref))];
    while (!Sources.empty())
      Marker.mark(*Sources.pop_back_val());
  });
}

static void propagateInvariance(ShaderEditor &Editor) {
  const Shader &S = Editor.shader();
  if (!hasInvariantOutput(S))
    return;
  if (!S.entryPoint().count(Op::Call))
    return markInvariantSlice(Editor.entryPoint());
  // Values are not followed through calls.
  Editor.forEachChild([](FunctionEditor &Child) {
    for (const Inst &I : Child.function().instructions())
      makeExact(Child, I);
  });
}

constinit const ShaderPass nir::InvariancePropagation{
    {"propagate-invariance",
     "Mark the arithmetic behind Invariant outputs as exact", "",
     /*Required=*/true},
    propagateInvariance};
