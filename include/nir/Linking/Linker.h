// Links the stages of a pipeline and shrinks the traffic between them.

#ifndef NIR_LINKING_LINKER_H
#define NIR_LINKING_LINKER_H

#include "nir/IR/Editor.h"

namespace nir {

/// What things cost in the stage that receives varyings, in multiply-adds. Hand
/// it to `PassRunner::provide`. The defaults are for SPIR-V that a driver will
/// compile for Valhall.
struct LinkCosts {
  /// To write, fetch and interpolate one 32-bit component.
  unsigned Component = 10;
  /// One load from a uniform buffer. Push constants are free.
  unsigned BufferLoad = 24;
  /// The most that a uniform expression may cost to be propagated. A load is
  /// within it by default, as most drivers keep uniforms in registers.
  unsigned UniformBudget = 34;
  /// Whether a pilot does uniform work and loads once per draw.
  bool UniformWorkIsFree = false;
  /// How many words of such results a stage can hold.
  unsigned UniformWords = 128;
  /// Whether the result goes to a back end that lays varyings out by bytes, and
  /// has 16-bit ones without a device feature.
  bool PacksBytes = false;

  /// For our own Valhall back end.
  static constexpr LinkCosts forValhallCode(bool HasPilot) {
    LinkCosts Costs;
    Costs.UniformWorkIsFree = HasPilot;
    Costs.PacksBytes = true;
    Costs.BufferLoad = 64;
    Costs.UniformBudget = Costs.Component;
    return Costs;
  }

  /// Of computing `I` in each invocation.
  unsigned of(const Inst &I) const;
};

/// `opt-varyings`: optimises each stage as far as linking needs, then links.
extern const PipelinePass VaryingOptimization;
/// `link-stages`: only links, for callers that have run
/// `optimizeBeforeLinking`.
extern const PipelinePass StageLinking;

ArrayRef<const PipelinePass *> pipelinePasses();

} // namespace nir

#endif // NIR_LINKING_LINKER_H
