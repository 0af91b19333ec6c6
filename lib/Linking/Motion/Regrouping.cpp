// Each rewrite reuses its instructions, and takes no more than before.

#include "Regrouping.h"
#include "nir/Analysis/AffineForms.h"

using namespace nir;
using namespace nir::linking;

namespace {

class MotionRegrouper {
public:
  MotionRegrouper(StageInterface &Consumer, const Inst &Outer,
                  MovabilityTest CanMove)
      : Consumer(Consumer), Editor(Consumer.Editor.entryPoint()), Outer(Outer),
        CanMove(CanMove) {}

  const Inst *swapOperands(unsigned InnerIndex);
  const Inst *factor();

private:
  bool isOwn(Value V, Op O) const {
    return V->is(O) && V.numUses() == 1 && &V->block() == &Outer.block() &&
           V->flags() == Outer.flags();
  }
  void rebuild(const Inst &Inner, ArrayRef<Value> Operands, Value Stuck);

  StageInterface &Consumer;
  FunctionEditor Editor;
  const Inst &Outer;
  MovabilityTest CanMove;
};

} // namespace

/// Makes `Outer` combine `Inner`, on those operands, with `Stuck`.
void MotionRegrouper::rebuild(const Inst &Inner, ArrayRef<Value> Operands,
                              Value Stuck) {
  Editor.move(Inner, Outer);
  Consumer.Sizes.forget(Inner);
  for (unsigned Index = 0; Index != Operands.size(); ++Index)
    Editor.setOperand(Inner, Index, Operands[Index]);
  Editor.setOperand(Outer, 0, Inner);
  Editor.setOperand(Outer, 1, Stuck);
  Consumer.Order[Inner] = Consumer.Order.lookup(Outer);
}

const Inst *MotionRegrouper::swapOperands(unsigned InnerIndex) {
  Value Inner = Outer.operand(InnerIndex);
  bool IsFused = Outer.is(Op::FAdd) && isOwn(Inner, Op::FFma);
  if ((!IsFused && !isOwn(Inner, Outer.op())) ||
      CanMove(Inner.def(), Inner->operands()))
    return nullptr;
  for (unsigned Index = IsFused ? 2 : 0; Index != Inner->numOperands();
       ++Index) {
    ValueVector Operands(Inner->operands().begin(), Inner->operands().end());
    Value Stuck = std::exchange(Operands[Index], Outer.operand(1 - InnerIndex));
    bool StaysInRange =
        !Outer.is(Op::FMul) || llvm::any_of(Operands, [&](Value V) {
          return isModestScale(Consumer.Sizes.scaleOf(V));
        });
    if (StaysInRange && CanMove(Inner.def(), Operands)) {
      rebuild(Inner.def(), Operands, Stuck);
      return &Inner.def();
    }
  }
  return nullptr;
}

const Inst *MotionRegrouper::factor() {
  Value Left = Outer.operand(0), Right = Outer.operand(1);
  if (!isOwn(Left, Op::FMul) || !isOwn(Right, Op::FMul))
    return nullptr;
  for (unsigned Choice = 0; Choice != 4; ++Choice) {
    unsigned InLeft = Choice & 1, InRight = Choice >> 1;
    Value Common = Left->operand(InLeft);
    ValueVector Terms = {Left->operand(1 - InLeft),
                         Right->operand(1 - InRight)};
    if (Common != Right->operand(InRight) || !CanMove(Outer, Terms) ||
        CanMove(Left.def(), Left->operands()) ||
        CanMove(Right.def(), Right->operands()))
      continue;
    InstDesc Product = Left->desc();
    Editor.setDesc(Left.def(), Outer.desc());
    Editor.setDesc(Outer, Product);
    rebuild(Left.def(), Terms, Common);
    Editor.erase(Right.def());
    return &Left.def();
  }
  return nullptr;
}

const Inst *linking::regroupForMotion(StageInterface &Consumer,
                                      const Inst &Outer,
                                      MovabilityTest CanMove) {
  // With 16 bits, a product in another order overflows too easily.
  bool IsSum = Outer.is(Op::FAdd), IsRelaxed = Outer.hasFlag(flag::Relaxed);
  if ((!IsSum && (!Outer.is(Op::FMul) || IsRelaxed)) || !isAffineIn(Outer, 0))
    return nullptr;
  MotionRegrouper Regrouper(Consumer, Outer, CanMove);
  for (unsigned InnerIndex : {0, 1})
    if (const Inst *Inner = Regrouper.swapOperands(InnerIndex))
      return Inner;
  return IsSum && !IsRelaxed ? Regrouper.factor() : nullptr;
}
