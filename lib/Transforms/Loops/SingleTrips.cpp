//   loop { H; if (c) break; B }   =>   scope { H; if (c) break; B; H }
//
// Only the header's values can be used after the loop, and those uses get phis.
// The analyses are taken once: inner loops go first, and all that is added or
// replaced for them is used only inside the loops around them.

#include "SingleTrips.h"

#include "../ControlFlow/Branch.h"

#include "nir/Analysis/Dominance.h"
#include "nir/Analysis/Loops.h"
#include "nir/Analysis/Numbering.h"
#include "nir/Analysis/Users.h"
#include "nir/IR/ControlFlowEditor.h"
#include "nir/Transforms/ControlFlow/Cloner.h"

using namespace nir;

/// The branch by which its header leaves a loop on the second trip, if not
/// before.
static std::optional<IfBranch> secondTripExit(const Construct &Loop,
                                              const FloatControls &Floats) {
  if (!Loop.isLoop() || Loop.opener().get(attr::Unroll) == UnrollHint::Never)
    return std::nullopt;
  std::optional<TripBound> Bound = boundTrips(Loop, Floats, /*Limit=*/1);
  if (!Bound || Bound->Test.If != Loop.first().opens())
    return std::nullopt;
  IfBranch Exit{Bound->Test.If, Bound->Test.LeavesIfTrue};
  if (!Exit.isBare() || Exit.last().successor() != &Loop.after())
    return std::nullopt;
  return Exit;
}

namespace {

class SingleTripUnroller {
public:
  explicit SingleTripUnroller(FunctionEditor Editor)
      : Editor(Editor), F(Editor.function()), Flow(Editor), B(Editor),
        Copier(B), Uses(F), Tree(F), Numbers(F) {}

  void run() {
    forEachConstructInnerFirst(F, [&](const Construct &Loop) {
      std::optional<IfBranch> Exit =
          secondTripExit(Loop, F.shader().info().Floats);
      if (Exit && findUsesAfter(Loop))
        unroll(Loop, *Exit);
    });
  }

private:
  /// Fails if some use outside the loop cannot be given a phi.
  bool findUsesAfter(const Construct &Loop) {
    UsesAfter.clear();
    for (const Inst &I : Loop.first().instructions())
      for (const Use &U : Uses->of(I)) {
        if (U.User->isErased() || Numbers->contains(Loop, U.block()))
          continue;
        if (I.isDeref() || !Tree->dominates(Loop.after(), U.block()))
          return false;
        UsesAfter.push_back(U);
      }
    return true;
  }

  void unroll(const Construct &Loop, IfBranch Exit) {
    const Block &Header = Loop.first(), &Latch = Loop.last();
    const Block &After = Loop.after();
    B.moveToEnd(Latch);
    for (const Inst &Phi : Header.phis())
      Copier.map(Phi, Phi.incoming(Latch));
    for (const Inst &I : Header.body())
      Copier.clone(I);

    Flow.setJump(Latch, Op::Break, &Loop);
    const unsigned LastEdge = Latch.indexInSuccessor();
    for (const Inst &Phi : After.phis())
      Editor.setOperand(Phi, LastEdge,
                        Copier.lookup(Phi.incoming(Exit.last())));
    for (const Use &U : UsesAfter) {
      Value First = U.User->operand(U.Index);
      Value &Merged = PhisAfter[First];
      if (!Merged) {
        SmallVector<Value, 4> Ways(After.predecessors().size(), First);
        Ways[LastEdge] = Copier.lookup(First);
        Merged = Editor.insertPhi(After, First.bitSize(), Ways);
      }
      Editor.setOperand(*U.User, U.Index, Merged);
    }
    Flow.turnIntoScope(Loop);
    // The header of a later loop may read them.
    for (const Inst &I : Header.body())
      for (Value Result : I.results())
        Copier.map(Result, Result);
  }

  FunctionEditor Editor;
  const Function &F;
  ControlFlowEditor Flow;
  Builder B;
  Cloner Copier;
  Snapshot<Users, Change::Anything> Uses;
  Snapshot<Dominance, Change::Anything> Tree;
  Snapshot<BlockNumbering, Change::Anything> Numbers;
  SmallVector<Use, 8> UsesAfter;
  IdMap<Value> PhisAfter;
};

} // namespace

void nir::unrollSingleTrips(FunctionEditor Editor) {
  SingleTripUnroller(Editor).run();
}
