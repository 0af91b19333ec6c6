// Finds buffer loads that nothing can race with, although the source does not
// declare them read-only. That lets them be merged, hoisted and moved to a
// pilot.

#include "nir/Analysis/Aliasing.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Memory.h"

using namespace nir;

namespace {

bool isBufferMode(Mode Where) {
  return Where == Mode::Ssbo || Where == Mode::Global;
}

/// Any two buffers or images may share their memory.
bool writesBuffer(const Inst &I) {
  if (!I.has(op::Writes) || I.is(Op::Call))
    return false;
  if (isAccessByOffset(I.op()))
    return domainOf(I) >= Domain::Buffers;
  return I.has(op::Image | op::AnyEffect) ||
         (I.numOperands() && I.operand(0)->isDeref() &&
          isBufferMode(I.operand(0)->mode()));
}

bool writesAnyBuffer(const Pipeline &P) {
  for (const Shader *S : P.shaders())
    for (const Function *F : S->functions())
      if (llvm::any_of(F->instructions(), writesBuffer))
        return true;
  return false;
}

void inferAccess(FunctionEditor &Editor) {
  // These say that something outside the pipeline may write.
  constexpr uint8_t SeesOthers =
      access::Coherent | access::Volatile | access::Atomic | access::NonPrivate;
  const Function &F = Editor.function();
  if (!F.hasAny(Op::LoadSsbo, Op::LoadGlobal) ||
      F.hasAny(Op::StoreSsbo, Op::StoreGlobal) ||
      writesAnyBuffer(F.shader().pipeline()))
    return;
  forEachInst(F, [&](const Inst &I) {
    if ((I.is(Op::LoadSsbo) || I.is(Op::LoadGlobal)) &&
        !(I.get(attr::Access) & SeesOthers))
      Editor.set(I, attr::Access, I.get(attr::Access) | access::CanReorder);
  });
}

} // namespace

constinit const FunctionPass nir::AccessInference{
    {"infer-access", "Mark buffer loads as reorderable if nothing writes"},
    inferAccess};
