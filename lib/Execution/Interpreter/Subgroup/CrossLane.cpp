// Derivatives and subgroup operations.

#include "Subgroup.h"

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

} // namespace

/// Unless it is fine, a device may use either row or column of the quad.
Datum Subgroup::derivative(Value V, unsigned Axis, bool Fine, unsigned Lane) {
  unsigned Step = 1 << Axis;
  Operation Subtract =
      Operation::binary(Op::FSub, V.bitSize(),
                        flagsOf(*Current) & flag::Relaxed, floatControls());
  auto Difference = [&](unsigned At) {
    return Subtract(lane(V, At | Step), lane(V, At & ~Step));
  };
  bool Coarse = Current->is(Op::DdxCoarse) || Current->is(Op::DdyCoarse);
  unsigned Own = Coarse ? Lane & ~3U : Lane;
  Datum Result = Difference(Own);
  if (!Fine)
    Result = coverBoth(Result, Difference(Own ^ 3), V.bitSize());
  LaneMask Missing = ~Active | Doubted | (MayHaveEnded & ~laneBit(Lane));
  bool WholeQuad = !(quadsOf(laneBit(Lane)) & Missing);
  return WholeQuad ? Result : Datum::unknown(Result.Bits);
}

void Subgroup::executeDerivative(const Inst &I) {
  unsigned Axis = I.is(Op::Ddy) || I.is(Op::DdyFine) || I.is(Op::DdyCoarse);
  bool Fine = I.is(Op::DdxFine) || I.is(Op::DdyFine);
  for (unsigned Lane : LanesOf(Active))
    result(I).set(Lane, derivative(I.operand(0), Axis, Fine, Lane));
}

void Subgroup::executeVote(const Inst &I) {
  const Register &Operand = reg(I.operand(0));
  unsigned First = *LanesOf(Active);
  LaneMask True = Active & ~Operand.equalTo(0);
  LaneMask Unknown = Active & Operand.Inexact;
  if (I.is(Op::VoteIEq) || I.is(Op::VoteFEq)) {
    Operation Equal =
        Operation::binary(I.is(Op::VoteFEq) ? Op::FEq : Op::IEq,
                          I.operand(0).bitSize(), flagsOf(I), floatControls());
    Equal.ResultSize = 1;
    True = Unknown = 0;
    for (unsigned Lane : LanesOf(Active)) {
      Datum Same = Equal(Operand.get(First), Operand.get(Lane));
      True |= Same.Bits << Lane;
      Unknown |= !Same.isExact() << Lane;
    }
  }
  for (unsigned C = 1; C < I.numComponents(); ++C)
    result(I, C).fill(Active, 0);
  if (I.is(Op::Ballot)) {
    result(I).fill(Active, True);
  } else {
    // One lane that is certain can decide a vote.
    LaneMask Deciding = I.is(Op::VoteAny) ? True : Active & ~True;
    result(I).fill(Active, (Deciding != 0) == I.is(Op::VoteAny));
    if (Deciding & ~Unknown)
      return;
  }
  if (Unknown)
    result(I).forget(Active);
}

void Subgroup::executeShuffle(const Inst &I) {
  bool IsUndefined =
      needsUniformSelector(I.op()) && !reg(I.operand(1)).isUniform(Active);
  for (unsigned Lane : LanesOf(Active)) {
    Datum Selector = I.numOperands() > 1 ? lane(I.operand(1), Lane)
                                         : Datum{*LanesOf(Active)};
    uint64_t Source = sourceLane(I, Lane, Selector.Bits, Code.subgroupSize());
    bool Exists = Source < MaxLanes && (Active >> Source & 1);
    Datum Value = Exists ? lane(I.operand(0), Source) : Datum::unknown();
    result(I).set(Lane, Selector.isExact() && !IsUndefined
                            ? Value
                            : Datum::unknown(Value.Bits));
  }
}

void Subgroup::executeReduction(const Inst &I) {
  Op Combiner = I.get(attr::Reduction);
  Operation Combine = Operation::binary(
      Combiner, I.bitSize(), flagsOf(I) & ~flag::Exact, floatControls());
  unsigned ClusterSize = I.is(Op::Reduce) ? I.get(attr::ClusterSize) : 0;
  if (ClusterSize == 0 || ClusterSize > MaxLanes)
    ClusterSize = MaxLanes;
  for (unsigned First = 0; First < MaxLanes; First += ClusterSize) {
    LaneMask Cluster = Active & firstLanes(ClusterSize) << First;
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

void Subgroup::executeCrossLane(const Inst &I) {
  // Lanes that have ended must not change the values of those that have not.
  LaneMask Running = Active;
  if (Active & ~Terminated)
    Active &= ~Terminated;
  if (I.is(Op::Elect)) {
    result(I).fill(Active, 0);
    result(I).set(*LanesOf(Active), {1});
  } else if (I.has(op::Vote) || I.is(Op::Ballot)) {
    executeVote(I);
  } else if (I.has(op::LaneRead)) {
    executeShuffle(I);
  } else {
    executeReduction(I);
  }
  Active = Running;

  // Outside compute shaders, only a fragment's quad is the same on any device.
  Stage S = Code.shader().stage();
  bool InQuad = I.is(Op::QuadBroadcast) || I.is(Op::QuadSwap);
  bool Settled = S == Stage::Compute || (S == Stage::Fragment && InQuad);
  bool IsIdempotent = I.is(Op::ReadFirstInvocation) || I.has(op::Vote);
  if (Doubted || MayHaveEnded ||
      !(Settled || (IsIdempotent && reg(I.operand(0)).isUniform(Active))))
    result(I).forget(Active);
}

} // namespace nir::exec
