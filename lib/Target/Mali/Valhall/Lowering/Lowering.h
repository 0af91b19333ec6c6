// The order of the passes between linking and selection.

#ifndef NIR_LIB_TARGET_MALI_VALHALL_LOWERING_LOWERING_H
#define NIR_LIB_TARGET_MALI_VALHALL_LOWERING_LOWERING_H

#include "nir/IR/Editor.h"

namespace nir::valhall {

void lowerForSelection(ShaderEditor Editor, PassRunner &Runner, bool UsePilot);

/// How many words of the push constants a function may read at a dynamic
/// offset, and so needs in order at the start of its uniforms.
unsigned pinnedPushWords(const Function &F);

} // namespace nir::valhall

#endif // NIR_LIB_TARGET_MALI_VALHALL_LOWERING_LOWERING_H
