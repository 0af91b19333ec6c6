// The order in which a pipeline's stages are linked.
//
// Values are known from the first stage on, and what is needed from the last
// stage back. So one sweep downstream propagates values, and one upstream
// removes, moves and packs. A stage is cleaned up only if it changed.

#include "nir/Linking/Linker.h"
#include "ForwardMotion.h"
#include "Narrowing.h"
#include "Optimizations.h"
#include "Rewriter.h"
#include "nir/Linking/InputCounts.h"
#include "nir/Transforms/Cost.h"
#include "nir/Transforms/Interface.h"
#include "nir/Transforms/Pipelines.h"

using namespace nir;
using namespace nir::linking;

unsigned LinkCosts::of(const Inst &I) const {
  switch (I.op()) {
  case Op::LoadDeref:
    return I.operand(0)->mode() == Mode::Ubo ? BufferLoad : 0;
  case Op::FAdd:
  case Op::FSub:
    // It will be fused with a product that nothing else uses.
    return llvm::none_of(I.operands(), [](Value V) {
      return V->is(Op::FMul) && V.numUses() == 1;
    });
  default:
    return estimateCost(I);
  }
}

namespace {

/// The kinds of move that are tried. Each can be turned off to see its worth.
struct Moves {
  bool Constants = true;
  bool Uniforms = true;
  bool Duplicates = true;
  bool Backward = true;
  bool Forward = true;
  bool Narrow = true;

  static Moves askedFor(const PassContext &Context) {
    auto IsOn = [&](StringRef Name) { return Context.parameter(Name, 1) != 0; };
    return {IsOn("constants"), IsOn("uniforms"), IsOn("duplicates"),
            IsOn("backward"),  IsOn("forward"),  IsOn("narrow")};
  }
  static Moves none() { return {false, false, false, false, false, false}; }
};

class PipelineLinker {
public:
  PipelineLinker(PipelineEditor &Editor, PassContext &Context)
      : Editor(Editor), Context(Context), Shaders(Editor.pipeline().shaders()) {
  }

  void run();

private:
  enum class Sweep : uint8_t { Downstream, Upstream, Both };

  bool canLink(const Shader &Producer, const Shader &Consumer) const;
  Moves movesInto(size_t Consumer) const;
  void link(size_t Consumer, Sweep Direction);
  void shrinkAndPack(Boundary &Link, const Moves &Allowed);
  void remarkOnAttributes(ArrayRef<const Variable *> UnusedBefore) const;

  PipelineEditor &Editor;
  PassContext &Context;
  ArrayRef<const Shader *> Shaders;
};

} // namespace

bool PipelineLinker::canLink(const Shader &Producer,
                             const Shader &Consumer) const {
  auto Refuse = [&](const Twine &Reason) {
    Context.remark(Twine(nameOf(Producer.stage())) + " to " +
                   nameOf(Consumer.stage()) + ": not linked: " + Reason);
    return false;
  };
  if ((Producer.stage() == Stage::TessControl) !=
      (Consumer.stage() == Stage::TessEval))
    return Refuse("a tessellation stage is missing");
  for (auto [S, Direction] : {std::pair(&Producer, Mode::Output),
                              std::pair(&Consumer, Mode::Input)}) {
    if (S->entryPoint().count(Op::Call) || S->functions().size() > 1)
      return Refuse(S->label() + " has several functions");
    for (const Variable *Var : S->variables())
      if (isUserVariable(*Var, Direction) &&
          hasOpenLength(typePerVertex(*Var, S->stage())))
        return Refuse("the size of '" + Var->Name +
                      "' depends on a specialization constant");
  }
  return true;
}

/// The code behind an invariant output must not depend on what comes before it,
/// so a stage that leads to one is told nothing and gives up nothing.
Moves PipelineLinker::movesInto(size_t Consumer) const {
  for (const Shader *S : Shaders.drop_front(Consumer))
    for (const Variable *Var : S->variables())
      if (Var->VarMode == Mode::Output && S->stage() != Stage::Fragment &&
          Var->Decor.Invariant)
        return Moves::none();
  return Moves::askedFor(Context);
}

/// An input that is read per sample makes the shader run per sample, and the
/// application may count on that after the input has gone.
static void keepSampleShading(Boundary &Link) {
  if (llvm::none_of(Link.varyings(), [](const Varying *V) {
        return V->Kind.Sample == Sampling::Sample;
      }))
    return;
  ShaderInfo Info = Link.Consumer.shader().info();
  Info.SampleShading = true;
  Link.Consumer.Editor.setInfo(Info);
}

static void optimizeAgain(Side &Changed, PassRunner &Runner) {
  cleanUp(Changed.Editor, Runner);
  optimizeAfterLinking(Changed.Editor, Runner);
}

void PipelineLinker::shrinkAndPack(Boundary &Link, const Moves &Allowed) {
  Link.settleFates();
  if (Allowed.Duplicates)
    mergeDuplicates(Link);
  findConvergentVaryings(Link);
  if (Allowed.Backward && moveCodeBackward(Link) && Allowed.Duplicates)
    mergeDuplicates(Link);
  ForwardMotion Forward(Link);
  if (Allowed.Forward)
    Forward.plan();
  BitFieldPacking BitFields(Link);
  if (Allowed.Narrow) {
    BitFields.plan();
    narrowRelaxedVaryings(Link);
  }
  remarkOnVaryings(Link, Context);

  Layout Packed = packVaryings(Link);
  if (isAlreadyPacked(Link, Packed))
    return;
  Rewriter Rewrite(Link, Packed);
  Rewrite.send();
  BitFields.unpack();
  Forward.rebuild();
  Rewrite.replaceOldVariables();
}

void PipelineLinker::link(size_t Consumer, Sweep Direction) {
  PassRunner &Runner = Context.runner();
  if (Runner.halted() || !canLink(*Shaders[Consumer - 1], *Shaders[Consumer]))
    return;
  Boundary Link(Editor.edit(*Shaders[Consumer - 1]),
                Editor.edit(*Shaders[Consumer]), Runner.setting<LinkCosts>());
  if (Error Mismatch = Link.collect())
    return Context.fail(std::move(Mismatch));
  keepSampleShading(Link);

  Moves Allowed = movesInto(Consumer);
  if (Direction != Sweep::Upstream && Allowed.Constants &&
      propagateValues(Link, Allowed.Uniforms)) {
    // What folds now may have been the last reader of other inputs.
    optimizeAgain(Link.Consumer, Runner);
    Link.recollectReads();
  }

  uint64_t ProducerStamp = Link.Producer.function().changes().stamp();
  uint64_t ConsumerStamp = Link.Consumer.function().changes().stamp();
  Allowed.Backward &= Direction != Sweep::Downstream;
  shrinkAndPack(Link, Allowed);
  removeUnreadBuiltIns(Link);

  // The next boundary is to see which outputs became equal, or inputs dead.
  if (!Link.feedsFragments() &&
      Link.Consumer.function().changes().stamp() != ConsumerStamp)
    cleanUp(Link.Consumer.Editor, Runner);
  // Straight-line code has already gone with the stores that needed it.
  const Function &Producer = Link.Producer.function();
  if (Producer.changes().stamp() != ProducerStamp &&
      (Consumer > 1 || Producer.hasAny(Op::If, Op::Loop)))
    optimizeAgain(Link.Producer, Runner);
}

void PipelineLinker::remarkOnAttributes(
    ArrayRef<const Variable *> UnusedBefore) const {
  for (const Variable *Attribute : unusedInputs(*Shaders.front()))
    Context.remark(
        "vertex attribute " +
        (Attribute->Name.empty() ? "" : "'" + Attribute->Name + "' ") +
        "at location " + Twine(Attribute->Decor.Location) +
        (llvm::is_contained(UnusedBefore, Attribute) ? " is unused"
                                                     : " is no longer used"));
}

void PipelineLinker::run() {
  if (Shaders.size() < 2)
    return;
  bool ReportsAttributes =
      Context.wantsRemarks() && Shaders.front()->stage() == Stage::Vertex;
  SmallVector<const Variable *> UnusedBefore;
  if (ReportsAttributes)
    UnusedBefore = unusedInputs(*Shaders.front());

  size_t Last = Shaders.size() - 1;
  for (size_t Consumer = 1; Consumer != Last; ++Consumer)
    link(Consumer, Sweep::Downstream);
  link(Last, Sweep::Both);
  for (size_t Consumer = Last - 1; Consumer != 0; --Consumer)
    link(Consumer, Sweep::Upstream);

  if (ReportsAttributes && !Context.runner().halted())
    remarkOnAttributes(UnusedBefore);
}

static void linkStages(PipelineEditor &Editor, PassContext &Context) {
  PipelineLinker(Editor, Context).run();
}

static void optimizeVaryings(PipelineEditor &Editor, PassContext &Context) {
  if (Editor.pipeline().shaders().size() < 2)
    return;
  Editor.forEachChild([&](ShaderEditor &Child) {
    optimizeBeforeLinking(Child, Context.runner());
  });
  linkStages(Editor, Context);
}

constexpr const char *MoveParameters =
    "constants uniforms duplicates backward forward narrow";

constinit const PipelinePass nir::VaryingOptimization{
    {"opt-varyings", "Optimise the stages, then what passes between them",
     MoveParameters},
    optimizeVaryings};

constinit const PipelinePass nir::StageLinking{
    {"link-stages", "opt-varyings for stages that are already optimised",
     MoveParameters, true},
    linkStages};

ArrayRef<const PipelinePass *> nir::pipelinePasses() {
  static constexpr std::array Passes = {&VaryingOptimization, &StageLinking};
  return Passes;
}
