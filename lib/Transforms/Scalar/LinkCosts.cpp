#include "nir/Transforms/LinkCosts.h"

#include "nir/Transforms/Cost.h"

using namespace nir;

unsigned LinkCosts::of(const Inst &I) const {
  switch (I.op()) {
  case Op::LoadDeref:
    return I.operand(0)->mode() == Mode::Ubo ? BufferLoad : 0;
  case Op::FAdd:
  case Op::FSub:
    // It will be fused with a product that nothing else uses.
    return llvm::none_of(I.operands(), [](Value V) {
      return V->is(Op::FMul) && V.numUses() == 1;
    });
  default:
    return estimateCost(I);
  }
}
