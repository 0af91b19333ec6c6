// Subgroup operations. Nothing here assumes a subgroup size.

#include "../Correspondence.h"
#include "Importer.h"

#include <bit>

using namespace nir;
using namespace nir::spirv;

ValueVector Importer::loadBuiltIn(BuiltIn Which, const Type &Ty) {
  const Variable &Var = Editor.builtIn(Which, Mode::Input, Ty);
  if (!expect(haveSameShape(*Var.Ty, Ty), "a built-in has the wrong type"))
    return ValueVector(Ty.NumScalars, B.undef(Ty.BitSize));
  return B.load(B.derefVar(Var)).results();
}

/// The operands start at word `First`.
void Importer::translateLaneOp(Op O, unsigned First) {
  if (O == Op::Elect)
    return defineScalars(B.create(InstDesc(O, 1)).result());
  StringRef Kinds = infoOf(O).operandKinds();
  ArrayRef<Value> Operand =
      vector(word(First), Kinds[0] == 'b' ? Numeric::Bool : Numeric::Any);
  if (failed())
    return;
  if (O == Op::Ballot)
    return defineScalars(B.create(InstDesc(O, 32, 4), Operand[0]).results());
  if (O == Op::VoteIEq && isOfClass(*Defs[In[First]].Ty, Numeric::Float))
    O = Op::VoteFEq;

  const bool IsVote = infoOf(O).resultKind() == 'b';
  InstDesc Desc(O, IsVote ? 1 : Operand[0].bitSize());
  Value Operands[2];
  if (Kinds.size() == 2)
    Operands[1] = int32(word(First + 1));
  if (O == Op::QuadSwap) {
    const uint32_t Direction = constantInt(word(First + 1));
    expect(Direction < 3, "the direction must be 0, 1 or 2");
    Desc.set(attr::Index, Direction + 1);
  }
  ValueVector Result;
  for (Value Scalar : Operand) {
    Operands[0] = Scalar;
    Result.push_back(B.create(Desc, {Operands, Kinds.size()}));
  }
  if (IsVote)
    Result = {combine(Op::IAnd, Result)};
  defineScalars(Result);
}

constexpr unsigned LargestCluster = 128;

/// The constant that gives the size of a cluster.
Value Importer::clusterSize(Id Operand) {
  const Value Size = int32(Operand);
  expect(Defs[Operand].Number == RegionTree::Global,
         "the size of a cluster must be a constant");
  expect(!Size.isConstant() || (std::has_single_bit(Size.asUInt()) &&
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

void Importer::translateRotation() {
  const Type &Ty = resultType(Numeric::Any);
  ArrayRef<Value> Operand =
      vector(word(4), Numeric::Any, Ty.NumScalars, Ty.BitSize);
  const Value Distance = int32(word(5));
  const Value Size = In.size() > 6 ? clusterSize(In[6]) : Value();
  defineEach(Ty, [&](unsigned Index) {
    return createInClusters(B, InstDesc(Op::Rotate, Ty.BitSize),
                            {Operand[Index], Distance}, Size);
  });
}

void Importer::translateReduction(Op Combiner, Numeric Class) {
  const Type &Ty = resultType(Class);
  const auto Operation = spv::GroupOperation(word(4));
  std::optional<Op> O = toNir(GroupOperations, Operation);
  if (!expect(O.has_value(), "its group operation is not supported"))
    return;
  InstDesc Desc(*O, Ty.BitSize);
  Desc.set(attr::Reduction, Combiner);
  if (Class == Numeric::Float)
    Desc.Flags = B.Flags & FloatFlags;
  ArrayRef<Value> Operand = vector(word(5), Class, Ty.NumScalars, Ty.BitSize);
  const Value Size = Operation == spv::GroupOperation::ClusteredReduce
                         ? clusterSize(word(6))
                         : Value();
  defineEach(Ty, [&](unsigned Index) {
    return createInClusters(B, Desc, Operand[Index], Size);
  });
}

/// The words of a ballot, with only the lanes that are in one of the masks.
ValueVector Importer::maskedBallot(Id Operand, ArrayRef<BuiltIn> Masks) {
  const Type &Ty =
      Context::vectorType(Context::scalarType(TypeKind::UInt, 32), 4);
  ValueVector Lanes;
  for (BuiltIn Which : Masks) {
    ValueVector Words = loadBuiltIn(Which, Ty);
    for (unsigned Index = 0; Index != Lanes.size(); ++Index)
      Words[Index] = alu(Op::IOr, Words[Index], Lanes[Index]);
    Lanes = Words;
  }
  ArrayRef<Value> Ballot = vector(Operand, Numeric::Integer, 4, 32);
  for (unsigned Index = 0; Index != 4; ++Index)
    Lanes[Index] = alu(Op::IAnd, Lanes[Index], Ballot[Index]);
  return Lanes;
}

void Importer::translateBallotQuery(spv::Op Opcode) {
  using enum spv::Op;
  constexpr BuiltIn AllLanes[] = {BuiltIn::SubgroupLtMask,
                                  BuiltIn::SubgroupGeMask};
  Value Result;
  if (Opcode == OpGroupNonUniformInverseBallot) {
    Result = combine(Op::IOr, maskedBallot(word(4), BuiltIn::SubgroupEqMask));
    return defineScalars(alu(Op::INe, Result, B.int32(0)));
  }
  if (Opcode == OpGroupNonUniformBallotBitExtract) {
    Value Lane = int32(word(5));
    Result = pick(vector(word(4), Numeric::Integer, 4, 32),
                  alu(Op::UShr, Lane, B.int32(5)));
    Result =
        alu(Op::IAnd, alu(Op::UShr, Result, alu(Op::IAnd, Lane, B.int32(31))),
            B.int32(1));
    return defineScalars(alu(Op::INe, Result, B.int32(0)));
  }

  if (Opcode == OpGroupNonUniformBallotBitCount) {
    const auto Operation = spv::GroupOperation(word(4));
    ValueVector Words =
        Operation == spv::GroupOperation::Reduce
            ? maskedBallot(word(5), AllLanes)
            : maskedBallot(word(5),
                           Operation == spv::GroupOperation::InclusiveScan
                               ? BuiltIn::SubgroupLeMask
                               : BuiltIn::SubgroupLtMask);
    for (Value &Word : Words)
      Word = alu(Op::BitCount, Word);
    Result = combine(Op::IAdd, Words);
  } else {
    // An empty word gives -1, which loses either comparison.
    const bool Lowest = Opcode == OpGroupNonUniformBallotFindLSB;
    ValueVector Words = maskedBallot(word(4), AllLanes);
    for (unsigned Index = 0; Index != 4; ++Index)
      Words[Index] =
          alu(Op::IOr, alu(Lowest ? Op::FindLsb : Op::UFindMsb, Words[Index]),
              B.int32(32 * Index));
    Result = combine(Lowest ? Op::UMin : Op::IMax, Words);
  }
  defineScalars(
      B.convert(Op::U2U, resultType(Numeric::Integer).BitSize, Result));
}

bool Importer::translateSubgroup(spv::Op Opcode) {
  using enum spv::Op;
  if (std::optional<Op> O = toNir(OldSubgroupOpcodes, Opcode)) {
    translateLaneOp(*O, 3);
    return true;
  }
  if (std::optional<Op> Combiner = toNir(QuadVoteOpcodes, Opcode)) {
    defineScalars(createInClusters(
        B, InstDesc(Op::Reduce, 1).set(attr::Reduction, *Combiner),
        vector(word(3), Numeric::Bool, 1, 1), B.int32(LanesInQuad)));
    return true;
  }
  if ((Opcode < OpGroupNonUniformElect || Opcode > OpGroupNonUniformQuadSwap) &&
      Opcode != OpGroupNonUniformRotateKHR)
    return false;
  expect(syncScope(word(3)) == SyncScope::Subgroup,
         "its scope must be the subgroup");
  if (std::optional<Op> O = toNir(SubgroupOpcodes, Opcode))
    translateLaneOp(*O, 4);
  else if (std::optional<Op> Logical = toNir(LogicalReductionOpcodes, Opcode))
    translateReduction(*Logical, Numeric::Bool);
  else if (std::optional<Op> Combiner = toNir(ReductionOpcodes, Opcode))
    translateReduction(*Combiner, op::isFloat(infoOf(*Combiner).resultKind())
                                      ? Numeric::Float
                                      : Numeric::Integer);
  else if (Opcode == OpGroupNonUniformRotateKHR)
    translateRotation();
  else
    translateBallotQuery(Opcode);
  return true;
}
