#include "Reductions.h"

#include "nir/IR/ControlFlowEditor.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Scalar.h"

using namespace nir;

static std::string dropStages(PipelineEditor Editor, PlaceFilter &Places) {
  std::string Text;
  for (const Shader *S : Editor.pipeline().shaders())
    if (!Places.takeNext())
      Text += S->text();
  return Text;
}

/// Edits the chosen ones among the instructions that `Applies` to.
template <typename AppliesFn, typename EditFn>
static std::string editPlaces(PipelineEditor Editor, PlaceFilter &Places,
                              AppliesFn Applies, EditFn Edit) {
  Editor.forEachChild([&](ShaderEditor &Stage) {
    Stage.forEachChild([&](FunctionEditor &Body) {
      SmallVector<const Inst *> Chosen;
      for (const Inst &I : Body.function().instructions())
        if (Applies(I) && Places.takeNext())
          Chosen.push_back(&I);
      for (const Inst *I : Chosen)
        if (!I->isErased())
          Edit(Body, *I);
    });
  });
  return Editor.pipeline().text();
}

template <bool TakeThen>
static std::string takeBranches(PipelineEditor Editor, PlaceFilter &Places) {
  return editPlaces(
      Editor, Places, [](const Inst &I) { return I.is(Op::If); },
      [](FunctionEditor &Body, const Inst &If) {
        ControlFlowEditor(Body).foldIf(If.construct(), TakeThen);
      });
}

static std::string dropInstructions(PipelineEditor Editor,
                                    PlaceFilter &Places) {
  return editPlaces(
      Editor, Places,
      [](const Inst &I) {
        return !I.isTerminator() && !(I.isDeref() && I.hasUses());
      },
      [](FunctionEditor &Body, const Inst &I) {
        ValueVector Zeros;
        while (Zeros.size() != I.numComponents())
          Zeros.push_back(Body.constant(I.bitSize(), 0));
        Body.replace(I, Zeros);
      });
}

static std::string bypassArithmetic(PipelineEditor Editor,
                                    PlaceFilter &Places) {
  return editPlaces(
      Editor, Places,
      [](const Inst &I) {
        return I.isALU() && I.operand(0).bitSize() == I.bitSize();
      },
      [](FunctionEditor &Body, const Inst &I) {
        Body.replace(I, I.operand(0));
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
  static constexpr Reduction Reductions[] = {
      dropStages,          takeBranches<true>,
      takeBranches<false>, dropInstructions,
      bypassArithmetic,    runPass<DeadCodeElimination>,
      runPass<Inlining>,   runPass<DeadVariableElimination>};
  return Reductions;
}
