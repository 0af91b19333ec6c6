// Arithmetic, comparisons and conversions, one component at a time.

#include "../Correspondence.h"
#include "Importer.h"

#include <cmath>

using namespace nir;
using namespace nir::spirv;

/// The ALU op for each opcode that has one; mov for the others.
static constexpr auto AluOpByOpcode = [] {
  std::array<Op, unsigned(spv::Op::OpBitCount) + 1> Table{};
  for (auto [Theirs, Ours] : ArithmeticOpcodes)
    Table[unsigned(Theirs)] = Ours;
  return Table;
}();

static Numeric classOfKind(char Kind) {
  return op::isFloat(Kind) ? Numeric::Float
         : Kind == 'b'     ? Numeric::Bool
                           : Numeric::Integer;
}

/// A flattened shader goes to a back end that would fuse these anyway.
Value Importer::multiplyAdd(Value Left, Value Right, Value Addend) {
  if (Options.Flatten && !(B.Flags & flag::Exact))
    return alu(Op::FFma, Left, Right, Addend);
  return alu(Op::FAdd, alu(Op::FMul, Left, Right), Addend);
}

/// It starts from the last term, whose factor is often a position's w of 1.
Value Importer::dot(ArrayRef<Value> Left, ArrayRef<Value> Right) {
  Value Sum = alu(Op::FMul, Left.back(), Right.back());
  for (size_t Index = Left.size() - 1; Index--;)
    Sum = multiplyAdd(Left[Index], Right[Index], Sum);
  return Sum;
}

/// A 32-bit operand or result in NIR, such as a shift amount, may have any size
/// in SPIR-V, and a bit field's bounds are scalars.
void Importer::translateComponentwise(Op O, unsigned First, bool Swap) {
  const op::Info &Signature = infoOf(O);
  const Type &Ty = resultType(classOfKind(Signature.resultKind()));
  const unsigned Count = Ty.numComponents();
  const unsigned Fixed = op::fixedSize(Signature.resultKind());
  InstDesc Desc(O, Fixed ? Fixed : Ty.BitSize);
  Desc.Flags = B.Flags | (M.facts(In[2]).Flags &
                          (flag::NoSignedWrap | flag::NoUnsignedWrap));
  unsigned OwnSize = Fixed ? 0 : Ty.BitSize;

  const char *Kinds = Signature.Signature + 2;
  Value Operands[MaxComponents][4];
  unsigned Arity = 0;
  for (; Kinds[Arity]; ++Arity) {
    const char Kind = Kinds[Arity];
    ArrayRef<Value> Operand =
        vector(word(First + (Arity ^ Swap)), classOfKind(Kind));
    const unsigned Bits = Operand[0].bitSize();
    if (op::hasOwnSize(Kind) && !OwnSize)
      OwnSize = Bits;
    const bool Fits =
        op::hasOwnSize(Kind) ? Bits == OwnSize : Kind != 'g' || Bits == 32;
    if (!Fits ||
        (Operand.size() != Count && (Kind != 'w' || Operand.size() != 1)))
      return fail("the types of its operands and result do not agree");
    for (unsigned Index = 0; Index != Count; ++Index) {
      Value Scalar = Operand[Operand.size() == 1 ? 0 : Index];
      // An exponent may have any value. Counts of bits are unsigned and small.
      if (Kind == 'w' && Bits != 32)
        Scalar = O == Op::Ldexp ? saturatedInt32(Scalar)
                                : B.convert(Op::U2U, 32, Scalar);
      Operands[Index][Arity] = Scalar;
    }
  }
  expect(Signature.resultKind() != 'g' || Ty.BitSize == 32,
         "the result must have 32 bits");
  if (failed())
    return;
  defineEach(Ty, [&](unsigned Index) {
    if (has(O, op::Conversion))
      return B.convert(O, Ty.BitSize, Operands[Index][0]);
    Value Result = B.alu(Desc, {Operands[Index], Arity});
    return Desc.BitSize == Ty.BitSize ? Result
                                      : B.convert(Op::I2I, Ty.BitSize, Result);
  });
}

void Importer::translateLogical(Op O) {
  const Type &Ty = resultType(Numeric::Bool);
  ArrayRef<Value> Left = vector(word(3), Numeric::Bool, Ty.NumScalars, 1);
  if (O == Op::INot)
    return defineEach(Ty, [&](unsigned Index) { return alu(O, Left[Index]); });
  ArrayRef<Value> Right = vector(word(4), Numeric::Bool, Ty.NumScalars, 1);
  defineEach(Ty,
             [&](unsigned Index) { return alu(O, Left[Index], Right[Index]); });
}

/// The tests that are about NaNs and infinities, which must not be assumed
/// away.
void Importer::translateFloatTest(spv::Op Opcode) {
  using enum spv::Op;
  const Type &Ty = resultType(Numeric::Bool);
  const bool IsUnary = Opcode == OpIsNan || Opcode == OpIsInf;
  const unsigned Bits = vector(word(3), Numeric::Float)[0].bitSize();
  ArrayRef<Value> Lefts = vector(In[3], Numeric::Float, Ty.NumScalars, Bits);
  ArrayRef<Value> Rights =
      vector(word(IsUnary ? 3 : 4), Numeric::Float, Ty.NumScalars, Bits);
  B.Flags |= flag::PreserveSpecial;
  if (IsUnary)
    B.Flags = flag::PreserveSpecial | flag::Exact;
  defineEach(Ty, [&](unsigned Index) {
    Value Left = Lefts[Index], Right = Rights[Index];
    auto Differ = [&] {
      Value Less = alu(Op::FLt, Left, Right);
      return alu(Op::IOr, Less, alu(Op::FLt, Right, Left));
    };
    switch (Opcode) {
    case OpIsNan:
      return alu(Op::FNeu, Left, Left);
    case OpIsInf:
      return alu(Op::FEq, alu(Op::FAbs, Left), number(Left, INFINITY));
    case OpFOrdNotEqual:
      return Differ();
    case OpFUnordEqual:
      return alu(Op::INot, Differ());
    case OpFUnordLessThan:
      return alu(Op::INot, alu(Op::FGe, Left, Right));
    case OpFUnordGreaterThan:
      return alu(Op::INot, alu(Op::FGe, Right, Left));
    case OpFUnordLessThanEqual:
      return alu(Op::INot, alu(Op::FLt, Right, Left));
    default:
      return alu(Op::INot, alu(Op::FLt, Left, Right));
    }
  });
}

void Importer::translateFloatConversion() {
  std::optional<uint32_t> Round =
      M.decoration(In[2], spv::Decoration::FPRoundingMode);
  if (!Round)
    return translateComponentwise(Op::F2F);
  const Type &Ty = resultType(Numeric::Float);
  ArrayRef<Value> From = vector(word(3), Numeric::Float, Ty.NumScalars, 32);
  expect(Ty.BitSize == 16 && *Round <= uint32_t(spv::FPRoundingMode::RTZ),
         "Vulkan allows only RTE and RTZ, and only to 16 bits");
  defineEach(Ty, [&](unsigned Index) {
    return alu(*Round ? Op::F2F16Rtz : Op::F2F16Rtne, From[Index]);
  });
}

Value Importer::combine(Op Combiner, ArrayRef<Value> Scalars) {
  Value Result = Scalars[0];
  for (Value Scalar : Scalars.drop_front())
    Result = alu(Combiner, Result, Scalar);
  return Result;
}

/// The result is a structure of the low and the high halves.
void Importer::translateWideResult(Op Low, Op High) {
  ArrayRef<Value> Left = vector(word(3), Numeric::Integer);
  ArrayRef<Value> Right =
      vector(word(4), Numeric::Integer, Left.size(), Left[0].bitSize());
  ScalarList Result;
  for (Op Half : {Low, High})
    for (size_t Index = 0; Index != Left.size(); ++Index)
      Result.push_back(alu(Half, Left[Index], Right[Index]));
  defineScalars(Result);
}

void Importer::translateIntegerDot(bool LeftSigned, bool RightSigned,
                                   bool Accumulate) {
  const unsigned Bits = resultType(Numeric::Integer).BitSize;
  ArrayRef<Value> Left = vector(word(3), Numeric::Integer);
  const unsigned PartBits = Left.size() == 1 ? 32 : Left[0].bitSize();
  ArrayRef<Value> Right =
      vector(word(4), Numeric::Integer, Left.size(), PartBits);
  Value Addend =
      Accumulate ? vector(word(5), Numeric::Integer, 1, Bits)[0] : Value();
  if (!expect(Left[0].bitSize() == PartBits, "a packed vector has 32 bits"))
    return;
  auto Extend = [&](Value Part, bool Signed) {
    return B.convert(Signed ? Op::I2I : Op::U2U, Bits, Part);
  };

  Value Sum;
  if (Left.size() * PartBits == 32 && PartBits != 16) {
    auto Pack = [&](ArrayRef<Value> Parts) {
      return Parts.size() == 1 ? Parts[0] : B.alu(Op::Pack32_4x8, Parts);
    };
    constexpr Op Dots[2][3] = {
        {Op::UDot4x8UAdd, Op::SUDot4x8IAdd, Op::SDot4x8IAdd},
        {Op::UDot4x8UAddSat, Op::SUDot4x8IAddSat, Op::SDot4x8IAddSat}};
    const bool Fused = Accumulate && Bits == 32;
    Value Packed = Pack(Left);
    Sum = Extend(alu(Dots[Fused][LeftSigned + RightSigned], Packed, Pack(Right),
                     Fused ? std::exchange(Addend, {}) : B.int32(0)),
                 LeftSigned);
  } else {
    ValueVector Products;
    for (size_t Index = 0; Index != Left.size(); ++Index) {
      Value Factor = Extend(Left[Index], LeftSigned);
      Products.push_back(
          alu(Op::IMul, Factor, Extend(Right[Index], RightSigned)));
    }
    Sum = combine(Op::IAdd, Products);
  }
  defineScalars(
      Addend ? alu(LeftSigned ? Op::IAddSat : Op::UAddSat, Sum, Addend) : Sum);
}

/// With two ops, the sum of their magnitudes.
void Importer::translateDerivative(Op First, std::optional<Op> Second) {
  expectStage(Stage::Fragment);
  const Type &Ty = resultType(Numeric::Float);
  ArrayRef<Value> Operand =
      vector(word(3), Numeric::Float, Ty.NumScalars, Ty.BitSize);
  defineEach(Ty, [&](unsigned Index) {
    auto Derive = [&](Op O) -> Value {
      InstDesc Desc(O, Ty.BitSize);
      Desc.Flags = B.Flags;
      return B.create(Desc, Operand[Index]);
    };
    if (!Second)
      return Derive(First);
    Value InX = alu(Op::FAbs, Derive(First));
    return alu(Op::FAdd, InX, alu(Op::FAbs, Derive(*Second)));
  });
}

bool Importer::translateArithmetic(spv::Op Opcode) {
  using enum spv::Op;
  if (unsigned(Opcode) < AluOpByOpcode.size() && Opcode != OpFConvert &&
      AluOpByOpcode[unsigned(Opcode)] != Op::Mov) {
    translateComponentwise(AluOpByOpcode[unsigned(Opcode)]);
    return true;
  }
  static constexpr Match<spv::Op, Op> Swapped[] = {
      {OpFOrdGreaterThan, Op::FLt}, {OpFOrdLessThanEqual, Op::FGe},
      {OpSGreaterThan, Op::ILt},    {OpSLessThanEqual, Op::IGe},
      {OpUGreaterThan, Op::ULt},    {OpULessThanEqual, Op::UGe}};
  if (std::optional<Op> Compare = toNir(Swapped, Opcode))
    translateComponentwise(*Compare, 3, true);
  else if (std::optional<Op> Logical = toNir(LogicalOpcodes, Opcode))
    translateLogical(*Logical);
  else if (std::optional<Op> Derivative = toNir(DerivativeOpcodes, Opcode))
    translateDerivative(*Derivative);
  else if (Opcode == OpIsNan || Opcode == OpIsInf ||
           (Opcode >= OpFOrdEqual && Opcode <= OpFUnordGreaterThanEqual))
    translateFloatTest(Opcode);
  else if (Opcode >= OpSDot && Opcode <= OpSUDotAccSat)
    translateIntegerDot(Opcode != OpUDot && Opcode != OpUDotAccSat,
                        Opcode == OpSDot || Opcode == OpSDotAccSat,
                        Opcode >= OpSDotAccSat);
  else if (Opcode == OpFConvert)
    translateFloatConversion();
  else if (Opcode == OpConvertPtrToU || Opcode == OpConvertUToPtr)
    translateComponentwise(Op::U2U);
  else if (Opcode == OpAny || Opcode == OpAll)
    defineScalars(combine(Opcode == OpAny ? Op::IOr : Op::IAnd,
                          vector(word(3), Numeric::Bool)));
  else if (Opcode == OpIAddCarry)
    translateWideResult(Op::IAdd, Op::UAddCarry);
  else if (Opcode == OpISubBorrow)
    translateWideResult(Op::ISub, Op::USubBorrow);
  else if (Opcode == OpUMulExtended)
    translateWideResult(Op::IMul, Op::UMulHigh);
  else if (Opcode == OpSMulExtended)
    translateWideResult(Op::IMul, Op::IMulHigh);
  else if (Opcode == OpFwidth)
    translateDerivative(Op::Ddx, Op::Ddy);
  else if (Opcode == OpFwidthFine)
    translateDerivative(Op::DdxFine, Op::DdyFine);
  else if (Opcode == OpFwidthCoarse)
    translateDerivative(Op::DdxCoarse, Op::DdyCoarse);
  else
    return false;
  return true;
}
