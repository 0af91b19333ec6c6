// The target-independent pipelines.

#include "nir/Transforms/Pipelines.h"
#include "nir/IR/TargetInfo.h"

#include "nir/Transforms/ControlFlow.h"
#include "nir/Transforms/Float.h"
#include "nir/Transforms/Interface.h"
#include "nir/Transforms/Loops.h"
#include "nir/Transforms/Memory.h"
#include "nir/Transforms/Scalar.h"

using namespace nir;

/// Arrays with dynamic indices wait: unrolling may yet make those constant.
static bool promoteFixedVariables(ShaderEditor Editor, PassRunner &Runner) {
  return Runner.run(VariablePromotion, Editor, PassParameter{"selects", 0});
}

/// Leaves the code simplified, if it was so or `Simplify` is set.
static void flattenControlFlow(ShaderEditor Editor, PassRunner &Runner,
                               bool Simplify = false) {
  const Function &Main = Editor.shader().entryPoint();
  const auto NumReturns = Main.count(Op::Return);
  Simplify |= Runner.run(ControlFlowSimplification, Editor);
  // The stores to outputs before a return that is gone are no longer last.
  if (Main.count(Op::Return) < NumReturns &&
      Runner.run(OutputShadowing, Editor))
    promoteFixedVariables(Editor, Runner);
  Simplify |= Runner.run(IfConversion, Editor);
  if (Simplify)
    Runner.run(Simplification, Editor);
}

static bool unrollAndFlatten(ShaderEditor Editor, PassRunner &Runner) {
  // Only a driver knows what a long unrolled loop will cost it.
  PassParameter Hints{"hints", Runner.setting<TargetInfo>().IsMachineCode};
  if (!Runner.run(LoopUnrolling, Editor, Hints))
    return false;
  promoteFixedVariables(Editor, Runner);
  flattenControlFlow(Editor, Runner, /*Simplify=*/true);
  return true;
}

void nir::optimizeBeforeLinking(ShaderEditor Editor, PassRunner &Runner,
                                bool FoldedAlready) {
  FoldedAlready &= !Runner.run(Inlining, Editor);
  Runner.run(OutputShadowing, Editor);
  Runner.run(AggregateSplitting, Editor);
  promoteFixedVariables(Editor, Runner);
  Runner.run(InvariancePropagation, Editor);
  if (!FoldedAlready)
    Runner.run(Simplification, Editor);
  else if (Editor.shader().entryPoint().hasAny(Op::If, Op::Loop))
    Runner.run(DeadCodeElimination, Editor); // Or it counts towards their cost.
  if (Runner.run(ConditionFolding, Editor))
    Runner.run(Simplification, Editor);
  flattenControlFlow(Editor, Runner);
  // The bounds of a loop may have been in an array that unrolling freed.
  if (unrollAndFlatten(Editor, Runner))
    unrollAndFlatten(Editor, Runner);
  if (Runner.run(VariablePromotion, Editor))
    Runner.run(Simplification, Editor);
  Runner.run(DeadCodeElimination, Editor);
  Runner.run(DeadVariableElimination, Editor);
}

void nir::optimizeAfterLinking(ShaderEditor Editor, PassRunner &Runner) {
  flattenControlFlow(Editor, Runner);
  unrollAndFlatten(Editor, Runner);
  Runner.run(DeadCodeElimination, Editor);
}

void nir::placeCode(ShaderEditor Editor, PassRunner &Runner) {
  Runner.run(LoopRotation, Editor);
  Runner.run(InvariantHoisting, Editor);
  Runner.run(StrengthReduction, Editor);
  Runner.run(Sinking, Editor);
}

void nir::cleanUp(ShaderEditor Editor, PassRunner &Runner) {
  Runner.run(Simplification, Editor);
  Runner.run(DeadCodeElimination, Editor);
}
