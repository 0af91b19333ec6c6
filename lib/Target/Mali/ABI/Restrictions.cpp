#include "Restrictions.h"

#include "nir/IR/Limits.h"

namespace nir::mali {

static Error checkStages(const Pipeline &P) {
  for (const Shader *S : P.shaders()) {
    if (traitsOf(S->stage()).ReadsPrimitives)
      return makeError(
          S->label() + ": Mali has no " +
          (S->stage() == Stage::Geometry ? "geometry" : "tessellation") +
          " hardware, and PanVK does not emulate it");
    if (S->info().TransformFeedback)
      return makeError(S->label() +
                       ": Mali has no transform feedback hardware, "
                       "and PanVK does not emulate it");
  }
  return Error::success();
}

Error checkLoopNesting(const Function &F) {
  if (F.count(Op::Loop) <= limits::LoopNesting)
    return Error::success();
  IdMap<uint32_t> Depths(F.numConstructIds());
  for (const Block &B : F.blocks()) {
    const Construct *Opened = B.opens();
    if (!Opened)
      continue;
    uint32_t Depth = (B.parent() ? Depths[*B.parent()] : 0) + Opened->isLoop();
    if (Depth > limits::LoopNesting)
      return makeError(F.label() + ": loops are nested more than " +
                       Twine(limits::LoopNesting) + " deep");
    Depths[*Opened] = Depth;
  }
  return Error::success();
}

/// The member of the state, if any, that needs code of another kind. Formats
/// and blending need none: descriptors and blend shaders take care of them.
static const char *findUnsupportedState(const Pipeline &P,
                                        const PipelineState &State) {
  if (State.RobustBufferAccess2 == true)
    return "robustBufferAccess2";
  if (State.RobustBufferAccess == true)
    return "robustBufferAccess";
  if (P.find(Stage::Compute))
    return nullptr;
  if (State.Samples > 1U)
    return "rasterizationSamples above 1";
  if (State.ViewMask > 0U)
    return "a viewMask other than 0";
  if (State.Topology == PrimitiveTopology::PatchList)
    return "a topology of patches";
  return nullptr;
}

Error checkRestrictions(const Pipeline &P, const PipelineState &State) {
  if (const char *Member = findUnsupportedState(P, State))
    return makeError(Twine("the state has ") + Member +
                     ", for which no machine code can be made");
  return checkStages(P);
}

} // namespace nir::mali
