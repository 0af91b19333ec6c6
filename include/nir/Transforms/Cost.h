// What an instruction costs, and whether it may run where the program does not
// run it.

#ifndef NIR_TRANSFORMS_COST_H
#define NIR_TRANSFORMS_COST_H

#include "nir/IR/Inst.h"
#include "nir/IR/Stage.h"

namespace nir {

/// Roughly the machine instructions that it takes on any GPU.
unsigned estimateCost(const Inst &I);

/// Whether it is a division or conversion whose behaviour, and not only whose
/// value, SPIR-V leaves undefined for operands that it might have.
bool mayBeUndefinedInSpirv(const Inst &I);

/// A setting for `PassRunner::provide`.
struct SpeculationOptions {
  /// Whether all arithmetic merely gives some value for any operands. That is
  /// so in our own machine code, and not in what may yet be exported.
  bool ArithmeticIsTotal = false;
};

/// Whether running it needlessly can do no harm. Reading a buffer or an image
/// can: the branch around the access may be what keeps it in bounds.
bool isSafeToSpeculate(const Inst &I, Stage S, SpeculationOptions Options);

} // namespace nir

#endif // NIR_TRANSFORMS_COST_H
