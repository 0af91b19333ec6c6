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
  explicit DependenceMarker(const Function &F) : Marked(F.numIds()) {}

  bool isMarked(const Inst &I) const { return Marked[I.id()]; }
  void mark(const Inst &I) {
    if (!std::exchange(Marked[I.id()], true) && !I.isFloating())
      Worklist.push_back(&I);
  }

  /// Spreads the marks. `Visit` sees each marked instruction once, and may mark
  /// more.
  template <typename Fn> void propagate(Fn Visit) {
    while (!Worklist.empty()) {
      const Inst &I = *Worklist.pop_back_val();
      for (Value Operand : I.operands())
        mark(Operand.def());
      markControl(I);
      Visit(I);
    }
  }

private:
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

  SmallVector<bool, 1024> Marked;
  SmallVector<const Inst *, 64> Worklist;
};

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_SCALAR_DEPENDENCES_H
