// Decides which lanes run which block next.

#include "ControlFlow.h"

namespace nir::exec {

void ControlFlow::selectFunction(const Function &F) {
  State.Layout = &State.Code.layoutOf(F);
  State.Values = State.Registers.data() + State.Layout->FirstRegister;
}

void ControlFlow::enterFunction(const Function &F, const Inst *Call) {
  Frames.push_back({nullptr, Call, &F});
  Frames.back().CallerSite = State.FirstSite;
  if (run().Flows)
    State.FirstSite = run().Flows->firstSite(
        F, Call ? std::optional(State.FirstSite + Call->id()) : std::nullopt);
  selectFunction(F);
  for (uint32_t Cell = 0; Cell < State.Layout->NumLocalCells; ++Cell)
    State.makeUndefined(State.Cells[State.Layout->FirstLocalCell + Cell],
                        AllLanes);
  enterBlock(F.entry(), State.Active);
}

void ControlFlow::enterBlock(const Block &B, LaneMask Lanes) {
  State.Code.markRun(State.Layout->FirstBlock + B.id());
  State.Active = Lanes;
  Next = &B.firstNonPhi();
}

/// Gives the phis of the block's successor their values for the active lanes.
void ControlFlow::takeEdge(const Block &From) {
  const Block *To = From.successor();
  if (!To)
    return;
  size_t Count = 0;
  for (const Inst &Phi : To->phis()) {
    Incoming.resize(std::max(Incoming.size(), Count + 1));
    Incoming[Count++] = reg(Phi.incoming(From));
  }
  Count = 0;
  for (const Inst &Phi : To->phis())
    result(Phi).assign(State.writeMask(), Incoming[Count++]);
}

void ControlFlow::executeCall(const Inst &I) {
  Register *Argument =
      State.Registers.data() + State.Code.layoutOf(I.callee()).FirstArgument;
  for (Value V : I.operands())
    *Argument++ = reg(V);
  enterFunction(I.callee(), &I);
}

/// The caller's registers for the result of this function; null if it has none.
Register *ControlFlow::callResults() {
  Frame &Callee = Frames.of(nullptr);
  if (!Callee.Call)
    return nullptr;
  return State.Registers.data() +
         State.Code.layoutOf(*(&Callee - 1)->Within).FirstRegister +
         Callee.Call->id();
}

void ControlFlow::executeReturn(const Inst &I) {
  Frames.of(nullptr).Finished |= State.Active;
  if (Register *Results = callResults())
    for (Value V : I.operands())
      Results++->assign(State.writeMask(), reg(V));
}

void ControlFlow::executeDiscard(const Inst &I, LaneMask Lanes) {
  LaneMask Unstable =
      I.is(Op::Terminate) ? 0 : reg(I.operand(0)).Inexact & State.Active;
  State.Helpers |= Lanes;
  State.Unsure = (State.Unsure & ~(Lanes & ~State.MayStray)) | Unstable;
  run().Facts.AccessesVary |= Unstable != 0;
  if (I.is(Op::DemoteIf))
    return;
  State.MayHaveEnded |= Unstable;
  // These go on as helpers, so that we learn what they write if they survive.
  if (!Frames.hasLoop()) {
    State.Terminated |= Lanes & Unstable;
    Lanes &= ~Unstable;
  }
  Branches.strayUntilEndOf(Frames.front(), Lanes & (State.MayStray | Unstable));
  State.Active &= ~Lanes;
  if (!State.Active)
    runWaitingLanes();
}

void ControlFlow::executeTerminator(const Inst &I) {
  const Function *Within = Frames.back().Within;
  if (I.is(Op::If)) {
    const Register &Condition = reg(I.operand(0));
    LaneMask Else = State.Active & Condition.equalTo(0);
    Frames.push_back({&I.construct(), nullptr, Within, Else});
    if (LaneMask Unstable = State.Active & Condition.Inexact) {
      Branches.noteBranch(Unstable);
      Else = Frames.back().Pending =
          Branches.steerPastTermination(I.construct(), Unstable, Else);
    }
    if (Else == State.Active)
      return runWaitingLanes();
    return enterBlock(I.construct().first(), State.Active & ~Else);
  }

  takeEdge(I.block());
  switch (I.op()) {
  case Op::Loop:
  case Op::Scope:
    Frames.push_back({&I.construct(), nullptr, Within});
    return enterBlock(I.construct().first(), State.Active);
  case Op::Fallthrough: {
    Frame &F = Frames.back();
    (F.Region && F.Region->isLoop() ? F.Pending : F.Finished) |= State.Active;
    break;
  }
  case Op::Break:
    Frames.of(&I.construct()).Finished |= State.Active;
    break;
  case Op::Continue:
    Frames.of(&I.construct()).Pending |= State.Active;
    break;
  case Op::Return:
    executeReturn(I);
    break;
  case Op::Terminate:
    return executeDiscard(I, State.Active);
  default:
    return State.fail("is reached");
  }
  runWaitingLanes();
}

/// No lane is active: goes on with those that wait in the innermost frame.
void ControlFlow::runWaitingLanes() {
  while (!Frames.empty()) {
    if (LaneMask Lanes = std::exchange(Frames.back().Pending, 0)) {
      const Construct &C = *Frames.back().Region;
      return enterBlock(C.isIf() ? C.firstOfElse() : C.first(), Lanes);
    }
    Frame Ended = Frames.pop_back_val();
    if (Ended.MayStray)
      Branches.noteEnd(Ended);
    if (Ended.Call) {
      selectFunction(*Frames.back().Within);
      State.FirstSite = Ended.CallerSite;
    }
    if (Ended.Finished && Ended.Region)
      return enterBlock(Ended.Region->after(), Ended.Finished);
    if (Ended.Finished && Ended.Call) {
      State.Active = Ended.Finished;
      Next = Ended.Call->next();
      return;
    }
  }
  Next = nullptr;
}

} // namespace nir::exec
