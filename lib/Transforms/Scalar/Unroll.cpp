// Unrolls loops whole. The copies of the body go inside the loop itself, so
// their breaks need no new target; once the original body is gone, the loop is
// a scope. Copies are folded as they are made, so exit tests vanish on the way.

#include "Branch.h"
#include "LoopExits.h"

#include "nir/Analysis/Loops.h"
#include "nir/IR/ControlFlowEditor.h"
#include "nir/IR/Limits.h"
#include "nir/Transforms/Cloner.h"
#include "nir/Transforms/Cost.h"
#include "nir/Transforms/Scalar.h"

using namespace nir;

/// Whether it indexes an array that constant indices would put in registers.
static bool indexesOwnArray(const Inst &I) {
  return I.is(Op::DerefArray) && !I.operand(1).isConstant() &&
         (I.mode() == Mode::Local || I.mode() == Mode::Private ||
          I.mode() == Mode::Input || I.mode() == Mode::Output ||
          I.mode() == Mode::Resource);
}

namespace {

struct UnrollLimits {
  uint32_t MaxTrips;
  uint64_t Budget;
};

class Unroller {
public:
  Unroller(FunctionEditor Editor, UnrollLimits Limits)
      : Editor(Editor), F(Editor.function()), Flow(Editor), B(Editor),
        Copier(B), Exits(Editor), Limits(Limits) {}

  /// Inner loops go first, so that the cost of the outer one is known. One that
  /// stays gets another chance in the copies, where its bounds may be
  /// constants.
  void run() {
    for (const Block *At = &F.entry(); At; At = At->next()) {
      const Construct *Loop = constructBefore(*At);
      if (!Loop || !Loop->isLoop())
        continue;
      std::optional<uint32_t> Trips = tripsToUnroll(*Loop);
      if (!Trips || !Exits.gather(*Loop))
        continue;
      unroll(*Loop, *Trips);
      At = HasInnerLoop ? &Loop->before() : &Loop->after();
    }
  }

private:
  std::optional<uint32_t> tripsToUnroll(const Construct &Loop) {
    // How far the source's wish, or an array to be freed, stretches the limits.
    constexpr uint32_t HintedTrips = 8, HintedBudget = 64, ArrayBudget = 16;
    UnrollHint Hint = Loop.opener().get(attr::Unroll);
    if (Hint == UnrollHint::Never)
      return std::nullopt;
    bool Wanted = Hint == UnrollHint::Always;
    std::optional<uint32_t> Trips =
        boundTrips(Loop, F.shader().info().Floats,
                   Limits.MaxTrips * (Wanted ? HintedTrips : 1));
    if (!Trips)
      return std::nullopt;

    uint64_t Budget = Limits.Budget * (Wanted ? HintedBudget : 1);
    uint64_t Cost = 0;
    uint64_t Size = 0;
    HasInnerLoop = false;
    for (const Inst &I : Loop.instructions()) {
      Cost += estimateCost(I) * *Trips;
      Size += *Trips + 1;
      HasInnerLoop |= I.is(Op::Loop);
      if (indexesOwnArray(I))
        Budget = std::max(Budget, Limits.Budget * ArrayBudget);
      if (Size > Limits.Budget * HintedBudget * 2)
        return std::nullopt;
    }
    bool Fits = (Cost <= Budget || *Trips <= 1) &&
                F.size() + Size <= limits::Instructions;
    return Fits ? Trips : std::nullopt;
  }

  void unroll(const Construct &Loop, uint32_t Trips) {
    const Block &Header = Loop.first();
    // An explicit continue would be copied.
    Flow.setJump(Loop.last(), Op::Fallthrough);
    // Its other branch keeps the original reachable while that is being copied.
    B = Builder(Editor, Header.firstNonPhi());
    const Construct &Copies = B.beginIf(B.boolean(true));

    SmallVector<Value, 16> Carried;
    for (uint32_t Trip = 0; Trip <= Trips && B.isReachable(); ++Trip) {
      Carried.clear();
      for (const Inst &Phi : Header.phis())
        Carried.push_back(Trip ? Copier.lookup(Phi.operand(1))
                               : Phi.operand(0));
      const Value *Next = Carried.begin();
      for (const Inst &Phi : Header.phis())
        Copier.map(Phi, *Next++);
      Copier.cloneRestOfList(Copies.after().front());
    }
    if (B.isReachable())
      B.jump(Op::Unreachable);

    Exits.redirectOutsideUses();
    Flow.foldIf(Copies, /*TakeThen=*/true);
    Flow.turnIntoScope(Loop);
  }

  FunctionEditor Editor;
  const Function &F;
  ControlFlowEditor Flow;
  Builder B;
  Cloner Copier;
  LoopExits Exits;
  UnrollLimits Limits;
  bool HasInnerLoop = false;
};

} // namespace

static void unrollLoops(FunctionEditor &Editor, PassContext &Context) {
  if (!Editor.function().count(Op::Loop))
    return;
  auto Clamped = [&](StringRef Name, int64_t Default) {
    return uint32_t(std::clamp<int64_t>(Context.parameter(Name, Default), 0,
                                        limits::Instructions));
  };
  Unroller(Editor, {Clamped("max-trips", 32), Clamped("budget", 1024)}).run();
}

constinit const FunctionPass nir::LoopUnrolling{
    {"unroll", "Unroll loops of known length", "max-trips budget"},
    unrollLoops};
