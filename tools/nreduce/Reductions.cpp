// Each reduction edits a fresh copy of the pipeline, and prints it.

#include "Reductions.h"

#include "nir/IR/ControlFlowEditor.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/ControlFlow.h"
#include "nir/Transforms/Memory.h"
#include "nir/Transforms/Scalar.h"

using namespace nir;

static std::string dropStages(PipelineEditor Editor, PlaceFilter &Places) {
  std::string Text;
  for (const Shader *S : Editor.pipeline().shaders())
    if (!Places.takeNext())
      Text += S->text();
  return Text;
}

/// Edits the chosen ones among the instructions that `Applies` to. With
/// `Sweeps`, what has no use afterwards goes too, which saves a trial for each
/// of those.
template <typename AppliesFn, typename EditFn>
static std::string editPlaces(PipelineEditor Editor, PlaceFilter &Places,
                              bool Sweeps, AppliesFn Applies, EditFn Edit) {
  Editor.forEachChild([&](ShaderEditor &Stage) {
    Stage.forEachChild([&](FunctionEditor &Body) {
      SmallVector<const Inst *> Chosen;
      for (const Inst &I : Body.function().instructions())
        if (Applies(I) && Places.takeNext())
          Chosen.push_back(&I);
      for (const Inst *I : Chosen)
        if (!I->isErased())
          Edit(Body, *I);
      if (Sweeps && !Chosen.empty())
        forEachInstReverse(Body.function(),
                           [&](const Inst &I) { Body.eraseIfDead(I); });
    });
  });
  return Editor.pipeline().text();
}

template <bool TakeThen>
static std::string takeBranches(PipelineEditor Editor, PlaceFilter &Places) {
  return editPlaces(
      Editor, Places, /*Sweeps=*/false,
      [](const Inst &I) { return I.is(Op::If); },
      [](FunctionEditor &Body, const Inst &If) {
        ControlFlowEditor(Body).foldIf(If.construct(), TakeThen);
      });
}

static void replaceByZeros(FunctionEditor &Body, const Inst &I) {
  ValueVector Zeros;
  while (Zeros.size() != I.numComponents())
    Zeros.push_back(Body.constant(I.bitSize(), 0));
  Body.replace(I, Zeros);
}

static std::string dropEffects(PipelineEditor Editor, PlaceFilter &Places) {
  return editPlaces(
      Editor, Places, /*Sweeps=*/true,
      [](const Inst &I) { return !I.isTerminator() && I.hasSideEffects(); },
      replaceByZeros);
}

template <bool Sweeps>
static std::string dropInstructions(PipelineEditor Editor,
                                    PlaceFilter &Places) {
  return editPlaces(
      Editor, Places, Sweeps,
      [](const Inst &I) {
        return !I.isTerminator() && !(I.isDeref() && I.hasUses());
      },
      replaceByZeros);
}

template <unsigned Kept>
static std::string bypassArithmetic(PipelineEditor Editor,
                                    PlaceFilter &Places) {
  return editPlaces(
      Editor, Places, /*Sweeps=*/true,
      [](const Inst &I) {
        return I.isALU() && Kept < I.numOperands() &&
               I.operand(Kept).bitSize() == I.bitSize();
      },
      [](FunctionEditor &Body, const Inst &I) {
        Body.replace(I, I.operand(Kept));
      });
}

/// The pass may be the very one that fails; then its step is of no use.
template <const auto &Shrinker>
static std::string runPass(PipelineEditor Editor, PlaceFilter &Places) {
  PassRunner Runner;
  if (Places.takeNext())
    Runner.run(Shrinker, Editor);
  return llvm::errorToBool(Runner.takeError()) ? "" : Editor.pipeline().text();
}

ArrayRef<Reduction> nir::allReductions() {
  static constexpr Reduction Reductions[] = {dropStages,
                                             runPass<Inlining>,
                                             runPass<VariablePromotion>,
                                             runPass<DeadCodeElimination>,
                                             runPass<DeadVariableElimination>,
                                             dropEffects,
                                             takeBranches<true>,
                                             takeBranches<false>,
                                             dropInstructions<true>,
                                             bypassArithmetic<0>,
                                             bypassArithmetic<1>,
                                             dropInstructions<false>};
  return Reductions;
}
