// The target-independent pipelines.

#include "nir/Transforms/Pipelines.h"

#include "nir/Transforms/Scalar.h"

using namespace nir;

/// Returns whether it left work for `simplify`.
static bool flattenControlFlow(ShaderEditor Editor, PassRunner &Runner) {
  bool Changed = Runner.run(ControlFlowSimplification, Editor);
  return Runner.run(IfConversion, Editor) || Changed;
}

/// Expects simplified code.
static void optimizeControlFlow(ShaderEditor Editor, PassRunner &Runner) {
  bool Changed = flattenControlFlow(Editor, Runner);
  if (Runner.run(LoopUnrolling, Editor)) {
    Runner.run(Simplification, Editor);
    Changed = flattenControlFlow(Editor, Runner);
  }
  if (Changed)
    cleanUp(Editor, Runner);
}

void nir::optimizeBeforeLinking(ShaderEditor Editor, PassRunner &Runner) {
  Runner.run(Inlining, Editor);
  Runner.run(InvariancePropagation, Editor);
  cleanUp(Editor, Runner);
  optimizeControlFlow(Editor, Runner);
}

void nir::optimizeAfterLinking(ShaderEditor Editor, PassRunner &Runner) {
  optimizeControlFlow(Editor, Runner);
}

void nir::placeCode(ShaderEditor Editor, PassRunner &Runner) {
  if (Runner.run(LoopRotation, Editor))
    cleanUp(Editor, Runner);
  Runner.run(InvariantHoisting, Editor);
  Runner.run(Sinking, Editor);
}

void nir::cleanUp(ShaderEditor Editor, PassRunner &Runner) {
  Runner.run(Simplification, Editor);
  Runner.run(DeadCodeElimination, Editor);
}
