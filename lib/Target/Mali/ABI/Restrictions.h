// What no Mali back end compiles.

#ifndef NIR_LIB_TARGET_MALI_ABI_RESTRICTIONS_H
#define NIR_LIB_TARGET_MALI_ABI_RESTRICTIONS_H

#include "nir/IR/PipelineState.h"
#include "nir/IR/Shader.h"

namespace nir::mali {

/// Refuses stages that Mali has no hardware for, and state that differs from
/// the default where the code would have to differ too.
Error checkRestrictions(const Pipeline &P, const PipelineState &State);

/// Of a function whose calls are inlined.
Error checkLoopNesting(const Function &F);

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_ABI_RESTRICTIONS_H
