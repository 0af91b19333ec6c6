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
  /// The same without interpolation.
  unsigned FlatComponent = 6;
  /// To load 16 aligned bytes of a uniform buffer. Push constants are free.
  unsigned BufferLoad = 24;
  /// Whether a pilot does uniform work and loads once per draw.
  bool UniformWorkIsFree = false;
  /// How many words of such results a stage can hold.
  unsigned UniformWords = 128;
  /// How many values a stage can hold without spilling.
  unsigned Registers = 60;
  /// Whether the result goes to a back end that lays varyings out by bytes, and
  /// has 16-bit ones without a device feature.
  bool PacksBytes = false;

  /// For our own Valhall back end.
  static constexpr LinkCosts forValhallCode(bool HasPilot) {
    LinkCosts Costs;
    Costs.UniformWorkIsFree = HasPilot;
    Costs.PacksBytes = true;
    Costs.BufferLoad = 64;
    return Costs;
  }

  /// Of computing `I` in each invocation.
  unsigned of(const Inst &I) const;
};

enum class LinkMove : uint8_t {
  Constants,
  Uniforms,
  Duplicates,
  Backward,
  Forward,
  Narrow,
};

/// The kinds of move that the linker tries, which is all by default. Turn one
/// off to see its worth. Hand it to `PassRunner::provide`.
struct LinkMoves {
  /// A bit for each `LinkMove`.
  unsigned Disabled = 0;

  bool has(LinkMove Move) const { return !(Disabled >> unsigned(Move) & 1); }
};

/// `opt-varyings`: optimises each stage as far as linking needs, then links.
extern const PipelinePass VaryingOptimization;
/// `link-stages`: only links, for callers that have run
/// `optimizeBeforeLinking`.
extern const PipelinePass StageLinking;

ArrayRef<const PipelinePass *> pipelinePasses();

} // namespace nir

#endif // NIR_LINKING_LINKER_H
