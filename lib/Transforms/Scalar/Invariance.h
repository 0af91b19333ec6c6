// Whether a shader promises invariance.

#ifndef NIR_LIB_TRANSFORMS_SCALAR_INVARIANCE_H
#define NIR_LIB_TRANSFORMS_SCALAR_INVARIANCE_H

#include "nir/IR/Shader.h"

namespace nir {

/// Whether any output, or any member of one, is Invariant.
bool hasInvariantOutput(const Shader &S);

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_SCALAR_INVARIANCE_H
