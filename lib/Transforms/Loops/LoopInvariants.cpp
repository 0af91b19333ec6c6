// Hoists what every trip of a loop computes alike. Each hoisted value holds a
// register throughout the loop, so hoisting stops where it would cost occupancy
// or cause spills.

#include "../ControlFlow/Branch.h"

#include "nir/Analysis/Aliasing.h"
#include "nir/Analysis/Cost.h"
#include "nir/Analysis/Liveness.h"
#include "nir/Analysis/Numbering.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Loops.h"

using namespace nir;

static bool mayCutTripShort(const Inst &I) {
  return I.is(Op::Break) || I.is(Op::Continue) || I.is(Op::Return) ||
         I.is(Op::Terminate) || I.is(Op::TerminateIf) || I.is(Op::DemoteIf) ||
         I.has(op::AnyEffect);
}

/// Whether it is a load that gives the same value until that memory is written.
static bool isPlainLoad(const Inst &I, DomainSet Written) {
  constexpr uint8_t SeesOthers =
      access::Coherent | access::Volatile | access::Atomic | access::NonPrivate;
  return isLoadByOffset(I.op()) && !(I.get(attr::Access) & SeesOthers) &&
         !(domainsReadBy(I) & Written);
}

namespace {

class InvariantHoister {
public:
  InvariantHoister(FunctionEditor Editor, int64_t Registers,
                   const TargetInfo &Target)
      : Editor(Editor), F(Editor.function()), Target(Target),
        Numbers(F.get<BlockNumbering>()), Live(F.snapshot<Liveness>()) {
    int64_t ForAllThreads =
        Registers * Target.FullOccupancyRegisters / Target.Registers;
    Limit = Live->maxPressure() <= ForAllThreads ? ForAllThreads : Registers;
  }

  void run() {
    // Deeper nests would have the same instructions hoisted again and again.
    constexpr unsigned MaxDepth = 16;
    forEachConstructInnerFirst(F, [&](const Construct &C) {
      if (C.isLoop() && Numbers->loopDepth(C.first()) <= MaxDepth)
        hoistFrom(C);
    });
  }

private:
  /// Only the body's own list counts: what a branch holds may seldom be run.
  void hoistFrom(const Construct &Loop) {
    Pressure = Live->pressure(Loop) + Added[Loop];
    DomainSet Written = 0;
    for (const Inst &I : Loop.instructions())
      if (I.has(op::Writes))
        Written |= domainsWrittenBy(I);

    // A load may run early only if it runs whenever the loop is reached.
    bool Guarded = false;
    forEachInst(Loop, [&](const Inst &I) {
      Guarded |= mayCutTripShort(I);
      if (I.block().parent() != &Loop)
        return;
      bool MayRunEarly = isSafeToSpeculate(I, F.shader().stage(), Target) ||
                         (!Guarded && (I.isPure() || isPlainLoad(I, Written)));
      if (MayRunEarly && hasInvariantOperands(I, Loop) &&
          takeRegisters(I, Loop))
        Editor.move(I, Loop.opener());
    });
    if (const Construct *Outer = Numbers->loopOf(Loop.before()))
      Added[*Outer] =
          std::max<int64_t>(Added[*Outer], Pressure - Live->pressure(*Outer));
  }

  bool hasInvariantOperands(const Inst &I, const Construct &Loop) const {
    return llvm::none_of(I.operands(), [&](Value Operand) {
      return Numbers->contains(Loop, Operand);
    });
  }

  /// Accounts for the results, less the operands that the loop no longer needs.
  bool takeRegisters(const Inst &I, const Construct &Loop) {
    int64_t Growth = 0;
    for (Value Result : I.results())
      Growth += Result.numUses() ? registersFor(Result) : 0;
    for (Value Operand : I.operands())
      if (Operand.numUses() == 1 && !Operand->isFloating() &&
          Numbers->loopOf(Operand->block()) == Numbers->loopOf(Loop.before()))
        Growth -= registersFor(Operand);
    if (Growth > 0 && Pressure + Growth > Limit)
      return false;
    Pressure += Growth;
    return true;
  }

  FunctionEditor Editor;
  const Function &F;
  const TargetInfo &Target;
  AnalysisHandle<BlockNumbering> Numbers;
  Snapshot<Liveness> Live;
  /// What hoisting from inner loops has added to the pressure in each loop.
  IdMap<int64_t> Added;
  int64_t Limit;
  int64_t Pressure = 0;
};

} // namespace

static void hoistInvariants(FunctionEditor &Editor, PassContext &Context) {
  if (!Editor.function().count(Op::Loop))
    return;
  // A spill in a loop costs far more than hoisting gains, so keep well clear.
  constexpr int64_t Margin = int64_t(3) * HiddenRegisters;
  const TargetInfo &Target = targetOf(Context);
  int64_t Registers = Context.parameter("registers", Target.Registers - Margin);
  InvariantHoister(Editor, std::clamp<int64_t>(Registers, 0, INT32_MAX), Target)
      .run();
}

constinit const FunctionPass nir::InvariantHoisting{
    {"licm", "Hoist invariant instructions out of loops", "registers"},
    hoistInvariants};
