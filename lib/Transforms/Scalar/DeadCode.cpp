// Everything is dead until a side effect is found to depend on it. So a cycle
// of phis that feeds only itself goes, and so does an if or a loop without
// effect.

#include "Dependences.h"

#include "nir/Analysis/Aliasing.h"
#include "nir/IR/ControlFlowEditor.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Scalar.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace nir;

static bool isNeededInItself(const Inst &I) {
  if (!I.isTerminator())
    return I.hasSideEffects() || mayAwaitStore(I);
  // Without a loop that has no way out, what follows it would be reached.
  return I.is(Op::Return) || I.is(Op::Terminate) ||
         (I.is(Op::Loop) && I.construct().after().predecessors().empty());
}

/// Without constructs, the counts of uses are exact, and one sweep does it.
static void sweepSingleBlock(FunctionEditor &Editor) {
  forEachInstReverse(Editor.function(), [&](const Inst &I) {
    if (!I.hasUses() && !I.hasSideEffects())
      Editor.erase(I);
  });
}

static void markAndSweep(FunctionEditor &Editor) {
  DependenceMarker Live(Editor.function());
  Live.propagate([](const Inst &I) { return isNeededInItself(I); },
                 [](const Inst &) {});

  for (const Inst *I : Live.perhapsUnmarked()) {
    if (Live.isMarked(*I) || I->isErased())
      continue;
    if (!I->isTerminator()) {
      Editor.erase(*I);
    } else if (const Construct *Dead = I->block().opens()) {
      for (const Inst &Phi : Dead->after().phis())
        Editor.erase(Phi);
      ControlFlowEditor(Editor).eraseConstruct(*Dead);
    }
  }
}

using VariableSet = llvm::SmallPtrSet<const Variable *, 32>;

static void addNamedVariables(const Function &F, VariableSet &Named) {
  for (const Inst &I : F.instructions())
    if (infoOf(I.op()).Attributes & op::HasVariable)
      Named.insert(&I.variable());
}

static void eliminateDeadCode(FunctionEditor &Editor) {
  const Function &F = Editor.function();
  if (F.entry().opens())
    markAndSweep(Editor);
  else
    sweepSingleBlock(Editor);

  if (F.locals().empty())
    return;
  VariableSet Named;
  addNamedVariables(F, Named);
  Editor.eraseLocalsIf([&](const Variable &Var) { return !Named.count(&Var); });
}

static void eliminateDeadVariables(ShaderEditor &Editor) {
  auto IsInternal = [](const Variable *Var) {
    return Var->VarMode == Mode::Private || Var->VarMode == Mode::Constant ||
           Var->VarMode == Mode::Shared;
  };
  if (llvm::none_of(Editor.shader().variables(), IsInternal))
    return;
  VariableSet Named;
  for (const Function *F : Editor.shader().functions())
    addNamedVariables(*F, Named);
  Editor.eraseVariablesIf([&](const Variable &Var) {
    return IsInternal(&Var) && !Named.count(&Var);
  });
}

constinit const FunctionPass nir::DeadCodeElimination{
    {"dce", "Remove what no side effect depends on"}, eliminateDeadCode};

constinit const ShaderPass nir::DeadVariableElimination{
    {"dead-variables", "Remove unused private, constant and shared variables"},
    eliminateDeadVariables};
