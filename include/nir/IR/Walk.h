// Walks that own the iteration, so that a visitor may edit freely: erase,
// replace or move any instruction, and add instructions or control flow before
// the one it is visiting. What it adds there is not visited.

#ifndef NIR_IR_WALK_H
#define NIR_IR_WALK_H

#include "nir/IR/Builder.h"

namespace nir {

namespace detail {
template <const Inst *(Inst::*Step)() const, typename Fn>
void walkChain(const Inst *I, Fn &Visit, const Inst *End = nullptr) {
  while (I != End) {
    const Inst *Following = (I->*Step)();
    Visit(*I);
    I = Following && Following->isErased() ? (Following->*Step)() : Following;
  }
}
} // namespace detail

template <typename Fn> void forEachInst(const Function &F, Fn Visit) {
  detail::walkChain<&Inst::next>(&F.entry().front(), Visit);
}

/// Visits what is inside it, at any depth, but for the last terminator.
template <typename Fn> void forEachInst(const Construct &C, Fn Visit) {
  detail::walkChain<&Inst::next>(&C.first().front(), Visit,
                                 &C.last().terminator());
}

template <typename Fn> void forEachInstReverse(const Function &F, Fn Visit) {
  detail::walkChain<&Inst::previous>(&F.lastBlock().terminator(), Visit);
}

/// Visits each instruction with that op, at no cost if there is none.
template <typename Fn> void forEachInst(const Function &F, Op O, Fn Visit) {
  if (F.count(O))
    forEachInst(F, [&](const Inst &I) {
      if (I.is(O))
        Visit(I);
    });
}

template <typename Fn> void forEachIntrinsic(const Function &F, Fn Visit) {
  forEachInst(F, [&](const Inst &I) {
    if (I.has(op::Intrinsic))
      Visit(I);
  });
}

/// Calls `Rewrite(Builder &, const Inst &)` with a builder that stands in for
/// each instruction in turn. A value that it returns replaces the instruction.
template <typename Fn> void rewriteInsts(FunctionEditor &Editor, Fn Rewrite) {
  Builder B(Editor);
  forEachInst(Editor.function(), [&](const Inst &I) {
    B.standIn(I);
    if (Value New = Rewrite(B, I))
      Editor.replace(I, New);
  });
}

} // namespace nir

#endif // NIR_IR_WALK_H
