// There are no use lists, so a value is known to be used outside the loop when
// fewer uses are found inside than it has.

#include "LoopExits.h"

#include "../ControlFlow/Branch.h"

using namespace nir;

/// Counts the operands of the block, and those that it passes to phis.
void LoopExits::noteUsesIn(const Block &B) {
  for (const Inst &I : B.instructions())
    if (!I.isPhi())
      for (Value Operand : I.operands())
        ++Seen[Operand];
  for (const Block *Successor : B.successors())
    for (const Inst &Phi : Successor->phis())
      ++Seen[Phi.incoming(B)];
}

void LoopExits::recountInside(const Construct &Loop) {
  for (const Inst &I : Loop.instructions())
    for (unsigned Component = 0; Component != I.numComponents(); ++Component)
      Seen[I.result(Component)] = 0;
  for (const Block &B : Loop.blocks())
    noteUsesIn(B);
}

/// Returns whether any is outside the loop.
bool LoopExits::noteBreakTargets(const Construct &Loop) {
  bool LeavesOuter = false;
  for (const Block &B : Loop.blocks()) {
    if (const Construct *Inner = B.opens())
      Holder[*Inner] = &Loop;
    if (!B.terminator().is(Op::Break))
      continue;
    const Construct &Target = B.terminator().construct();
    LeavesOuter |= &Target != &Loop && Holder[Target] != &Loop;
    LeftBy[Target] = &Loop;
  }
  return LeavesOuter;
}

bool LoopExits::gather(const Construct &Loop) {
  recountInside(Loop);
  SmallVector<const Inst *, 64> Body;
  for (const Inst &I : Loop.instructions())
    Body.push_back(&I);
  if (noteBreakTargets(Loop)) {
    noteUsesBeforeOtherExits(Loop);
    if (llvm::any_of(Body, [&](const Inst *I) { return hasUnseenUses(*I); }))
      return false;
    recountInside(Loop);
  }

  Escapes.clear();
  for (const Inst *I : llvm::reverse(Body))
    if (hasUnseenUses(*I))
      Escapes.push_back({I, standInsAfter(Loop, *I)});
  return true;
}

bool LoopExits::hasUnseenUses(const Inst &I) const {
  for (unsigned Component = 0; Component != I.numComponents(); ++Component)
    if (Seen.lookup(I.result(Component)) != I.numUses(Component))
      return true;
  return false;
}

ValueVector LoopExits::standInsAfter(const Construct &Loop, const Inst &I) {
  const Block &After = Loop.after();
  // No phi can hold a deref. Its copy makes its operands escape instead.
  if (I.isDeref())
    return {
        Editor.insert(After.firstNonPhi(), I.desc(), I.operands(), I.loc())};
  ValueVector Phis;
  for (Value Result : I.results())
    Phis.push_back(Editor.insertPhi(
        After, I.bitSize(),
        SmallVector<Value, 4>(After.predecessors().size(), Result)));
  return Phis;
}

void LoopExits::noteUsesBeforeOtherExits(const Construct &Loop) {
  // Looking further would be quadratic in a long row of such loops.
  constexpr unsigned MaxBlocks = 64;
  const Block *B = &Loop.after();
  for (unsigned Count = 0; B && Count != MaxBlocks; ++Count, B = B->next()) {
    const Construct *Left = constructBefore(*B);
    if (Left && Left != &Loop && LeftBy[*Left] == &Loop)
      break;
    noteUsesIn(*B);
  }
}

void LoopExits::redirectOutsideUses() {
  for (const Escape &E : Escapes)
    Editor.replace(*E.Def, E.StandIns);
}
