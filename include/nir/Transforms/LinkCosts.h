// The costs that guide the linker, and the passes that prepare for it.

#ifndef NIR_TRANSFORMS_LINKCOSTS_H
#define NIR_TRANSFORMS_LINKCOSTS_H

#include "nir/IR/Inst.h"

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

} // namespace nir

#endif // NIR_TRANSFORMS_LINKCOSTS_H
