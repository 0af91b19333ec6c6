// Simplifies integer arithmetic by what is known of its operands' values.

#include "nir/Analysis/Ranges.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Scalar.h"

using namespace nir;

namespace {

/// The cheaper op that does the same to operands that are not negative.
std::optional<Op> unsignedFormOf(Op O) {
  switch (O) {
  case Op::IDiv:
    return Op::UDiv;
  case Op::IRem:
  case Op::IMod:
    return Op::UMod;
  case Op::IShr:
    return Op::UShr;
  default:
    return std::nullopt;
  }
}

/// Whether `O(A, B)` is always A.
bool yieldsFirst(Op O, Range A, Range B, bool BothNonNegative) {
  switch (O) {
  case Op::IAnd:
    return (A.Zeros | B.Ones) == ~0U;
  case Op::IOr:
    return (A.Ones | B.Zeros) == ~0U;
  case Op::UMod:
    return A.Max < B.Min;
  case Op::UMin:
    return A.Max <= B.Min;
  case Op::UMax:
    return A.Min >= B.Max;
  case Op::IMin:
    return BothNonNegative && A.Max <= B.Min;
  case Op::IMax:
    return BothNonNegative && A.Min >= B.Max;
  default:
    return false;
  }
}

class RangeFolder {
public:
  RangeFolder(FunctionEditor &Editor, const Ranges &Known)
      : Editor(Editor), B(Editor), Known(Known) {}

  /// Goes backwards, so that operands are still those that were analysed.
  void run() {
    forEachInstReverse(Editor.function(), [&](const Inst &I) {
      if (I.bitSize() > 32 || !(I.isALU() || I.isPhi()) ||
          op::isFloat(infoOf(I.op()).resultKind()))
        return;
      B.standIn(I);
      if (Value Simpler = simplify(I))
        Editor.replace(I, Simpler);
    });
  }

private:
  Value simplify(const Inst &I) {
    if (Range Result = Known.of(I); Result.isConstant())
      return B.constant(I.bitSize(), Result.Min);
    if (I.is(Op::IAbs) && Known.of(I.operand(0)).isNonNegative(I.bitSize()))
      return I.operand(0);
    if (I.is(Op::BCSel) && Known.of(I.operand(0)).isConstant())
      return I.operand(Known.of(I.operand(0)).Min ? 1 : 2);
    return I.isALU() && I.numOperands() == 2 ? simplifyBinary(I) : Value();
  }

  Value simplifyBinary(const Inst &I) {
    Value X = I.operand(0);
    Value Y = I.operand(1);
    if (X.bitSize() > 32)
      return {};
    Range OfX = Known.of(X);
    Range OfY = Known.of(Y);
    bool BothNonNegative =
        OfX.isNonNegative(X.bitSize()) && OfY.isNonNegative(Y.bitSize());
    Op O = BothNonNegative ? unsignedFormOf(I.op()).value_or(I.op()) : I.op();
    if (yieldsFirst(O, OfX, OfY, BothNonNegative))
      return X;
    if (I.has(op::Commutative) && yieldsFirst(O, OfY, OfX, BothNonNegative))
      return Y;
    return O == I.op() ? Value() : B.alu(O, X, Y);
  }

  FunctionEditor &Editor;
  Builder B;
  const Ranges &Known;
};

void foldRanges(FunctionEditor &Editor) {
  const Function &F = Editor.function();
  if (F.hasAny(Op::IAnd, Op::UShr, Op::IShr, Op::UMod, Op::UDiv, Op::IDiv,
               Op::IMod, Op::IRem, Op::UMin, Op::UMax, Op::IMin, Op::IMax,
               Op::ULt, Op::UGe, Op::ILt, Op::IGe, Op::IEq, Op::INe))
    RangeFolder(Editor, *F.snapshot<Ranges>()).run();
}

} // namespace

constinit const FunctionPass nir::RangeFolding{
    {"fold-ranges", "Simplify integer arithmetic by ranges and known bits"},
    foldRanges};
