// Which operands of an instruction choose descriptors.

#ifndef NIR_LIB_TARGET_MALI_LOWERING_DESCRIPTORUSES_H
#define NIR_LIB_TARGET_MALI_LOWERING_DESCRIPTORUSES_H

#include "nir/IR/Shader.h"

namespace nir::mali {

/// They come first: the index of a buffer, or the derefs of an image and of its
/// sampler.
inline unsigned numDescriptorOperands(const Inst &I) {
  if (I.has(op::Image))
    return I.numOperands() > 1 && I.operand(1)->isDeref() ? 2 : 1;
  return !I.isDeref() && (infoOf(I.op()).Attributes & op::HasVariable) &&
         I.variable().isDescriptor();
}

inline bool hasDescriptorArrays(const Shader &S) {
  return llvm::any_of(S.variables(), [](const Variable *Var) {
    return Var->isDescriptor() && Var->Ty->isArray();
  });
}

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_LOWERING_DESCRIPTORUSES_H
