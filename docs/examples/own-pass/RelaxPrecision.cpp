#include "nir/Analysis/Divergence.h"
#include "nir/IR/Walk.h"

using namespace nir;

/// Lets a fragment shader's own products use 16 bits.
static void relaxProducts(FunctionEditor &Editor) {
  const Function &F = Editor.function();
  if (F.shader().stage() != Stage::Fragment)
    return;

  // The edits below spoil this analysis, so ask for it as it is now.
  auto Lanes = F.snapshot<SubgroupDivergence>();
  forEachInst(F, Op::FMul, [&](const Inst &I) {
    if (Lanes->isDivergent(I) && !I.hasFlag(flag::Exact))
      Editor.setFlags(I, I.flags() | flag::Relaxed);
  });
}

extern constinit const FunctionPass RelaxPrecision{
    {"relax-precision", "Let products in fragment shaders use 16 bits"},
    relaxProducts};
