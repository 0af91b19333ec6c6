// One sweep hands each block's limit down to the constructs that it opens.

#include "InvocationIndices.h"

#include "nir/IR/Deref.h"

#include "llvm/Support/MathExtras.h"

using namespace nir;

static constexpr uint32_t NoIndexLimit = ~0U;

InvocationIndices::InvocationIndices(const Function &F)
    : Limits(F.numBlockIds()) {
  auto SizeAlong = [&](unsigned Axis) {
    const Extent &Side = F.shader().info().WorkgroupSize[Axis];
    return Side.isSymbolic() ? NoIndexLimit : Side.value();
  };
  uint32_t Rows = llvm::SaturatingMultiply(SizeAlong(1), SizeAlong(2));
  IsOneRow = Rows == 1;
  Limits[F.entry()] = llvm::SaturatingMultiply(SizeAlong(0), Rows);
  for (const Block &B : F.blocks()) {
    const Construct *C = B.opens();
    if (!C)
      continue;
    uint32_t Outside = Limits[B];
    Limits[C->first()] = Limits[C->after()] = Outside;
    if (!C->isIf())
      continue;
    Limits[C->first()] = std::min(Outside, limitUnder(C->condition(), true));
    Limits[C->firstOfElse()] =
        std::min(Outside, limitUnder(C->condition(), false));
  }
}

bool InvocationIndices::isIndex(Value V) const {
  if (V.op() != Op::LoadDeref)
    return false;
  Value Deref = V->operand(0);
  const Variable *Var = variableOf(Deref);
  BuiltIn Which = Var ? Var->Decor.Builtin : BuiltIn::None;
  if (Which != BuiltIn::LocalInvocationId)
    return Which == BuiltIn::LocalInvocationIndex;
  return IsOneRow &&
         (Deref->is(Op::DerefVar) ? V.component() == 0
                                  : Deref->operand(1).isConstant() &&
                                        Deref->operand(1).asUInt() == 0);
}

uint32_t InvocationIndices::limitUnder(Value Condition, bool Truth,
                                       unsigned Depth) const {
  // Bounds the recursion; conditions in the source seldom nest deeper.
  constexpr unsigned MaxDepth = 3;
  const Inst &I = Condition.def();
  if (I.is(Truth ? Op::IAnd : Op::IOr) && Depth < MaxDepth)
    return std::min(limitUnder(I.operand(0), Truth, Depth + 1),
                    limitUnder(I.operand(1), Truth, Depth + 1));
  if (!isIntegerComparison(I.op()) || !isIndex(I.operand(0)) ||
      !I.operand(1).isConstant() || I.operand(1).asInt() < 0)
    return NoIndexLimit;
  uint32_t Bound = I.operand(1).asUInt();
  if (I.is(Truth ? Op::IEq : Op::INe))
    return Bound + 1;
  return I.is(Truth ? Op::ULt : Op::UGe) || I.is(Truth ? Op::ILt : Op::IGe)
             ? Bound
             : NoIndexLimit;
}

std::optional<uint32_t> InvocationIndices::maskOf(Value V,
                                                  const Block &B) const {
  if (V.isConstant() && limitIn(B) == 1)
    return V.asUInt();
  if ((V.op() != Op::IAdd && V.op() != Op::IOr && V.op() != Op::IXor) ||
      !isIndex(V->operand(0)) || !V->operand(1).isConstant())
    return std::nullopt;
  // A sum has no carries if the index lies below the constant's lowest bit.
  uint32_t Mask = V->operand(1).asUInt();
  if (V.op() == Op::IXor || limitIn(B) <= (Mask & -Mask))
    return Mask;
  return std::nullopt;
}
