// Finds how far an unstable branch reaches, and forgets what is written there.

#include "UnstableBranches.h"

namespace nir::exec {

const Effects &UnstableBranches::effectsOf(const Frame &F) {
  return F.Region ? State.Code.effectsOf(*F.Region)
                  : State.Code.effectsOf(*F.Within);
}

/// The innermost frame is the if. Its jumps may widen its reach, and so may
/// those of each construct that it spreads to.
void UnstableBranches::noteBranch(LaneMask Lanes) {
  Frame *Reach = &Frames.back();
  while (Reach->Region) {
    const Effects &Changes = effectsOf(*Reach);
    if (!Changes.Returns && !Changes.JumpsTo)
      break;
    Reach = &Frames.of(Changes.Returns ? nullptr : Changes.JumpsTo);
  }
  if (effectsOf(*Reach).Discards || effectsOf(*Reach).Emits)
    State.Unsure |= Lanes;
  if (effectsOf(*Reach).Terminates)
    State.MayHaveEnded |= Lanes;
  strayUntilEndOf(*Reach, Lanes);
}

/// If a side only terminates, a lane that is not sure to take it takes the
/// other, as a helper, so that we learn what it writes if it survives. Returns
/// the lanes of the else side.
LaneMask UnstableBranches::steerPastTermination(const Construct &If,
                                                LaneMask Unstable,
                                                LaneMask Else) {
  // In a loop, a lane that goes on past its termination might never leave.
  if (Frames.hasLoop())
    return Else;
  if (If.first().firstNonPhi().is(Op::Terminate)) {
    State.Helpers |= Unstable & ~Else;
    State.Terminated |= Unstable & ~Else;
    return Else | Unstable;
  }
  if (If.firstOfElse().firstNonPhi().is(Op::Terminate)) {
    State.Helpers |= Unstable & Else;
    State.Terminated |= Unstable & Else;
    return Else & ~Unstable;
  }
  return Else;
}

void UnstableBranches::strayUntilEndOf(Frame &F, LaneMask Lanes) {
  if (!(Lanes & ~F.MayStray))
    return;
  run().Facts.AccessesVary = true;
  F.MayStray |= Lanes;
  State.MayStray |= Lanes;
  // Other invocations may look before the frame ends. No lane is named, so the
  // lane's own variables stay as they are on the path that it really takes.
  if (F.Within == Frames.back().Within)
    forgetEffects(effectsOf(F), 0);
}

void UnstableBranches::noteEnd(const Frame &F) {
  forgetEffects(effectsOf(F), F.MayStray);
  auto Forget = [&](Register *Base, const Inst &I) {
    for (unsigned C = 0; C < I.numComponents() && !I.is(Op::SpecConst); ++C)
      Base[I.id() + C].forget(F.MayStray);
  };
  if (F.Region) {
    for (const Inst &I : F.Region->instructions())
      Forget(State.Values, I);
    for (const Inst &Phi : F.Region->after().phis())
      Forget(State.Values, Phi);
  } else if (F.Call) {
    Forget(State.Registers.data() +
               State.Code.layoutOf(*Frames.back().Within).FirstRegister,
           *F.Call);
  }
  State.MayStray = 0;
  for (const Frame &Outer : Frames)
    State.MayStray |= Outer.MayStray;
}

void UnstableBranches::forgetEffects(const Effects &Changes, LaneMask Lanes) {
  for (const Variable *Var : Changes.Variables)
    State.forgetVariable(*Var, Lanes);
  for (const Inst *Reference : Changes.References) {
    // Whatever the lane, a reference is into one variable.
    Place P = Place::decode(
        State.argument(*Reference).get(*LanesOf(Lanes ? Lanes : State.Active)),
        Reference->mode());
    State.forgetVariable(State.Code.variable(P.Region), Lanes);
  }
  if (Changes.GroupMemory)
    State.Common->Group.Tracked.clobber();
  if (Changes.Scratch && Lanes)
    State.Scratch->Tracked.clobber();
  if (Changes.AnyBuffer)
    for (TrackedMemory &Memory : run().Memories)
      Memory.clobber();
}

} // namespace nir::exec
