// Passes that exploit what is the same in all invocations, or otherwise known.

#ifndef NIR_TRANSFORMS_UNIFORMS_H
#define NIR_TRANSFORMS_UNIFORMS_H

#include "nir/IR/Editor.h"

namespace nir {

/// `fold-ranges`: simplifies integer arithmetic by ranges and known bits.
extern const FunctionPass RangeFolding;

/// `fold-conditions`: decides integer comparisons by the ifs that lead to them.
extern const FunctionPass ConditionFolding;

/// `drop-scales`: removes normalizations that only a cube lookup reads.
extern const FunctionPass ScaleDropping;

/// `reassociate`: regroups arithmetic so that less is left for each invocation
/// and each trip of a loop. With `pilot=0`, uniform work is not taken as free.
extern const FunctionPass Reassociation;

/// `pilot`: moves uniform work from the entry point into a function that runs
/// once for each draw or dispatch. The entry point is left reading at most
/// `words` 32-bit words of results, push constants and system values, unless it
/// read more before.
extern const ShaderPass PilotExtraction;

} // namespace nir

#endif // NIR_TRANSFORMS_UNIFORMS_H
