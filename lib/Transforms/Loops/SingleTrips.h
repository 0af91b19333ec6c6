// Unrolls loops that repeat at most once, without copying their bodies.

#ifndef NIR_LIB_TRANSFORMS_LOOPS_SINGLETRIPS_H
#define NIR_LIB_TRANSFORMS_LOOPS_SINGLETRIPS_H

#include "nir/IR/Editor.h"

namespace nir {

/// Turns each such loop whose test is at its top into a scope. Unlike copying,
/// it takes linear time however deep they are nested.
void unrollSingleTrips(FunctionEditor Editor);

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_LOOPS_SINGLETRIPS_H
