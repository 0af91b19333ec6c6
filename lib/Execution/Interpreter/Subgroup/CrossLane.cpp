// Derivatives and subgroup operations.

#include "Units.h"

namespace nir::exec {

namespace {

uint64_t sourceLane(const Inst &I, unsigned Lane, uint64_t Selector,
                    unsigned SubgroupSize) {
  switch (I.op()) {
  case Op::ShuffleXor:
    return Lane ^ Selector;
  case Op::ShuffleUp:
    return Lane - Selector;
  case Op::ShuffleDown:
    return Lane + Selector;
  case Op::Rotate: {
    unsigned Size =
        I.get(attr::ClusterSize) ? I.get(attr::ClusterSize) : SubgroupSize;
    return Lane - Lane % Size + (Lane + Selector) % Size;
  }
  case Op::QuadBroadcast:
    return Selector < 4 ? (Lane & ~3U) | Selector : MaxLanes;
  case Op::QuadSwap:
    return Lane ^ I.get(attr::Index);
  default:
    return Selector;
  }
}

bool needsUniformSelector(Op O) {
  return O == Op::ReadInvocation || O == Op::Rotate;
}

class CrossLaneUnit : SubgroupUnit {
public:
  using SubgroupUnit::SubgroupUnit;
  void executeCrossLane(const Inst &I);

private:
  void executeVote(const Inst &I);
  void executeShuffle(const Inst &I);
  void executeReduction(const Inst &I);
};

void CrossLaneUnit::executeVote(const Inst &I) {
  const Register &Operand = reg(I.operand(0));
  unsigned First = *LanesOf(State.Active);
  LaneMask True = State.Active & ~Operand.equalTo(0);
  LaneMask Unknown = State.Active & Operand.Inexact;
  if (I.is(Op::VoteIEq) || I.is(Op::VoteFEq)) {
    Operation Equal = Operation::binary(
        I.is(Op::VoteFEq) ? Op::FEq : Op::IEq, I.operand(0).bitSize(),
        State.flagsOf(I), State.floatControls());
    Equal.ResultSize = 1;
    True = Unknown = 0;
    for (unsigned Lane : LanesOf(State.Active)) {
      Datum Same = Equal(Operand.get(First), Operand.get(Lane));
      True |= Same.Bits << Lane;
      Unknown |= !Same.isExact() << Lane;
    }
  }
  for (unsigned C = 1; C < I.numComponents(); ++C)
    result(I, C).fill(State.Active, 0);
  if (I.is(Op::Ballot)) {
    result(I).fill(State.Active, True);
  } else {
    // One lane that is certain can decide a vote.
    LaneMask Deciding = I.is(Op::VoteAny) ? True : State.Active & ~True;
    result(I).fill(State.Active, (Deciding != 0) == I.is(Op::VoteAny));
    if (Deciding & ~Unknown)
      return;
  }
  if (Unknown)
    result(I).forget(State.Active);
}

void CrossLaneUnit::executeShuffle(const Inst &I) {
  bool IsUndefined = needsUniformSelector(I.op()) &&
                     !reg(I.operand(1)).isUniform(State.Active);
  for (unsigned Lane : LanesOf(State.Active)) {
    Datum Selector = I.numOperands() > 1 ? lane(I.operand(1), Lane)
                                         : Datum{*LanesOf(State.Active)};
    uint64_t Source =
        sourceLane(I, Lane, Selector.Bits, State.Code.subgroupSize());
    bool Exists = Source < MaxLanes && (State.Active >> Source & 1);
    Datum Value = Exists ? lane(I.operand(0), Source) : Datum::unknown();
    result(I).set(Lane, Selector.isExact() && !IsUndefined
                            ? Value
                            : Datum::unknown(Value.Bits));
  }
}

void CrossLaneUnit::executeReduction(const Inst &I) {
  Op Combiner = I.get(attr::Reduction);
  Operation Combine =
      Operation::binary(Combiner, I.bitSize(), State.flagsOf(I) & ~flag::Exact,
                        State.floatControls());
  unsigned ClusterSize = I.is(Op::Reduce) ? I.get(attr::ClusterSize) : 0;
  if (ClusterSize == 0 || ClusterSize > MaxLanes)
    ClusterSize = MaxLanes;
  for (unsigned First = 0; First < MaxLanes; First += ClusterSize) {
    LaneMask Cluster = State.Active & firstLanes(ClusterSize) << First;
    Datum Total = {identityOf(Combiner, I.bitSize())};
    for (unsigned Lane : LanesOf(Cluster)) {
      Datum Before = Total;
      Datum Operand = lane(I.operand(0), Lane);
      Total = Lane == *LanesOf(Cluster) ? Operand : Combine(Total, Operand);
      result(I).set(Lane, I.is(Op::ExclusiveScan) ? Before : Total);
    }
    for (unsigned Lane : LanesOf(I.is(Op::Reduce) ? Cluster : 0))
      result(I).set(Lane, Total);
  }
}

void CrossLaneUnit::executeCrossLane(const Inst &I) {
  // Lanes that have ended must not change the values of those that have not.
  LaneMask Running = State.Active;
  if (State.Active & ~State.Terminated)
    State.Active &= ~State.Terminated;
  if (I.is(Op::Elect)) {
    result(I).fill(State.Active, 0);
    result(I).set(*LanesOf(State.Active), {1});
  } else if (I.has(op::Vote) || I.is(Op::Ballot)) {
    executeVote(I);
  } else if (I.has(op::LaneRead)) {
    executeShuffle(I);
  } else {
    executeReduction(I);
  }
  State.Active = Running;

  // Outside compute shaders, only a fragment's quad is the same on any device.
  Stage S = State.Code.shader().stage();
  bool InQuad = I.is(Op::QuadBroadcast) || I.is(Op::QuadSwap);
  bool Settled = S == Stage::Compute || (S == Stage::Fragment && InQuad);
  bool IsIdempotent = I.is(Op::ReadFirstInvocation) || I.has(op::Vote);
  if (State.MayStray || State.MayHaveEnded ||
      !(Settled || (IsIdempotent && reg(I.operand(0)).isUniform(State.Active))))
    result(I).forget(State.Active);
}

} // namespace

void executeCrossLane(SubgroupState &State, const Inst &I) {
  CrossLaneUnit(State).executeCrossLane(I);
}

/// Unless it is fine, a device may use either row or column of the quad.
Register derivativeOf(const SubgroupState &State, Value V, unsigned Axis) {
  const Inst &I = *State.Current;
  unsigned Step = 1 << Axis;
  // The first lane of each pair takes their difference.
  LaneMask Firsts = quadsOf(State.Active) & (Axis ? 0x3333 : 0x5555);
  Register Seconds, Differences, Result;
  for (unsigned Lane : LanesOf(Firsts))
    Seconds.set(Lane, State.reg(V).get(Lane | Step));
  const Register *Operands[] = {&Seconds, &State.reg(V)};
  Operation::binary(Op::FSub, V.bitSize(), State.flagsOf(I) & flag::Relaxed,
                    State.floatControls())
      .apply(Operands, Firsts, Differences);

  bool Fine = I.is(Op::DdxFine) || I.is(Op::DdyFine);
  bool Coarse = I.is(Op::DdxCoarse) || I.is(Op::DdyCoarse);
  for (unsigned Lane : LanesOf(State.Active)) {
    unsigned Own = Coarse ? Lane & ~3U : Lane;
    Datum Slope = Differences.get(Own & ~Step);
    if (!Fine)
      Slope = coverBoth(Slope, Differences.get((Own ^ 3) & ~Step), V.bitSize());
    LaneMask Missing =
        ~State.Active | State.MayStray | (State.MayHaveEnded & ~laneBit(Lane));
    bool WholeQuad = !(quadsOf(laneBit(Lane)) & Missing);
    Result.set(Lane, WholeQuad ? Slope : Datum::unknown(Slope.Bits));
  }
  return Result;
}

void executeDerivative(SubgroupState &State, const Inst &I) {
  unsigned Axis = I.is(Op::Ddy) || I.is(Op::DdyFine) || I.is(Op::DdyCoarse);
  State.result(I).assign(State.Active, derivativeOf(State, I.operand(0), Axis));
}

} // namespace nir::exec
