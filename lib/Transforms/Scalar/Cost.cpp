// Costs and safety of instructions.

#include "nir/Transforms/Cost.h"

#include "nir/IR/Deref.h"

using namespace nir;

unsigned nir::estimateCost(const Inst &I) {
  switch (I.op()) {
  case Op::Mov:
  case Op::FNeg:
  case Op::FAbs:
  case Op::FSat:
  case Op::Phi:
  case Op::Fallthrough:
  case Op::Scope:
  case Op::SpecConst:
  case Op::LoadParam:
  case Op::LoadPreamble:
  case Op::LoadSystemValue:
    return 0;
  case Op::FLrp:
  case Op::FRcp:
  case Op::FRsq:
    return 2;
  case Op::FDiv:
  case Op::FSqrt:
  case Op::FExp2:
  case Op::FLog2:
    return 3;
  case Op::FMod:
  case Op::FRem:
  case Op::FPow:
  case Op::FSin:
  case Op::FCos:
    return 6;
  case Op::IDiv:
  case Op::UDiv:
  case Op::IRem:
  case Op::IMod:
  case Op::UMod:
    return I.operand(1).isConstant() ? 4 : 16;
  case Op::FAsin:
  case Op::FAcos:
  case Op::FAtan:
  case Op::FAtan2:
    return 16;
  default:
    return I.isDeref() ? 0 : 1;
  }
}

/// Whether every index on the way is a constant within bounds.
static bool isFixedPlace(Value Deref) {
  for (; Deref.op() != Op::DerefVar; Deref = Deref->operand(0)) {
    if (Deref.op() == Op::DerefStruct)
      continue;
    if (Deref.op() != Op::DerefArray)
      return false;
    Value Index = Deref->operand(1);
    const Extent &Length = Deref->operand(0)->type().Length;
    if (!Index.isConstant() || Length.isSymbolic() ||
        Index.asUInt() >= Length.value())
      return false;
  }
  return true;
}

/// An input patch may have fewer vertices than its array is declared with.
static bool readsInputPatch(const Inst &Load, Stage S) {
  return (S == Stage::TessControl || S == Stage::TessEval) &&
         isPerVertex(*variableOf(Load.operand(0)), S);
}

bool nir::mayBeUndefinedInSpirv(const Inst &I) {
  switch (I.op()) {
  case Op::UDiv:
  case Op::UMod:
    return !I.operand(1).isConstant() || I.operand(1).asUInt() == 0;
  case Op::IDiv:
  case Op::IRem:
  case Op::IMod:
    // The least integer overflows when it is divided by -1.
    return !I.operand(1).isConstant() || I.operand(1).asInt() == 0 ||
           I.operand(1).asInt() == -1;
  case Op::F2I:
  case Op::F2U:
    return true;
  default:
    return false;
  }
}

bool nir::isSafeToSpeculate(const Inst &I, Stage S,
                            SpeculationOptions Options) {
  switch (I.op()) {
  case Op::SpecConst:
  case Op::LoadParam:
  case Op::LoadPreamble:
  case Op::LoadSystemValue:
    return true;
  case Op::LoadPushConstant:
    return I.operand(0).isConstant();
  case Op::LoadDeref: {
    Mode Where = I.operand(0)->mode();
    return I.isPure() && isFixedPlace(I.operand(0)) &&
           (Where == Mode::PushConstant ||
            (Where == Mode::Input && !readsInputPatch(I, S)));
  }
  default:
    return I.isDeref() || (I.isALU() && (Options.ArithmeticIsTotal ||
                                         !mayBeUndefinedInSpirv(I)));
  }
}
