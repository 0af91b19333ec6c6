// The pass that does uniform work once for all invocations.

#ifndef NIR_TRANSFORMS_PILOT_H
#define NIR_TRANSFORMS_PILOT_H

#include "nir/IR/Editor.h"

namespace nir {

/// `pilot`: moves uniform work from the entry point into a function that runs
/// once for each draw or dispatch. The entry point is left reading at most
/// `words` 32-bit words of results, push constants and system values, unless it
/// read more before.
extern const ShaderPass PilotExtraction;

} // namespace nir

#endif // NIR_TRANSFORMS_PILOT_H
