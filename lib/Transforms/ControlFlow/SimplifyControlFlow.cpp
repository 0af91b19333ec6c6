// Brings control flow into the form that other passes look for:
//
//   - a jump to where its list leads anyway becomes an if with an else;
//   - beside any other jump, the other branch is empty;
//   - every loop repeats, and something breaks out of every scope;
//   - neighbouring ifs on one condition are one if.

#include "Branch.h"

#include "nir/IR/ControlFlowEditor.h"
#include "nir/Transforms/ControlFlow.h"

using namespace nir;

/// Whether two blocks that end lists lead to the same place.
static bool leadToSamePlace(const Block &A, const Block &B) {
  auto ReturnsNothing = [](const Block &Last) {
    const Inst &Jump = Last.terminator();
    return Jump.is(Op::Return) ? !Jump.numOperands()
                               : Jump.is(Op::Fallthrough) && !Last.parent();
  };
  if (const Block *Target = A.successor())
    return Target == B.successor();
  return ReturnsNothing(A) && ReturnsNothing(B);
}

/// Where a block would lead if it fell through.
static const Block *naturalSuccessor(const Block &B) {
  const Construct *Parent = B.parent();
  if (!Parent)
    return nullptr;
  return Parent->isLoop() ? &Parent->first() : &Parent->after();
}

static SmallVector<Value, 8> valuesPassedBy(const Block &B) {
  SmallVector<Value, 8> Passed;
  if (const Block *Target = B.successor())
    for (const Inst &Phi : Target->phis())
      Passed.push_back(Phi.incoming(B));
  return Passed;
}

namespace {

class ControlFlowSimplifier {
public:
  explicit ControlFlowSimplifier(FunctionEditor Editor)
      : Editor(Editor), F(Editor.function()), Flow(Editor) {}

  void run() {
    if (F.hasAny(Op::Break, Op::Continue, Op::Return, Op::Terminate,
                 Op::Unreachable, Op::Scope)) {
      flattenAroundJumps();
      nestJumps();
    }
    forEachConstructInnerFirst(F, [&](const Construct &C) {
      if (C.isIf())
        tidyIf(C);
      else
        dissolveIfIdle(C);
    });
  }

private:
  /// Goes outermost first, so that nothing is moved twice.
  void flattenAroundJumps() {
    for (const Block *B = &F.entry(); B;) {
      const Construct *C = B->opens();
      if (C && !C->isIf() && dissolveIfIdle(*C))
        continue;
      if (C && C->isIf())
        hoistSurvivingBranch(*C);
      B = B->next();
    }
  }

  bool dissolveIfIdle(const Construct &C) {
    if (C.isLoop()) {
      if (C.first().predecessors().size() > 1)
        return false;
      // The last block does not fall through, or it would be a back edge.
      Flow.turnIntoScope(C);
    }
    dropNeedlessJump(C.last());
    ArrayRef<const Block *> Ways = C.after().predecessors();
    if (Ways.size() > 1 || (Ways.size() == 1 && Ways.front() != &C.last()))
      return false;
    Flow.dissolveScope(C);
    return true;
  }

  void dropNeedlessJump(const Block &B) {
    if (B.successor() && B.successor() == naturalSuccessor(B))
      Flow.setJump(B, Op::Fallthrough);
  }

  /// if (c) { A } else { jump }  =>  if (c) {} else { jump } A
  void hoistSurvivingBranch(const Construct &If) {
    if (If.after().predecessors().empty())
      pullOutJump(If);
    // What follows is moved too, and in a nest again at each level.
    constexpr unsigned MaxFollowing = 256;
    if (If.after().predecessors().size() != 1 ||
        llvm::hasNItemsOrMore(If.after().instructions(), MaxFollowing))
      return;
    IfBranch Survivor{&If, If.lastOfThen().terminator().is(Op::Fallthrough)};
    resolvePhis(Editor, If.after());
    Flow.moveRange(Survivor.begin(), Survivor.end(), If.after().front());
  }

  /// if (c) { A jump } else { B jump' }  =>  if (c) { A jump } else { B } jump'
  void pullOutJump(const Construct &If) {
    const Block &After = If.after();
    IfBranch Chosen{&If,
                    If.lastOfThen().successor() &&
                        If.lastOfThen().successor() == naturalSuccessor(After)};
    if (!Chosen.last().successor())
      Chosen = Chosen.other();
    if (!Chosen.last().successor())
      return;
    SmallVector<Value, 8> Passed = valuesPassedBy(Chosen.last());
    Flow.setJump(After, Chosen.end().op(), &Chosen.end().construct());
    Flow.setJump(Chosen.last(), Op::Fallthrough);
    unsigned Index = 0;
    for (const Inst &Phi : After.successor()->phis())
      Editor.setOperand(Phi, After.indexInSuccessor(), Passed[Index++]);
  }

  /// Goes backwards, so that the rest of a list is one if by the time it moves.
  void nestJumps() {
    SmallVector<const Block *, 16> ListEnds;
    for (const Block &B : F.reverseBlocks()) {
      const Construct *C = B.opens();
      if (!C) {
        dropNeedlessJump(B);
        ListEnds.push_back(&B);
        continue;
      }
      ListEnds.pop_back_n(C->isIf() ? 2 : 1);
      if (C->isIf() && nestJump(*C, *ListEnds.back()))
        ListEnds.back() = &C->after();
    }
  }

  /// if (c) { A jump } B jump  =>  if (c) { A } else { B } jump
  bool nestJump(const Construct &If, const Block &ListEnd) {
    // A long switch is better left flat.
    constexpr unsigned MaxJumps = 64;
    const Block &After = If.after();
    if (After.predecessors().size() != 1)
      return false;
    IfBranch Jumping{&If, After.predecessors().front() == &If.last()};
    const Block *Target = ListEnd.successor();
    if (!leadToSamePlace(Jumping.last(), ListEnd) ||
        (Target && Target->predecessors().size() > MaxJumps))
      return false;

    resolvePhis(Editor, After);
    Flow.moveRange(After.front(), ListEnd.terminator(), Jumping.other().end());
    SmallVector<Value, 8> Passed = valuesPassedBy(Jumping.last());
    Flow.setJump(Jumping.last(), Op::Fallthrough);
    if (!Target)
      return true;
    const Value *Jumped = Passed.begin();
    for (const Inst &Phi : Target->phis()) {
      Value Ways[] = {Phi.incoming(After), *Jumped++};
      if (Ways[0] != Ways[1])
        Editor.setOperand(Phi, After.indexInSuccessor(),
                          Editor.insertPhi(After, Phi.bitSize(), Ways));
    }
    return true;
  }

  void tidyIf(const Construct &If) {
    if (If.after().predecessors().size() == 1)
      resolvePhis(Editor, If.after());
    IfBranch Then{&If, true};
    if (Then.doesNothing() && Then.other().doesNothing() &&
        !If.after().front().isPhi())
      return Flow.eraseConstruct(If);
    const Construct *Earlier = constructBefore(If.before());
    if (Earlier && Earlier->isIf() && canMerge(*Earlier, If))
      merge(*Earlier, If);
  }

  static bool canMerge(const Construct &Earlier, const Construct &Later) {
    const Block &Between = Later.before();
    if (Earlier.condition() != Later.condition() ||
        &Between.firstNonPhi() != &Later.opener() ||
        Between.predecessors().size() != 2 ||
        Later.after().predecessors().size() != 2)
      return false;
    // Past a break, the phis between the two would no longer be defined.
    return Between.empty() || llvm::none_of(Later.blocks(), [](const Block &B) {
             return B.terminator().is(Op::Break) ||
                    B.terminator().is(Op::Continue);
           });
  }

  /// if (c) { A } else { B } if (c) { C } else { D }
  ///   =>  if (c) { A C } else { B D }
  void merge(const Construct &Earlier, const Construct &Later) {
    const Block &Between = Later.before();
    bool HadPhis = !Between.empty();
    auto Along = [&](IfBranch Side, Value V) {
      bool IsMerged = V->isPhi() && &V->block() == &Between;
      return IsMerged ? V->incoming(Side.last()) : V;
    };
    for (IfBranch Side : IfBranch::both(Earlier)) {
      IfBranch Moved{&Later, Side.IsThen};
      if (HadPhis)
        for (const Inst &I : InstRange(&Moved.begin(), &Moved.end()))
          for (unsigned Index = 0; Index != I.numOperands(); ++Index)
            Editor.setOperand(I, Index, Along(Side, I.operand(Index)));
      Flow.moveRange(Moved.begin(), Moved.end(), Side.end());
    }
    for (const Inst &Phi : Later.after().phis()) {
      Value Ways[2];
      for (IfBranch Side : IfBranch::both(Earlier))
        Ways[Side.last().indexInSuccessor()] =
            Along(Side, Phi.incoming(IfBranch{&Later, Side.IsThen}.last()));
      Editor.replace(Phi,
                     Editor.insertPhi(Between, Phi.bitSize(), Ways).result());
    }
    Flow.eraseConstruct(Later);
    for (const Inst &Phi : Between.phis())
      Editor.eraseIfDead(Phi);
  }

  FunctionEditor Editor;
  const Function &F;
  ControlFlowEditor Flow;
};

} // namespace

static void simplifyControlFlow(FunctionEditor &Editor) {
  if (Editor.function().entry().opens())
    ControlFlowSimplifier(Editor).run();
}

constinit const FunctionPass nir::ControlFlowSimplification{
    {"simplify-cf", "Turn jumps into nested ifs, and remove idle constructs"},
    simplifyControlFlow};
