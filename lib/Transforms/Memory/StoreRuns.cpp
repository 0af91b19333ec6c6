// One sweep gathers stores until a load, a jump or a loop that matters ends the
// run. It is then cut back to the last barrier that could close it.

#include "StoreRuns.h"

#include "Building.h"
#include "nir/Analysis/Dominance.h"
#include "nir/Analysis/Numbering.h"

using namespace nir;

namespace {

class StoreRunFinder {
public:
  StoreRunFinder(const Function &F, const Variable &Array)
      : Array(Array), Tree(F.get<Dominance>()),
        Numbers(F.get<BlockNumbering>()) {
    for (const Inst *I = &F.entry().front(); I; I = I->next()) {
      if (I->is(Op::Loop) && !Open.Stores.empty() && absorb(I->construct()))
        I = &I->construct().last().terminator();
      else if (I->has(op::Reads | op::Writes | op::Terminator))
        visit(*I);
    }
    endRun();
  }

  SmallVector<StoreRun, 2> Runs;

private:
  bool accessesArray(const Inst &I) const {
    return (I.is(Op::LoadDeref) || I.is(Op::StoreDeref)) &&
           sharedVariableOf(I.operand(0)) == &Array;
  }

  /// Others may be waiting for a volatile or atomic one.
  bool isPlainStore(const Inst &I) const {
    return I.is(Op::StoreDeref) && accessesArray(I) &&
           !(I.get(attr::Access) & (access::Volatile | access::Atomic));
  }

  /// Adds the loop's stores to the run, unless something in it would end that.
  bool absorb(const Construct &Loop) {
    SmallVector<const Inst *, 4> Stores;
    for (const Inst &I : Loop.instructions()) {
      bool Jumps = I.is(Op::Break) || I.is(Op::Continue);
      if (isPlainStore(I))
        Stores.push_back(&I);
      else if (accessesArray(I) || I.is(Op::Barrier) || I.has(op::AnyEffect) ||
               I.is(Op::Return) ||
               (Jumps && !Numbers->contains(Loop, I.construct().first())))
        return false;
    }
    llvm::append_range(Open.Stores, Stores);
    HasLoop |= !Stores.empty();
    return true;
  }

  void visit(const Inst &I) {
    if (I.is(Op::Barrier) &&
        I.get(attr::ExecutionScope) >= SyncScope::Workgroup)
      return visitBarrier(I);
    if (isPlainStore(I)) {
      Open.Stores.push_back(&I);
      StoresSinceBarrier.push_back(&I);
      return;
    }
    const Block *Next = I.isTerminator() ? I.block().successor() : nullptr;
    if (accessesArray(I) || I.is(Op::Barrier) || I.has(op::AnyEffect) ||
        (Next && Next->isLoopHeader()) ||
        (I.isTerminator() && !I.is(Op::If) && !I.is(Op::Fallthrough))) {
      endRun();
      QuietSince = nullptr;
    }
  }

  bool precedesAlways(const Inst *Earlier, const Inst &I) const {
    return Earlier && Tree->dominates(Earlier->block(), I.block());
  }

  /// Whether every path from the run's first store leads to the barrier.
  bool leadsTo(const Inst &Barrier) const {
    const Construct *Around = Barrier.block().parent();
    if (!Around)
      return true;
    bool InElse = Around->isIf() &&
                  Tree->dominates(Around->firstOfElse(), Barrier.block());
    return Tree->dominates(InElse ? Around->firstOfElse() : Around->first(),
                           Open.Stores.front()->block());
  }

  /// A store before it races with no load if there has been none since the last
  /// barrier, or if every invocation has stored its whole element since.
  void visitBarrier(const Inst &Barrier) {
    auto IsCertain = [&](const Inst *Store) {
      return Store->operand(0)->operand(0).op() == Op::DerefVar &&
             precedesAlways(Store, Barrier);
    };
    if (!StoresSinceBarrier.empty() && leadsTo(Barrier) &&
        (precedesAlways(QuietSince, Barrier) ||
         llvm::any_of(StoresSinceBarrier, IsCertain))) {
      Open.Barrier = &Barrier;
      NumClosed = Open.Stores.size();
      Pays = NumClosed > 1 || HasLoop;
    }
    QuietSince = &Barrier;
    StoresSinceBarrier.clear();
  }

  void endRun() {
    Open.Stores.resize(NumClosed);
    if (Pays)
      Runs.push_back(Open);
    Open = {};
    StoresSinceBarrier.clear();
    NumClosed = 0;
    Pays = HasLoop = false;
  }

  const Variable &Array;
  AnalysisHandle<Dominance> Tree;
  AnalysisHandle<BlockNumbering> Numbers;
  /// Its first `NumClosed` stores precede its barrier.
  StoreRun Open;
  size_t NumClosed = 0;
  bool HasLoop = false;
  bool Pays = false;
  SmallVector<const Inst *, 4> StoresSinceBarrier;
  /// The last barrier, if no load may have come since.
  const Inst *QuietSince = nullptr;
};

} // namespace

SmallVector<StoreRun, 2> nir::findStoreRuns(const Function &F,
                                            const Variable &Array) {
  return StoreRunFinder(F, Array).Runs;
}
