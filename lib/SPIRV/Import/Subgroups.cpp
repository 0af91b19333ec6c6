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

/// A shuffle from the lane that is that much further round its cluster.
void Importer::translateRotation() {
  auto Read = [&](BuiltIn Which) {
    return loadBuiltIn(Which, Context::scalarType(TypeKind::UInt, 32))[0];
  };
  const Type &Ty = resultType(Numeric::Any);
  B.Flags = 0;
  Value Own = Read(BuiltIn::SubgroupInvocation);
  Value Size = In.size() > 6 ? int32(In[6]) : Read(BuiltIn::SubgroupSize);
  Value Moved = alu(Op::IXor, alu(Op::IAdd, Own, int32(word(5))), Own);
  Value Lane =
      alu(Op::IXor, Own, alu(Op::IAnd, Moved, alu(Op::ISub, Size, B.int32(1))));
  ArrayRef<Value> Operand =
      vector(word(4), Numeric::Any, Ty.NumScalars, Ty.BitSize);
  defineEach(Ty, [&](unsigned Index) {
    return B.create(InstDesc(Op::Shuffle, Ty.BitSize), {Operand[Index], Lane})
        .result();
  });
}

constexpr unsigned LargestCluster = 128;

/// For a size that is yet to be specialized: a branch for each that it may be.
static Value reduceAnyCluster(Builder &B, InstDesc Desc, Value Operand,
                              Value Size) {
  Value Result = Operand;
  for (unsigned Lanes = 2; Lanes <= LargestCluster; Lanes *= 2) {
    const Construct &If = B.beginIf(B.alu(Op::IEq, Size, B.int32(Lanes)));
    Value Reduced = B.create(Desc.set(attr::ClusterSize, Lanes), Operand);
    B.end(If);
    Result = B.merge(If, Reduced, Result);
  }
  return Result;
}

void Importer::translateReduction(Op Combiner, Numeric Class) {
  const Type &Ty = resultType(Class);
  const auto Operation = spv::GroupOperation(word(4));
  std::optional<Op> O = toNir(GroupOperations, Operation);
  if (!expect(O.has_value(), "its group operation is not supported"))
    return;
  InstDesc Desc(*O, Ty.BitSize);
  Desc.set(attr::Reduction, Combiner);
  ArrayRef<Value> Operand = vector(word(5), Class, Ty.NumScalars, Ty.BitSize);
  const Value Size = Operation == spv::GroupOperation::ClusteredReduce
                         ? int32(word(6))
                         : Value();
  expect(!Size || Defs[In[6]].Number == RegionTree::Global,
         "the size of a cluster must be a constant");
  if (Size && Size.isConstant()) {
    expect(std::has_single_bit(Size.asUInt()) &&
               Size.asUInt() <= LargestCluster,
           "the size of a cluster must be a power of two up to 128");
    Desc.set(attr::ClusterSize, Size.asUInt());
  }
  defineEach(Ty, [&](unsigned Index) {
    return !Size || Size.isConstant()
               ? B.create(Desc, Operand[Index]).result()
               : reduceAnyCluster(B, Desc, Operand[Index], Size);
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
