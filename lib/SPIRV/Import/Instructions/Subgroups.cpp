// Subgroup operations. Nothing here assumes a subgroup size.

#include "../../Correspondence.h"
#include "../Translation.h"

#include <bit>

using namespace nir;
using namespace nir::spirv;

static ValueVector loadBuiltIn(Translation &T, BuiltIn Which, const Type &Ty) {
  const Variable &Var = T.Editor.builtIn(Which, Mode::Input, Ty);
  if (!T.expect(haveSameShape(*Var.Ty, Ty), "a built-in has the wrong type"))
    return ValueVector(Ty.NumScalars, T.B.undef(Ty.BitSize));
  return T.B.load(T.B.derefVar(Var)).results();
}

/// The operands start at word `First`.
static void translateLaneOp(Translation &T, Op O, unsigned First) {
  if (O == Op::Elect)
    return T.defineScalars(T.B.create(InstDesc(O, 1)).result());
  StringRef Kinds = infoOf(O).operandKinds();
  ArrayRef<Value> Operand =
      T.vector(T.word(First), Kinds[0] == 'b' ? Numeric::Bool : Numeric::Any);
  if (T.failed())
    return;
  if (O == Op::Ballot)
    return T.defineScalars(
        T.B.create(InstDesc(O, 32, 4), Operand[0]).results());
  if (O == Op::VoteIEq && isOfClass(*T.Defs[T.In[First]].Ty, Numeric::Float))
    O = Op::VoteFEq;

  const bool IsVote = infoOf(O).resultKind() == 'b';
  InstDesc Desc(O, IsVote ? 1 : Operand[0].bitSize());
  Value Operands[2];
  if (Kinds.size() == 2)
    Operands[1] = T.int32(T.word(First + 1));
  if (O == Op::QuadSwap) {
    const uint32_t Direction = T.constantInt(T.word(First + 1));
    T.expect(Direction < 3, "the direction must be 0, 1 or 2");
    Desc.set(attr::Index, Direction + 1);
  }
  ValueVector Result;
  for (Value Scalar : Operand) {
    Operands[0] = Scalar;
    Result.push_back(T.B.create(Desc, {Operands, Kinds.size()}));
  }
  if (IsVote)
    Result = {combine(T, Op::IAnd, Result)};
  T.defineScalars(Result);
}

constexpr unsigned LargestCluster = 128;

/// The constant that gives the size of a cluster.
static Value clusterSize(Translation &T, Id Operand) {
  const Value Size = T.int32(Operand);
  T.expect(T.Defs[Operand].Number == RegionTree::Global,
           "the size of a cluster must be a constant");
  T.expect(!Size.isConstant() || (std::has_single_bit(Size.asUInt()) &&
                                  Size.asUInt() <= LargestCluster),
           "the size of a cluster must be a power of two up to 128");
  return Size;
}

/// Without a size the cluster is the subgroup. One that is yet to be
/// specialized gets a branch for each value that it may have.
static Value createInClusters(Builder &B, InstDesc Desc,
                              ArrayRef<Value> Operands, Value Size) {
  if (!Size)
    return B.create(Desc, Operands);
  if (Size.isConstant())
    return B.create(Desc.set(attr::ClusterSize, Size.asUInt()), Operands);
  Value Result = Operands[0];
  for (unsigned Lanes = 2; Lanes <= LargestCluster; Lanes *= 2) {
    const Construct &If = B.beginIf(B.alu(Op::IEq, Size, B.int32(Lanes)));
    Value OfSize = B.create(Desc.set(attr::ClusterSize, Lanes), Operands);
    B.end(If);
    Result = B.merge(If, OfSize, Result);
  }
  return Result;
}

static void translateRotation(Translation &T) {
  const Type &Ty = T.resultType(Numeric::Any);
  ArrayRef<Value> Operand =
      T.vector(T.word(4), Numeric::Any, Ty.NumScalars, Ty.BitSize);
  const Value Distance = T.int32(T.word(5));
  const Value Size = T.In.size() > 6 ? clusterSize(T, T.In[6]) : Value();
  T.defineEach(Ty, [&](unsigned Index) {
    return createInClusters(T.B, InstDesc(Op::Rotate, Ty.BitSize),
                            {Operand[Index], Distance}, Size);
  });
}

static void translateReduction(Translation &T, Op Combiner, Numeric Class) {
  const Type &Ty = T.resultType(Class);
  const auto Operation = spv::GroupOperation(T.word(4));
  std::optional<Op> O = toNir(GroupOperations, Operation);
  if (!T.expect(O.has_value(), "its group operation is not supported"))
    return;
  InstDesc Desc(*O, Ty.BitSize);
  Desc.set(attr::Reduction, Combiner);
  if (Class == Numeric::Float)
    Desc.Flags = T.B.Flags & FloatFlags;
  ArrayRef<Value> Operand =
      T.vector(T.word(5), Class, Ty.NumScalars, Ty.BitSize);
  const Value Size = Operation == spv::GroupOperation::ClusteredReduce
                         ? clusterSize(T, T.word(6))
                         : Value();
  T.defineEach(Ty, [&](unsigned Index) {
    return createInClusters(T.B, Desc, Operand[Index], Size);
  });
}

/// The words of a ballot, with only the lanes that are in one of the masks.
static ValueVector maskedBallot(Translation &T, Id Operand,
                                ArrayRef<BuiltIn> Masks) {
  const Type &Ty =
      Context::vectorType(Context::scalarType(TypeKind::UInt, 32), 4);
  ValueVector Lanes;
  for (BuiltIn Which : Masks) {
    ValueVector Words = loadBuiltIn(T, Which, Ty);
    for (unsigned Index = 0; Index != Lanes.size(); ++Index)
      Words[Index] = T.alu(Op::IOr, Words[Index], Lanes[Index]);
    Lanes = Words;
  }
  ArrayRef<Value> Ballot = T.vector(Operand, Numeric::Integer, 4, 32);
  for (unsigned Index = 0; Index != 4; ++Index)
    Lanes[Index] = T.alu(Op::IAnd, Lanes[Index], Ballot[Index]);
  return Lanes;
}

static void translateBallotQuery(Translation &T, spv::Op Opcode) {
  using enum spv::Op;
  constexpr BuiltIn AllLanes[] = {BuiltIn::SubgroupLtMask,
                                  BuiltIn::SubgroupGeMask};
  Value Result;
  if (Opcode == OpGroupNonUniformInverseBallot) {
    Result = combine(T, Op::IOr,
                     maskedBallot(T, T.word(4), BuiltIn::SubgroupEqMask));
    return T.defineScalars(T.alu(Op::INe, Result, T.B.int32(0)));
  }
  if (Opcode == OpGroupNonUniformBallotBitExtract) {
    Value Lane = T.int32(T.word(5));
    Result = pick(T, T.vector(T.word(4), Numeric::Integer, 4, 32),
                  T.alu(Op::UShr, Lane, T.B.int32(5)));
    Result = T.alu(
        Op::IAnd, T.alu(Op::UShr, Result, T.alu(Op::IAnd, Lane, T.B.int32(31))),
        T.B.int32(1));
    return T.defineScalars(T.alu(Op::INe, Result, T.B.int32(0)));
  }

  if (Opcode == OpGroupNonUniformBallotBitCount) {
    const auto Operation = spv::GroupOperation(T.word(4));
    ValueVector Words =
        Operation == spv::GroupOperation::Reduce
            ? maskedBallot(T, T.word(5), AllLanes)
            : maskedBallot(T, T.word(5),
                           Operation == spv::GroupOperation::InclusiveScan
                               ? BuiltIn::SubgroupLeMask
                               : BuiltIn::SubgroupLtMask);
    for (Value &Word : Words)
      Word = T.alu(Op::BitCount, Word);
    Result = combine(T, Op::IAdd, Words);
  } else {
    // An empty word gives -1, which loses either comparison.
    const bool Lowest = Opcode == OpGroupNonUniformBallotFindLSB;
    ValueVector Words = maskedBallot(T, T.word(4), AllLanes);
    for (unsigned Index = 0; Index != 4; ++Index)
      Words[Index] = T.alu(
          Op::IOr, T.alu(Lowest ? Op::FindLsb : Op::UFindMsb, Words[Index]),
          T.B.int32(32 * Index));
    Result = combine(T, Lowest ? Op::UMin : Op::IMax, Words);
  }
  T.defineScalars(
      T.B.convert(Op::U2U, T.resultType(Numeric::Integer).BitSize, Result));
}

bool spirv::translateSubgroup(Translation &T, spv::Op Opcode) {
  using enum spv::Op;
  if (std::optional<Op> O = toNir(OldSubgroupOpcodes, Opcode)) {
    translateLaneOp(T, *O, 3);
    return true;
  }
  if (std::optional<Op> Combiner = toNir(QuadVoteOpcodes, Opcode)) {
    T.defineScalars(createInClusters(
        T.B, InstDesc(Op::Reduce, 1).set(attr::Reduction, *Combiner),
        T.vector(T.word(3), Numeric::Bool, 1, 1), T.B.int32(LanesInQuad)));
    return true;
  }
  if ((Opcode < OpGroupNonUniformElect || Opcode > OpGroupNonUniformQuadSwap) &&
      Opcode != OpGroupNonUniformRotateKHR)
    return false;
  T.expect(syncScope(T, T.word(3)) == SyncScope::Subgroup,
           "its scope must be the subgroup");
  if (std::optional<Op> O = toNir(SubgroupOpcodes, Opcode))
    translateLaneOp(T, *O, 4);
  else if (std::optional<Op> Logical = toNir(LogicalReductionOpcodes, Opcode))
    translateReduction(T, *Logical, Numeric::Bool);
  else if (std::optional<Op> Combiner = toNir(ReductionOpcodes, Opcode))
    translateReduction(T, *Combiner,
                       op::isFloat(infoOf(*Combiner).resultKind())
                           ? Numeric::Float
                           : Numeric::Integer);
  else if (Opcode == OpGroupNonUniformRotateKHR)
    translateRotation(T);
  else
    translateBallotQuery(T, Opcode);
  return true;
}
