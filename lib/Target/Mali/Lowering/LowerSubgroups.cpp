// Expands subgroup operations, without loops.
//
// A butterfly needs every lane to pass on what it has gathered, so it is used
// only where all lanes are known to be active. Elsewhere each lane reads all
// the others directly.

#include "../ABI/Workgroup.h"
#include "Formula.h"
#include "Passes.h"
#include "nir/Analysis/Divergence.h"
#include "nir/IR/Walk.h"

#include <bit>

namespace nir::mali {
namespace {

constexpr unsigned QuadLanes = 4;

class SubgroupExpander {
public:
  SubgroupExpander(ShaderEditor Owner, Builder &B, unsigned WarpSize)
      : Owner(Owner), B(B), F(B), WarpSize(WarpSize) {}

  /// Null if the instruction stays as it is.
  Value expand(const Inst &I, bool AllActive, bool LaneIsUniform);

private:
  using enum Op;

  Value lane();
  Value firstLane() { return F(FindLsb, F.ballot(B.boolean(true))); }
  Value any(Value Condition) { return F(INe, F.ballot(Condition), 0); }
  Value readOrIdentity(Op Read, Value X, unsigned Lane, Op Combine);
  Value reduce(Value X, Op Combine, unsigned Lanes, bool AllActive);
  Value scan(Value X, Op Combine, bool Inclusive, bool AllActive);
  Value combineBooleans(const Inst &I, unsigned Lanes);
  Value shuffle(Value X, Value From, bool AllActive);

  ShaderEditor Owner;
  Builder &B;
  Formula F;
  const unsigned WarpSize;
};

Value SubgroupExpander::lane() {
  return B.load(
      B.derefVar(Owner.builtIn(BuiltIn::SubgroupInvocation, Mode::Input,
                               Context::scalarType(TypeKind::UInt, 32))));
}

/// An inactive lane is read as zero, which this turns into the identity.
Value SubgroupExpander::readOrIdentity(Op Read, Value X, unsigned Lane,
                                       Op Combine) {
  bool ZeroWillDo = Combine == FAdd && !(B.Flags & flag::PreserveSpecial);
  uint64_t Identity = ZeroWillDo ? 0 : identityOf(Combine, X.bitSize());
  return F(IXor, F.fromLane(Read, F(IXor, X, Identity), Lane), Identity);
}

/// Every lane combines the same values in the same order, or two that commute,
/// so that all get the same bits.
Value SubgroupExpander::reduce(Value X, Op Combine, unsigned Lanes,
                               bool AllActive) {
  if (AllActive) {
    for (unsigned Distance = 1; Distance != Lanes; Distance *= 2)
      X = F(Combine, X, F.fromLane(ShuffleXor, X, Distance));
    return X;
  }
  // This is the butterfly, with each lane doing its partners' steps as well.
  SmallVector<Value, 16> Terms = {X};
  for (unsigned Mask = 1; Mask != Lanes; ++Mask) {
    Terms.push_back(readOrIdentity(ShuffleXor, X, Mask, Combine));
    for (unsigned Done = Mask; Done % 2; Done /= 2) {
      Value Last = Terms.pop_back_val();
      Terms.back() = F(Combine, Terms.back(), Last);
    }
  }
  return Terms.front();
}

Value SubgroupExpander::scan(Value X, Op Combine, bool Inclusive,
                             bool AllActive) {
  Value Lane = lane();
  Value Prefix =
      Inclusive ? X : B.constant(X.bitSize(), identityOf(Combine, X.bitSize()));
  if (!AllActive) {
    for (unsigned Earlier = 0; Earlier != WarpSize - 1; ++Earlier) {
      Value With = F(Combine, Prefix,
                     readOrIdentity(ReadInvocation, X, Earlier, Combine));
      Prefix = F.select(F(ULt, Earlier, Lane), With, Prefix);
    }
    return Prefix;
  }
  for (unsigned Distance = 1; Distance != WarpSize; Distance *= 2) {
    Value Other = F.fromLane(ShuffleXor, X, Distance);
    Value With = F(Combine, Prefix, Other);
    Prefix = F.select(F(INe, F(IAnd, Lane, Distance), 0), With, Prefix);
    X = F(Combine, X, Other);
  }
  return Prefix;
}

Value SubgroupExpander::combineBooleans(const Inst &I, unsigned Lanes) {
  Op Combine = I.get(attr::Reduction);
  Value Bits = F.ballot(Combine == IAnd ? F(INot, I.operand(0)) : I.operand(0));
  if (!I.is(Reduce))
    Bits = F(IAnd, Bits,
             F(IAdd, F(IShl, I.is(InclusiveScan) ? 2 : 1, lane()), -1));
  else if (Lanes != WarpSize)
    Bits = F(IAnd, F(UShr, Bits, F(IAnd, lane(), -Lanes)), maskOfSize(Lanes));
  if (Combine == IXor)
    Bits = F(IAnd, F(BitCount, Bits), 1);
  return F(Combine == IAnd ? IEq : INe, Bits, 0);
}

/// Lanes may name different sources only within their quad.
Value SubgroupExpander::shuffle(Value X, Value From, bool AllActive) {
  Value Result;
  if (!AllActive) {
    for (unsigned Source = 0; Source != WarpSize; ++Source) {
      Value Read = F.fromLane(ReadInvocation, X, Source);
      Result = Result ? F.select(F(IEq, From, Source), Read, Result) : Read;
    }
    return Result;
  }
  Value InQuad = F(IAnd, From, QuadLanes - 1), Distance = F(IXor, From, lane());
  for (unsigned Quad = 0; Quad != WarpSize; Quad += QuadLanes) {
    Value Read = F.fromLane(QuadBroadcast,
                            Quad ? F.fromLane(ShuffleXor, X, Quad) : X, InQuad);
    Result = Result ? F.select(F(UGe, Distance, Quad), Read, Result) : Read;
  }
  return Result;
}

Value SubgroupExpander::expand(const Inst &I, bool AllActive,
                               bool LaneIsUniform) {
  if (I.is(Elect)) {
    Value First = AllActive ? B.int32(0) : firstLane();
    return F(IEq, lane(), First);
  }
  Value X = I.operand(0), Selector = I.operands().back();
  switch (I.op()) {
  case VoteAny:
    return any(X);
  case VoteAll:
    return F(INot, any(F(INot, X)));
  case VoteIEq:
  case VoteFEq:
    // A NaN differs from itself, whatever the flags allow elsewhere.
    B.Flags |= flag::PreserveSpecial;
    return F(INot, any(F(I.is(VoteIEq) ? INe : FNeu, X, F.fromSomeLane(X))));
  case ReadFirstInvocation:
    return F.fromLane(ReadInvocation, X, AllActive ? B.int32(0) : firstLane());
  case ReadInvocation:
    return {};
  case Shuffle:
    return LaneIsUniform ? F.fromLane(ReadInvocation, X, Selector)
                         : shuffle(X, Selector, AllActive);
  case ShuffleXor:
    return LaneIsUniform ? Value()
                         : shuffle(X, F(IXor, lane(), Selector), AllActive);
  case ShuffleUp:
  case ShuffleDown:
    return shuffle(X, F(I.is(ShuffleUp) ? ISub : IAdd, lane(), Selector),
                   AllActive);
  default:
    break;
  }

  unsigned Cluster =
      I.is(Reduce) || I.is(Rotate) ? I.get(attr::ClusterSize) : 0;
  unsigned Lanes =
      Cluster ? std::min(std::bit_ceil(Cluster), WarpSize) : WarpSize;
  if (I.is(Rotate)) {
    Value InCluster = F(IAnd, F(IAdd, lane(), Selector), Lanes - 1);
    return shuffle(X, F(IOr, F(IAnd, lane(), WarpSize - Lanes), InCluster),
                   AllActive);
  }
  if (I.bitSize() == 1)
    return combineBooleans(I, Lanes);
  // No later pass may regroup what every lane must compute alike.
  B.Flags |= flag::Exact;
  Op Combine = I.get(attr::Reduction);
  return I.is(Reduce) ? reduce(X, Combine, Lanes, AllActive)
                      : scan(X, Combine, I.is(InclusiveScan), AllActive);
}

bool needsSubgroupExpansion(Op O) {
  return has(O, op::Subgroup) && O != Op::Ballot && O != Op::QuadBroadcast &&
         O != Op::QuadSwap;
}

void lowerSubgroups(ShaderEditor &Owner, PassContext &Context) {
  const unsigned WarpSize = warpSizeOf(Context);
  FunctionEditor Editor = Owner.entryPoint();
  const Function &F = Editor.function();
  bool HasWork = false;
  for (unsigned O = NumALUOps; O != NumOps; ++O)
    HasWork |= needsSubgroupExpansion(Op(O)) && F.count(Op(O));
  if (!HasWork)
    return;

  // Expansions change no control flow, but the analysis does not know their
  // values: so everything is asked first.
  struct Task {
    const Inst *I;
    bool AllActive, LaneIsUniform;
  };
  SmallVector<Task, 16> Tasks;
  auto Lanes = F.get<SubgroupDivergence>();
  bool StartsFull = Owner.shader().stage() == Stage::Compute &&
                    numInvocations(Owner.shader()) % WarpSize == 0;
  forEachIntrinsic(F, [&](const Inst &I) {
    if (needsSubgroupExpansion(I.op()))
      Tasks.push_back({&I, StartsFull && !Lanes->isDivergent(I.block()),
                       I.numOperands() == 2 &&
                           !Lanes->isDivergent(I.operand(1), I.block())});
  });

  Builder B(Editor);
  for (auto [I, AllActive, LaneIsUniform] : Tasks) {
    B.standIn(*I);
    if (Value Expanded = SubgroupExpander(Owner, B, WarpSize)
                             .expand(*I, AllActive, LaneIsUniform))
      Editor.replace(*I, Expanded);
  }
}

} // namespace

constinit const ShaderPass SubgroupLowering{
    {"lower-subgroups", "Expand subgroup operations into reads of lanes", "",
     true},
    lowerSubgroups};

} // namespace nir::mali
