// Marks all that some instructions depend on, by data and by control.

#ifndef NIR_LIB_TRANSFORMS_SCALAR_DEPENDENCES_H
#define NIR_LIB_TRANSFORMS_SCALAR_DEPENDENCES_H

#include "nir/IR/Function.h"

namespace nir {

/// An instruction depends on its operands and on the constructs around it; a
/// phi also on the construct that it merges; and a loop or scope on the jumps
/// out of it. A construct is marked when the instruction that opens it is.
class DependenceMarker {
public:
  explicit DependenceMarker(const Function &F) : F(F), States(F.numIds()) {}

  bool isMarked(const Inst &I) const { return States[I.id()] == Marked; }
  void mark(const Inst &I) {
    if (std::exchange(States[I.id()], Marked) == Passed)
      Revisits.push_back(&I);
  }

  /// Spreads marks from the roots. `Visit` sees each marked instruction once,
  /// and may mark more. Most marks go backwards, as the sweep does; only those
  /// that do not take a second visit.
  template <typename RootFn, typename VisitFn>
  void propagate(RootFn IsRoot, VisitFn Visit) {
    for (const Inst &Next : F.reverseInstructions()) {
      if (!isMarked(Next) && !IsRoot(Next)) {
        States[Next.id()] = Passed;
        Skipped.push_back(&Next);
        continue;
      }
      States[Next.id()] = Marked;
      for (const Inst *I = &Next; I;
           I = Revisits.empty() ? nullptr : Revisits.pop_back_val()) {
        for (unsigned Index = 0, End = I->numOperands(); Index != End; ++Index)
          mark(I->operand(Index).def());
        markControl(*I);
        Visit(*I);
      }
    }
  }

  /// In program order: all that is unmarked, and a little that is not.
  auto perhapsUnmarked() const { return llvm::reverse(Skipped); }

private:
  enum State : uint8_t { Ahead, Passed, Marked };

  void markControl(const Inst &I) {
    const Block &B = I.block();
    if (B.parent())
      mark(B.parent()->opener());
    if (I.isPhi()) {
      mark(B.predecessors().front()->terminator());
    } else if (I.is(Op::Loop) || I.is(Op::Scope)) {
      markEdgesInto(I.construct().first());
      markEdgesInto(I.construct().after());
    } else if (I.is(Op::Break)) {
      mark(I.construct().opener());
    }
  }
  void markEdgesInto(const Block &B) {
    for (const Block *Predecessor : B.predecessors())
      mark(Predecessor->terminator());
  }

  const Function &F;
  SmallVector<State, 1024> States;
  SmallVector<const Inst *, 16> Revisits;
  SmallVector<const Inst *, 64> Skipped;
};

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_SCALAR_DEPENDENCES_H
