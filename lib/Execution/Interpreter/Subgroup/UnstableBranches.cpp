// What becomes unknown when a lane takes a branch that might have gone the
// other way.

#include "Subgroup.h"

namespace nir::exec {

const Effects &Subgroup::effectsOf(const Frame &F) {
  return F.Region ? Code.effectsOf(*F.Region) : Code.effectsOf(*F.Within);
}

/// The innermost frame is the if. Its jumps may widen the doubt, and so may
/// those of each construct that it spreads to.
void Subgroup::doubtBranch(LaneMask Lanes) {
  Frame *Reach = &Frames.back();
  while (Reach->Region) {
    const Effects &Changes = effectsOf(*Reach);
    if (!Changes.Returns && !Changes.JumpsTo)
      break;
    Reach = &frameOf(Changes.Returns ? nullptr : Changes.JumpsTo);
  }
  if (effectsOf(*Reach).Discards || effectsOf(*Reach).Emits)
    Unsure |= Lanes;
  if (effectsOf(*Reach).Terminates)
    MayHaveEnded |= Lanes;
  doubtFrame(*Reach, Lanes);
}

/// There, a lane that goes on past its termination might never leave.
bool Subgroup::isInLoop() const {
  return llvm::any_of(
      Frames, [](const Frame &F) { return F.Region && F.Region->isLoop(); });
}

/// If a side only terminates, a lane that is not sure to take it takes the
/// other, as a helper, so that we learn what it writes if it survives. Returns
/// the lanes of the else side.
LaneMask Subgroup::steerPastTermination(const Construct &If, LaneMask Unstable,
                                        LaneMask Else) {
  if (isInLoop())
    return Else;
  if (If.first().firstNonPhi().is(Op::Terminate)) {
    Helpers |= Unstable & ~Else;
    Terminated |= Unstable & ~Else;
    return Else | Unstable;
  }
  if (If.firstOfElse().firstNonPhi().is(Op::Terminate)) {
    Helpers |= Unstable & Else;
    Terminated |= Unstable & Else;
    return Else & ~Unstable;
  }
  return Else;
}

void Subgroup::doubtFrame(Frame &F, LaneMask Lanes) {
  if (!(Lanes & ~F.Doubted))
    return;
  M->Facts.AccessesVary = true;
  F.Doubted |= Lanes;
  Doubted |= Lanes;
  // Other invocations may look before the frame ends. No lane is named, so the
  // lane's own variables stay as they are on the path that it really takes.
  if (F.Within == Frames.back().Within)
    forgetEffects(effectsOf(F), 0);
}

void Subgroup::settleDoubt(const Frame &F) {
  forgetEffects(effectsOf(F), F.Doubted);
  auto Forget = [&](Register *Base, const Inst &I) {
    for (unsigned C = 0; C < I.numComponents() && !I.is(Op::SpecConst); ++C)
      Base[I.id() + C].forget(F.Doubted);
  };
  if (F.Region) {
    for (const Inst &I : F.Region->instructions())
      Forget(Values, I);
    for (const Inst &Phi : F.Region->after().phis())
      Forget(Values, Phi);
  } else if (F.Call) {
    Forget(Registers.data() +
               Code.layoutOf(*Frames.back().Within).FirstRegister,
           *F.Call);
  }
  Doubted = 0;
  for (const Frame &Outer : Frames)
    Doubted |= Outer.Doubted;
}

void Subgroup::forgetVariable(const Variable &Var, LaneMask Lanes) {
  if (Code.isGroupMemory(Var.VarMode))
    return Common->Group.Tracked.clobber();
  if (!Var.isDescriptor()) {
    for (uint32_t Cell = 0; Cell < Var.Ty->NumScalars; ++Cell)
      Cells[Code.firstCell(Var) + Cell].forget(Lanes);
    return;
  }
  if (const DescriptorBinding *B =
          M->Inputs.findBinding(Var.Decor.Set, Var.Decor.Binding))
    for (const Descriptor &D : B->Elements)
      M->Memories[D.Image == NoResource ? D.Buffer
                                        : M->Inputs.Images[D.Image].Storage]
          .clobber();
}

void Subgroup::forgetEffects(const Effects &Changes, LaneMask Lanes) {
  for (const Variable *Var : Changes.Variables)
    forgetVariable(*Var, Lanes);
  for (const Inst *Reference : Changes.References) {
    // Whatever the lane, a reference is into one variable.
    Place P = Place::decode(
        argument(*Reference).get(*LanesOf(Lanes ? Lanes : Active)),
        Reference->mode());
    forgetVariable(Code.variable(P.Region), Lanes);
  }
  if (Changes.GroupMemory)
    Common->Group.Tracked.clobber();
  if (Changes.Scratch && Lanes)
    Scratch->Tracked.clobber();
  if (Changes.AnyBuffer)
    for (TrackedMemory &Memory : M->Memories)
      Memory.clobber();
}

} // namespace nir::exec
