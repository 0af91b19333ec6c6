// The interpreter's main loop.

#include "Subgroup.h"

#include "Units.h"

namespace nir::exec {

void Subgroup::start(RunState &NewRun, StageMemory &Shared, const Function &F,
                     LaneMask Lanes, StageServices *Stage) {
  reset(NewRun, Shared, Lanes, Stage);
  AtBarrier = false;
  Trace.reset();
  if (Run->Flows)
    Trace.emplace(static_cast<SubgroupState &>(*this), Control);
  Control.start(F);
}

Error Subgroup::resume() {
  if (std::exchange(AtBarrier, false))
    FirstStamp = Run->Order.fenceSubgroup(FirstStamp);
  while (!isFinished() && !AtBarrier) {
    Current = &Control.advance();
    execute(*Current);
    if (++Run->Facts.Steps > Run->Inputs.StepLimit) [[unlikely]]
      fail("passes the limit of " + Twine(Run->Inputs.StepLimit) + " steps");
    if (Failure.empty()) [[likely]]
      continue;
    if (Trace)
      Trace->traceFailure();
    return makeError(Failure);
  }
  return Error::success();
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
  if (Run->UndefinedBits)
    makeUndefined(result(I),
                  O.findUndefined(Operands.data(), Active, result(I)),
                  O.ResultSize);
  if (Trace)
    Trace->traceArithmetic(I, Operands.data());
}

void Subgroup::execute(const Inst &I) {
  if (I.isALU())
    return executeALU(I);
  // Its register is set once and for all, but an unstable branch may have
  // reached it since.
  if (I.isDeref() && fixedCell(I) != Program::NoCell)
    return result(I).trust(AllLanes);
  if (Trace)
    Trace->traceTransfer(I);
  if (I.isDeref())
    return executeDeref(*this, I);
  if (I.isTerminator())
    return Control.executeTerminator(I);
  switch (I.op()) {
  case Op::LoadDeref:
    return executeLoadDeref(*this, I);
  case Op::StoreDeref:
    return executeStoreDeref(*this, I);
  case Op::SpecConst:
    return;
  case Op::LoadParam:
    return result(I).assign(writeMask(), argument(I));
  case Op::Call:
    return Control.executeCall(I);
  case Op::Barrier:
    AtBarrier = I.get(attr::ExecutionScope) > SyncScope::Subgroup;
    FirstStamp = Run->Order.fenceSubgroup(FirstStamp);
    return;
  case Op::DemoteIf:
  case Op::TerminateIf:
    return Control.executeDiscard(I, Active & ~reg(I.operand(0)).equalTo(0));
  case Op::IsHelper:
    for (unsigned Lane : LanesOf(Active))
      result(I).set(Lane, {(Helpers & laneBit(Lane)) != 0});
    return result(I).forget(Active & Unsure);
  case Op::EmitVertex:
  case Op::EndPrimitive:
    return executeEmit(I);
  case Op::LoadPreamble:
  case Op::StorePreamble:
    return executePreamble(*this, I);
  case Op::InterpAtCentroid:
  case Op::InterpAtSample:
  case Op::InterpAtOffset:
    return executeInterpolation(*this, I);
  case Op::LoadSystemValue:
    return fail("has a meaning only for one target");
  default:
    break;
  }
  if (I.has(op::Image))
    return executeImage(*this, I);
  if (I.has(op::Derivative))
    return executeDerivative(*this, I);
  if (I.has(op::CrossLane))
    return executeCrossLane(*this, I);
  executeMemory(*this, I);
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

} // namespace nir::exec
