// Hoists what every trip of a loop computes alike. Each hoisted value holds a
// register throughout the loop, so hoisting stops where it would cost occupancy
// or cause spills.

#include "Branch.h"

#include "nir/Analysis/Liveness.h"
#include "nir/Analysis/Numbering.h"
#include "nir/Transforms/Cost.h"
#include "nir/Transforms/Scalar.h"

using namespace nir;

namespace {

class InvariantHoister {
public:
  InvariantHoister(FunctionEditor Editor, int64_t Registers)
      : Editor(Editor), F(Editor.function()),
        Numbers(F.snapshot<BlockNumbering>()), Live(F.snapshot<Liveness>()) {
    // With half the registers, twice as many threads run.
    Limit = Live->maxPressure() <= Registers / 2 ? Registers / 2 : Registers;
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
    for (const Block *B = &Loop.first();; B = &B->opens()->after()) {
      for (const Inst *Next = &B->firstNonPhi(); !Next->isTerminator();) {
        const Inst &I = *std::exchange(Next, Next->next());
        if (isInvariant(I, Loop) && takeRegisters(I, Loop))
          Editor.move(I, Loop.opener());
      }
      if (!B->opens())
        break;
    }
    if (const Construct *Outer = Numbers->loopOf(Loop.before()))
      Added[*Outer] =
          std::max<int64_t>(Added[*Outer], Pressure - Live->pressure(*Outer));
  }

  bool isInvariant(const Inst &I, const Construct &Loop) const {
    // The header runs whenever the loop is reached.
    bool MayRunEarly =
        isSafeToSpeculate(I) || (I.isPure() && &I.block() == &Loop.first());
    return MayRunEarly && llvm::none_of(I.operands(), [&](Value Operand) {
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
  std::shared_ptr<const BlockNumbering> Numbers;
  std::shared_ptr<const Liveness> Live;
  /// What hoisting from inner loops has added to the pressure in each loop.
  IdMap<int64_t> Added;
  int64_t Limit;
  int64_t Pressure = 0;
};

} // namespace

static void hoistInvariants(FunctionEditor &Editor, PassContext &Context) {
  if (Editor.function().count(Op::Loop))
    InvariantHoister(Editor, Context.parameter("registers", 52)).run();
}

constinit const FunctionPass nir::InvariantHoisting{
    {"licm", "Hoist invariant instructions out of loops", "registers"},
    hoistInvariants};
