// Moves the exit test of an innermost loop from its top to its bottom:
//
//   loop { if (!c) break; B }   =>   if (c) { loop { B; if (!c) break; } }
//
// A trip then takes one branch in place of two, and B is known to run, so its
// loads can be hoisted. The first test often folds away.

#include "../ControlFlow/Branch.h"

#include "nir/Analysis/Cost.h"
#include "nir/Analysis/Loops.h"
#include "nir/IR/ControlFlowEditor.h"
#include "nir/Transforms/ControlFlow/Cloner.h"
#include "nir/Transforms/Loops.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace nir;

/// Whether the header holds only a little work without effect, all of it for
/// the test.
static bool servesOnlyTheTest(const Block &Header, const TargetInfo &Target) {
  // The header is copied, so it may hold a comparison and little else.
  constexpr unsigned MaxCost = 4;
  unsigned Cost = 0;
  int64_t UsesElsewhere = 0;
  for (const Inst &I :
       InstRange(&Header.firstNonPhi(), &Header.next()->front())) {
    if (!I.isTerminator() &&
        (I.hasSideEffects() || I.has(op::CrossLane | op::Derivative)))
      return false;
    Cost += sizeOf(I, Target);
    for (Value Result : I.results())
      UsesElsewhere += Result.numUses();
    for (Value Operand : I.operands())
      UsesElsewhere -= !Operand->isFloating() && !Operand->isPhi() &&
                       &Operand->block() == &Header;
  }
  return Cost <= MaxCost && UsesElsewhere == 0;
}

static bool isInnermostWithOneWayOut(const Construct &Loop) {
  llvm::SmallPtrSet<const Construct *, 8> Targets = {&Loop};
  for (const Block &B : Loop.blocks()) {
    const Inst &End = B.terminator();
    if (End.is(Op::Scope))
      Targets.insert(&End.construct());
    if (End.is(Op::Loop) ||
        (End.is(Op::Break) && !Targets.count(&End.construct())))
      return false;
  }
  return true;
}

/// The branch by which a loop that is fit for rotation is left at its top.
static std::optional<IfBranch> topExitOf(const Construct &Loop,
                                         const TargetInfo &Target) {
  const Construct *Test = Loop.first().opens();
  if (!latchOf(Loop) || !Test || !Test->isIf() ||
      &Test->after().firstNonPhi() == &Loop.last().terminator())
    return std::nullopt;
  for (IfBranch Exit : IfBranch::both(*Test))
    if (Exit.isBare() && Exit.last().successor() == &Loop.after() &&
        Exit.other().doesNothing() && servesOnlyTheTest(Loop.first(), Target) &&
        isInnermostWithOneWayOut(Loop))
      return Exit;
  return std::nullopt;
}

namespace {

class LoopRotator {
public:
  explicit LoopRotator(FunctionEditor Editor)
      : Editor(Editor), Flow(Editor), B(Editor), Copier(B) {}

  void rotate(const Construct &Loop, IfBranch Exit) {
    routeThroughExitPhis(Loop);
    testOnEntry(Loop, Exit);
    testAtBottom(Loop, Exit);
    // These phis live on, and the test of a later loop may read them.
    for (const Inst &Phi : Loop.first().phis())
      Copier.map(Phi, Phi);
    Value OldCondition = Exit.If->condition();
    Flow.foldIf(*Exit.If, !Exit.IsThen);
    Editor.eraseIfDead(OldCondition.def());
    if (Loop.after().predecessors().size() == 1)
      resolvePhis(Editor, Loop.after());
  }

private:
  /// Only header phis can be used after the loop. The uses inside go to new
  /// phis, which leaves the old ones with just the uses outside.
  void routeThroughExitPhis(const Construct &Loop) {
    const Block &Header = Loop.first();
    SmallVector<const Inst *, 8> Old;
    for (const Inst &Phi : Header.phis())
      Old.push_back(&Phi);
    for (const Inst *Phi : llvm::reverse(Old))
      Renewed[*Phi] =
          Editor.insert(Header.front(), Phi->desc(), Phi->operands());

    auto Renew = [&](const Inst &User) {
      for (unsigned Index = 0; Index != User.numOperands(); ++Index)
        if (Value New = Renewed.lookup(User.operand(Index)))
          Editor.setOperand(User, Index, New);
    };
    llvm::for_each(Loop.instructions(), Renew);
    llvm::for_each(Loop.after().phis(), Renew);

    for (const Inst *Phi : Old) {
      if (!Phi->hasUses()) {
        Editor.erase(*Phi);
        continue;
      }
      SmallVector<Value, 4> Ways(Loop.after().predecessors().size(),
                                 Renewed[*Phi]);
      Editor.replace(
          *Phi, Editor.insertPhi(Loop.after(), Phi->bitSize(), Ways).result());
    }
  }

  /// Copies the header as it runs after that edge, and gives the condition.
  Value copyTest(const Construct &Loop, IfBranch Exit, unsigned Edge) {
    for (const Inst &Phi : Loop.first().phis())
      Copier.map(Phi, Phi.operand(Edge));
    for (const Inst &I : Loop.first().body())
      Copier.clone(I);
    return Copier.lookup(Exit.If->condition());
  }

  void testOnEntry(const Construct &Loop, IfBranch Exit) {
    B.standIn(Loop.opener());
    Value Condition = copyTest(Loop, Exit, 0);
    if (Condition.isConstant() && bool(Condition.asUInt()) != Exit.IsThen)
      return;

    const Construct &Guard =
        Flow.insertConstruct(Op::If, Loop.opener(), Condition, B.Loc);
    IfBranch Entered{&Guard, !Exit.IsThen};
    Flow.moveRange(Loop.opener(), Loop.after().firstNonPhi(), Entered.end());
    for (const Inst &Phi : Loop.after().phis()) {
      Value Ways[2];
      Ways[Entered.last().indexInSuccessor()] =
          Editor.insert(Loop.after().front(), Phi.desc(), Phi.operands());
      Ways[Entered.other().last().indexInSuccessor()] =
          Copier.lookup(Phi.incoming(Exit.last()));
      Editor.replace(
          Phi, Editor.insertPhi(Guard.after(), Phi.bitSize(), Ways).result());
    }
  }

  void testAtBottom(const Construct &Loop, IfBranch Exit) {
    B.moveToEnd(Loop.last());
    Value Condition = copyTest(Loop, Exit, 1);
    const Construct &Test =
        Flow.insertConstruct(Op::If, B.cursor(), Condition, B.Loc);
    const Block &Leaving = IfBranch{&Test, Exit.IsThen}.last();
    Flow.setJump(Leaving, Op::Break, &Loop);
    for (const Inst &Phi : Loop.after().phis())
      Editor.setOperand(Phi, Leaving.indexInSuccessor(),
                        Copier.lookup(Phi.incoming(Exit.last())));
  }

  FunctionEditor Editor;
  ControlFlowEditor Flow;
  Builder B;
  Cloner Copier;
  IdMap<Value> Renewed;
};

} // namespace

static void rotateLoops(FunctionEditor &Editor, PassContext &Context) {
  if (!Editor.function().count(Op::Loop))
    return;
  LoopRotator Rotator(Editor);
  forEachConstructInnerFirst(Editor.function(), [&](const Construct &C) {
    if (std::optional<IfBranch> Exit =
            C.isLoop() ? topExitOf(C, targetOf(Context)) : std::nullopt)
      Rotator.rotate(C, *Exit);
  });
}

constinit const FunctionPass nir::LoopRotation{
    {"rotate-loops", "Move the exit tests of loops to the bottom"},
    rotateLoops};
