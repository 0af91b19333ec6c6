// The tables by which tools find passes by name. The passes themselves are
// declared in the headers beside this one, one for each folder of passes.

#ifndef NIR_TRANSFORMS_PASSES_H
#define NIR_TRANSFORMS_PASSES_H

#include "nir/IR/Editor.h"

namespace nir {

ArrayRef<const FunctionPass *> functionPasses();
ArrayRef<const ShaderPass *> shaderPasses();

} // namespace nir

#endif // NIR_TRANSFORMS_PASSES_H
