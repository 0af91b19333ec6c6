// What an instruction costs, and whether it may run where the program does not
// run it.

#ifndef NIR_TRANSFORMS_COST_H
#define NIR_TRANSFORMS_COST_H

#include "nir/IR/Inst.h"

namespace nir {

/// Roughly the machine instructions that it takes on any GPU.
unsigned estimateCost(const Inst &I);

/// Whether running it needlessly can do no harm. Reading a buffer or an image
/// can: the branch around the access may be what keeps it in bounds.
bool isSafeToSpeculate(const Inst &I);

} // namespace nir

#endif // NIR_TRANSFORMS_COST_H
