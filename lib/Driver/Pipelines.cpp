#include "nir/Driver/Pipelines.h"

#include "nir/Linking/Linker.h"
#include "nir/Transforms/Cost.h"
#include "nir/Transforms/Interface.h"
#include "nir/Transforms/Pipelines.h"
#include "nir/Transforms/Scalar.h"
#include "nir/Transforms/Uniforms.h"

using namespace nir;

static void optimizeStages(PipelineEditor &Editor, PassRunner &Runner,
                           bool FoldedAlready) {
  Editor.forEachChild([&](ShaderEditor &Stage) {
    optimizeBeforeLinking(Stage, Runner, FoldedAlready);
  });
}

/// Does what drivers tend not to, and our own back end does by itself.
static void prepareForExport(ShaderEditor Editor, PassRunner &Runner) {
  Runner.run(Reassociation, Editor);
  cleanUp(Editor, Runner);
  Runner.run(Sinking, Editor);
  Runner.run(PressureFlattening, Editor);
}

static void runDefaultPipeline(PipelineEditor &Editor, PassContext &Context) {
  // Only the driver knows what a long unrolled loop will cost it.
  static constexpr UnrollOptions ForDriver{.FollowsHints = false};
  PassRunner &Runner = Context.runner();
  const auto &Earlier = Runner.setting<UnrollOptions>();
  Runner.provide(ForDriver);
  optimizeStages(Editor, Runner, /*FoldedAlready=*/false);
  Runner.run(StageLinking, Editor);
  Editor.forEachChild(
      [&](ShaderEditor &Stage) { prepareForExport(Stage, Runner); });
  Runner.provide(Earlier);
}

constinit const PipelinePass nir::DefaultPipeline{
    {"default", "Optimise each stage, then link the stages", "",
     /*Required=*/true},
    runDefaultPipeline};

constinit const PipelinePass nir::DefaultSpecialization{
    {"specialize", "Give each specialization constant its default"},
    [](PipelineEditor &Editor) { Editor.specialize({}, true); }};

void nir::prepareForCodeGeneration(PipelineEditor Editor, PassRunner &Runner) {
  // It holds for the back end too, which goes on with this runner.
  static constexpr SpeculationOptions ForMachine{.ArithmeticIsTotal = true};
  Runner.provide(ForMachine);
  optimizeStages(Editor, Runner, /*FoldedAlready=*/true);
  if (Editor.pipeline().find(Stage::Compute))
    return;
  Runner.run(IndirectInputLowering, Editor);
  Runner.run(StageLinking, Editor);
}
