// The order of the passes between linking and selection.

#ifndef NIR_LIB_TARGET_MALI_LOWERING_LOWERING_H
#define NIR_LIB_TARGET_MALI_LOWERING_LOWERING_H

#include "nir/IR/Editor.h"

namespace nir::mali {

void lowerForSelection(ShaderEditor Editor, PassRunner &Runner);

/// Those of its passes that are Mali's own. Each can run alone.
ArrayRef<const FunctionPass *> functionLowerings();
ArrayRef<const ShaderPass *> shaderLowerings();

/// How many words of the push constants a function may read at a dynamic
/// offset, and so needs in order at the start of its uniforms.
unsigned pinnedPushWords(const Function &F);

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_LOWERING_LOWERING_H
