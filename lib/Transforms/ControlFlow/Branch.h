// One branch of an if, so that code can treat both alike.

#ifndef NIR_LIB_TRANSFORMS_CONTROLFLOW_BRANCH_H
#define NIR_LIB_TRANSFORMS_CONTROLFLOW_BRANCH_H

#include "nir/IR/Editor.h"

namespace nir {

struct IfBranch {
  const Construct *If;
  bool IsThen;

  static std::array<IfBranch, 2> both(const Construct &If) {
    return {{{&If, true}, {&If, false}}};
  }

  IfBranch other() const { return {If, !IsThen}; }
  const Block &first() const {
    return IsThen ? If->first() : If->firstOfElse();
  }
  const Block &last() const { return IsThen ? If->lastOfThen() : If->last(); }
  const Inst &begin() const { return first().firstNonPhi(); }
  const Inst &end() const { return last().terminator(); }

  bool isOneBlock() const { return !first().opens(); }
  bool fallsThrough() const { return end().is(Op::Fallthrough); }
  /// Whether there is nothing in it but, perhaps, a jump.
  bool isBare() const { return &first().front() == &end(); }
  bool doesNothing() const { return isBare() && fallsThrough(); }
};

/// The construct that ends just before the block, or null if it starts a list.
inline const Construct *constructBefore(const Block &B) {
  const Block *Previous = B.previous();
  const Construct *C = Previous ? Previous->parent() : nullptr;
  return C && &C->after() == &B ? C : nullptr;
}

/// For a block with one predecessor.
inline void resolvePhis(FunctionEditor &Editor, const Block &B) {
  for (const Inst &Phi : B.phis())
    Editor.replace(Phi, Phi.operand(0));
}

/// Visits each construct after those inside it and before it. The visitor may
/// rewrite or remove the construct and anything before it.
template <typename Fn>
void forEachConstructInnerFirst(const Function &F, Fn Visit) {
  SmallVector<const Construct *, 32> Constructs;
  for (const Block &B : F.blocks())
    if (const Construct *C = constructBefore(B))
      Constructs.push_back(C);
  for (const Construct *C : Constructs)
    if (!C->isErased())
      Visit(*C);
}

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_CONTROLFLOW_BRANCH_H
