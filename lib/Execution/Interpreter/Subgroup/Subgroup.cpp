// The interpreter's main loop, and structured control flow under a lane mask.

#include "Subgroup.h"

namespace nir::exec {

Subgroup::Subgroup(Program &Code)
    : Code(Code), Registers(Code.numRegisters()), Cells(Code.numCells()) {
  for (auto [Index, Bits] : Code.constants())
    Registers[Index].fill(AllLanes, Bits);
  for (auto [Index, Var] : Code.fixedDerefs())
    Registers[Index].fill(AllLanes,
                          Place::encode(Var->Id, Code.fixedCell(Index)));
}

void Subgroup::start(RunState &Run, StageMemory &Shared, const Function &F,
                     LaneMask Lanes, StageServices *Stage) {
  M = &Run;
  Common = &Shared;
  Services = Stage;
  Launched = Active = Lanes;
  Helpers = Unsure = Doubted = MayHaveEnded = Terminated = 0;
  HeededFlags = ~(Run.Inputs.FullPrecision ? flag::Relaxed : 0);
  AtBarrier = false;
  FirstStamp = Run.Order.beginSubgroup();
  Failure.clear();
  Frames.clear();
  for (uint32_t Cell = 0; Cell < Code.numGlobalCells(); ++Cell)
    makeUndefined(Cells[Cell], AllLanes);
  for (auto [Index, Size] : Code.undefs())
    makeUndefined(Registers[Index], AllLanes, Size);
  if (size_t Size = Code.shader().info().ScratchSize)
    Scratch.emplace(Size * MaxLanes, Run.Order, Run.Races.None);
  if (Run.Flows)
    traceInputs();
  enterFunction(F, nullptr);
}

std::string Subgroup::describe(const Twine &Problem) const {
  std::string Text = std::string(nameOf(Code.shader().stage())) + " shader: ";
  if (SourceLoc Loc = Current->loc())
    Text += (Code.shader().context().sourceFiles()[Loc.File].Name + ":" +
             Twine(unsigned{Loc.Line}) + ": ")
                .str();
  return (Text + infoOf(Current->op()).Name + " " + Problem).str();
}

void Subgroup::fail(const Twine &Problem) {
  if (!Failure.empty())
    return;
  Failure = describe(Problem);
  if (M->Flows)
    traceFailure();
}

void Subgroup::noteHazard(const Twine &Problem) {
  // A search has no use for the rest of the run.
  if (M->Flows)
    fail(Problem);
  else if (M->Facts.Hazard.empty())
    M->Facts.Hazard = describe(Problem);
}

Error Subgroup::resume() {
  if (std::exchange(AtBarrier, false))
    FirstStamp = M->Order.fenceSubgroup(FirstStamp);
  while (Next && !AtBarrier) {
    Current = Next;
    Next = Current->next();
    execute(*Current);
    if (++M->Facts.Steps > M->Inputs.StepLimit) [[unlikely]]
      fail("passes the limit of " + Twine(M->Inputs.StepLimit) + " steps");
    if (!Failure.empty()) [[unlikely]]
      return makeError(Failure);
  }
  return Error::success();
}

void Subgroup::makeUndefined(Register &R, LaneMask Lanes, unsigned Size) const {
  if (M->UndefinedBits)
    R.fill(Lanes, *M->UndefinedBits & maskOfSize(Size));
  R.forget(Lanes);
}

void Subgroup::executeALU(const Inst &I) {
  Operation O = {I.op(),
                 static_cast<uint8_t>(I.bitSize()),
                 static_cast<uint8_t>(I.numOperands()),
                 flagsOf(I),
                 {},
                 &floatControls(),
                 Code.options().SpirvShifts};
  // Before the rasteriser, `exact` may only mean that an output is invariant.
  if (precedesRasteriser(Code.shader().stage()))
    O.Flags &= ~flag::Exact;
  std::array<const Register *, MaxALUOperands> Operands = {};
  for (unsigned Index = 0; Index < O.NumOperands; ++Index) {
    Value V = I.operand(Index);
    Operands[Index] = &reg(V);
    O.OperandSizes[Index] = V.bitSize();
  }
  O.apply(Operands.data(), Active, result(I));
  if (M->UndefinedBits)
    makeUndefined(result(I),
                  O.findUndefined(Operands.data(), Active, result(I)),
                  O.ResultSize);
  if (M->Flows)
    traceArithmetic(I, Operands.data());
}

void Subgroup::execute(const Inst &I) {
  if (I.isALU())
    return executeALU(I);
  // Its register is set once and for all, but doubt may have reached it since.
  if (I.isDeref() && fixedCell(I) != Program::NoCell)
    return result(I).trust(AllLanes);
  if (M->Flows)
    traceTransfer(I);
  if (I.isDeref())
    return executeDeref(I);
  if (I.isTerminator())
    return executeTerminator(I);
  switch (I.op()) {
  case Op::LoadDeref:
    return executeLoadDeref(I);
  case Op::StoreDeref:
    return executeStoreDeref(I);
  case Op::SpecConst:
    return;
  case Op::LoadParam:
    return result(I).assign(writeMask(), argument(I));
  case Op::Call:
    return executeCall(I);
  case Op::Barrier:
    AtBarrier = I.get(attr::ExecutionScope) > SyncScope::Subgroup;
    FirstStamp = M->Order.fenceSubgroup(FirstStamp);
    return;
  case Op::DemoteIf:
  case Op::TerminateIf:
    return executeDiscard(I, Active & ~reg(I.operand(0)).equalTo(0));
  case Op::IsHelper:
    for (unsigned Lane : LanesOf(Active))
      result(I).set(Lane, {(Helpers & laneBit(Lane)) != 0});
    return result(I).forget(Active & Unsure);
  case Op::EmitVertex:
  case Op::EndPrimitive:
    return executeEmit(I);
  case Op::LoadPreamble:
  case Op::StorePreamble:
    return executePreamble(I);
  case Op::InterpAtCentroid:
  case Op::InterpAtSample:
  case Op::InterpAtOffset:
    return executeInterpolation(I);
  case Op::LoadSystemValue:
    return fail("has a meaning only for one target");
  default:
    break;
  }
  if (I.has(op::Image))
    return executeImage(I);
  if (I.has(op::Derivative))
    return executeDerivative(I);
  if (I.has(op::CrossLane))
    return executeCrossLane(I);
  executeMemory(I);
}

void Subgroup::selectFunction(const Function &F) {
  Layout = &Code.layoutOf(F);
  Values = Registers.data() + Layout->FirstRegister;
}

void Subgroup::enterFunction(const Function &F, const Inst *Call) {
  Frames.push_back({nullptr, Call, &F});
  Frames.back().CallerSite = FirstSite;
  if (M->Flows)
    FirstSite = M->Flows->firstSite(
        F, Call ? std::optional(FirstSite + Call->id()) : std::nullopt);
  selectFunction(F);
  for (uint32_t Cell = 0; Cell < Layout->NumLocalCells; ++Cell)
    makeUndefined(Cells[Layout->FirstLocalCell + Cell], AllLanes);
  enterBlock(F.entry(), Active);
}

void Subgroup::enterBlock(const Block &B, LaneMask Lanes) {
  Code.markRun(Layout->FirstBlock + B.id());
  Active = Lanes;
  Next = &B.firstNonPhi();
}

/// Gives the phis of the block's successor their values for the active lanes.
void Subgroup::takeEdge(const Block &From) {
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
    result(Phi).assign(writeMask(), Incoming[Count++]);
}

/// The innermost frame of that construct; for null, that of the current call.
Subgroup::Frame &Subgroup::frameOf(const Construct *Region) {
  return *llvm::find_if(llvm::reverse(Frames),
                        [&](const Frame &F) { return F.Region == Region; });
}

void Subgroup::executeCall(const Inst &I) {
  Register *Argument =
      Registers.data() + Code.layoutOf(I.callee()).FirstArgument;
  for (Value V : I.operands())
    *Argument++ = reg(V);
  enterFunction(I.callee(), &I);
}

/// The caller's registers for the result of this function; null if it has none.
Register *Subgroup::callResults() {
  Frame &Callee = frameOf(nullptr);
  if (!Callee.Call)
    return nullptr;
  return Registers.data() +
         Code.layoutOf(*(&Callee - 1)->Within).FirstRegister +
         Callee.Call->id();
}

void Subgroup::executeReturn(const Inst &I) {
  frameOf(nullptr).Finished |= Active;
  if (Register *Results = callResults())
    for (Value V : I.operands())
      Results++->assign(writeMask(), reg(V));
}

void Subgroup::executeDiscard(const Inst &I, LaneMask Lanes) {
  LaneMask Unstable =
      I.is(Op::Terminate) ? 0 : reg(I.operand(0)).Inexact & Active;
  Helpers |= Lanes;
  Unsure = (Unsure & ~(Lanes & ~Doubted)) | Unstable;
  M->Facts.AccessesVary |= Unstable != 0;
  if (I.is(Op::DemoteIf))
    return;
  MayHaveEnded |= Unstable;
  // These go on as helpers, so that we learn what they write if they survive.
  if (!isInLoop()) {
    Terminated |= Lanes & Unstable;
    Lanes &= ~Unstable;
  }
  doubtFrame(Frames.front(), Lanes & (Doubted | Unstable));
  Active &= ~Lanes;
  if (!Active)
    runWaitingLanes();
}

void Subgroup::executeEmit(const Inst &I) {
  // Only stream 0 is rasterised.
  if (I.get(attr::Index) == 0)
    for (unsigned Lane : LanesOf(Active))
      I.is(Op::EmitVertex) ? Services->emitVertex(*this, Lane)
                           : Services->endPrimitive(Lane);
  if (I.is(Op::EmitVertex))
    for (const InterfaceScalar &Output : Code.outputs())
      Cells[Output.Cell].forget(Active);
}

void Subgroup::executeTerminator(const Inst &I) {
  const Function *Within = Frames.back().Within;
  if (I.is(Op::If)) {
    const Register &Condition = reg(I.operand(0));
    LaneMask Else = Active & Condition.equalTo(0);
    Frames.push_back({&I.construct(), nullptr, Within, Else});
    if (LaneMask Unstable = Active & Condition.Inexact) {
      doubtBranch(Unstable);
      Else = Frames.back().Pending =
          steerPastTermination(I.construct(), Unstable, Else);
    }
    if (Else == Active)
      return runWaitingLanes();
    return enterBlock(I.construct().first(), Active & ~Else);
  }

  takeEdge(I.block());
  switch (I.op()) {
  case Op::Loop:
  case Op::Scope:
    Frames.push_back({&I.construct(), nullptr, Within});
    return enterBlock(I.construct().first(), Active);
  case Op::Fallthrough: {
    Frame &F = Frames.back();
    (F.Region && F.Region->isLoop() ? F.Pending : F.Finished) |= Active;
    break;
  }
  case Op::Break:
    frameOf(&I.construct()).Finished |= Active;
    break;
  case Op::Continue:
    frameOf(&I.construct()).Pending |= Active;
    break;
  case Op::Return:
    executeReturn(I);
    break;
  case Op::Terminate:
    return executeDiscard(I, Active);
  default:
    return fail("is reached");
  }
  runWaitingLanes();
}

/// No lane is active: goes on with those that wait in the innermost frame.
void Subgroup::runWaitingLanes() {
  while (!Frames.empty()) {
    if (LaneMask Lanes = std::exchange(Frames.back().Pending, 0)) {
      const Construct &C = *Frames.back().Region;
      return enterBlock(C.isIf() ? C.firstOfElse() : C.first(), Lanes);
    }
    Frame Ended = Frames.pop_back_val();
    if (Ended.Doubted)
      settleDoubt(Ended);
    if (Ended.Call) {
      selectFunction(*Frames.back().Within);
      FirstSite = Ended.CallerSite;
    }
    if (Ended.Finished && Ended.Region)
      return enterBlock(Ended.Region->after(), Ended.Finished);
    if (Ended.Finished && Ended.Call) {
      Active = Ended.Finished;
      Next = Ended.Call->next();
      return;
    }
  }
  Next = nullptr;
}

} // namespace nir::exec
