// Arithmetic, comparisons and conversions, one component at a time.

#include "../../Correspondence.h"
#include "../Translation.h"

#include <cmath>

using namespace nir;
using namespace nir::spirv;

/// The ALU op for each opcode that has one; mov for the others.
static constexpr auto AluOpByOpcode = [] {
  std::array<Op, unsigned(spv::Op::OpBitCount) + 1> Table{};
  Table.fill(Op::Mov);
  for (auto [Theirs, Ours] : ArithmeticOpcodes)
    Table[unsigned(Theirs)] = Ours;
  return Table;
}();

static Numeric classOfKind(char Kind) {
  return op::isFloat(Kind) ? Numeric::Float
         : Kind == 'b'     ? Numeric::Bool
                           : Numeric::Integer;
}

/// Only a flattened shader is sure to go to our back end, which would fuse
/// these anyway, so fusing here saves it an instruction for each term. Any
/// other may be exported, and whether to fuse is then the driver's choice.
Value spirv::multiplyAdd(Translation &T, Value Left, Value Right,
                         Value Addend) {
  if (T.Options.Flatten && !(T.B.Flags & flag::Exact))
    return T.alu(Op::FFma, Left, Right, Addend);
  return T.alu(Op::FAdd, T.alu(Op::FMul, Left, Right), Addend);
}

/// It starts from the last term, whose factor is often a position's w of 1.
Value spirv::dot(Translation &T, ArrayRef<Value> Left, ArrayRef<Value> Right) {
  Value Sum = T.alu(Op::FMul, Left.back(), Right.back());
  for (size_t Index = Left.size() - 1; Index--;)
    Sum = multiplyAdd(T, Left[Index], Right[Index], Sum);
  return Sum;
}

/// A 32-bit operand or result in NIR, such as a shift amount, may have any size
/// in SPIR-V, and a bit field's bounds are scalars.
void spirv::translateComponentwise(Translation &T, Op O, unsigned First,
                                   bool Swap) {
  const op::Info &Signature = infoOf(O);
  const Type &Ty = T.resultType(classOfKind(Signature.resultKind()));
  const unsigned Count = Ty.numComponents();
  const unsigned Fixed = op::fixedSize(Signature.resultKind());
  InstDesc Desc(O, Fixed ? Fixed : Ty.BitSize);
  Desc.Flags = T.B.Flags | (T.M.facts(T.In[2]).Flags &
                            (flag::NoSignedWrap | flag::NoUnsignedWrap));
  unsigned OwnSize = Fixed ? 0 : Ty.BitSize;

  const char *Kinds = Signature.Signature + 2;
  Value Operands[MaxComponents][4];
  unsigned Arity = 0;
  for (; Kinds[Arity]; ++Arity) {
    const char Kind = Kinds[Arity];
    ArrayRef<Value> Operand =
        T.vector(T.word(First + (Arity ^ Swap)), classOfKind(Kind));
    const unsigned Bits = Operand[0].bitSize();
    if (op::hasOwnSize(Kind) && !OwnSize)
      OwnSize = Bits;
    const bool Fits =
        op::hasOwnSize(Kind) ? Bits == OwnSize : Kind != 'g' || Bits == 32;
    if (!Fits ||
        (Operand.size() != Count && (Kind != 'w' || Operand.size() != 1)))
      return T.fail("the types of its operands and result do not agree");
    for (unsigned Index = 0; Index != Count; ++Index) {
      Value Scalar = Operand[Operand.size() == 1 ? 0 : Index];
      // An exponent may have any value. Counts of bits are unsigned and small.
      if (Kind == 'w' && Bits != 32)
        Scalar = O == Op::Ldexp ? T.saturatedInt32(Scalar)
                                : T.B.convert(Op::U2U, 32, Scalar);
      Operands[Index][Arity] = Scalar;
    }
  }
  T.expect(Signature.resultKind() != 'g' || Ty.BitSize == 32,
           "the result must have 32 bits");
  if (T.failed())
    return;
  T.defineEach(Ty, [&](unsigned Index) {
    if (has(O, op::Conversion))
      return T.B.convert(O, Ty.BitSize, Operands[Index][0]);
    Value Result = T.B.alu(Desc, {Operands[Index], Arity});
    return Desc.BitSize == Ty.BitSize
               ? Result
               : T.B.convert(Op::I2I, Ty.BitSize, Result);
  });
}

static void translateLogical(Translation &T, Op O) {
  const Type &Ty = T.resultType(Numeric::Bool);
  ArrayRef<Value> Left = T.vector(T.word(3), Numeric::Bool, Ty.NumScalars, 1);
  if (O == Op::INot)
    return T.defineEach(Ty,
                        [&](unsigned Index) { return T.alu(O, Left[Index]); });
  ArrayRef<Value> Right = T.vector(T.word(4), Numeric::Bool, Ty.NumScalars, 1);
  T.defineEach(
      Ty, [&](unsigned Index) { return T.alu(O, Left[Index], Right[Index]); });
}

/// The tests that are about NaNs and infinities, which must not be assumed
/// away.
static void translateFloatTest(Translation &T, spv::Op Opcode) {
  using enum spv::Op;
  const Type &Ty = T.resultType(Numeric::Bool);
  const bool IsUnary = Opcode == OpIsNan || Opcode == OpIsInf;
  const unsigned Bits = T.vector(T.word(3), Numeric::Float)[0].bitSize();
  ArrayRef<Value> Lefts =
      T.vector(T.In[3], Numeric::Float, Ty.NumScalars, Bits);
  ArrayRef<Value> Rights =
      T.vector(T.word(IsUnary ? 3 : 4), Numeric::Float, Ty.NumScalars, Bits);
  T.B.Flags |= flag::PreserveSpecial;
  if (IsUnary)
    T.B.Flags = flag::PreserveSpecial | flag::Exact;
  T.defineEach(Ty, [&](unsigned Index) {
    Value Left = Lefts[Index], Right = Rights[Index];
    auto Differ = [&] {
      Value Less = T.alu(Op::FLt, Left, Right);
      return T.alu(Op::IOr, Less, T.alu(Op::FLt, Right, Left));
    };
    switch (Opcode) {
    case OpIsNan:
      return T.alu(Op::FNeu, Left, Left);
    case OpIsInf:
      return T.alu(Op::FEq, T.alu(Op::FAbs, Left), T.number(Left, INFINITY));
    case OpFOrdNotEqual:
      return Differ();
    case OpFUnordEqual:
      return T.alu(Op::INot, Differ());
    case OpFUnordLessThan:
      return T.alu(Op::INot, T.alu(Op::FGe, Left, Right));
    case OpFUnordGreaterThan:
      return T.alu(Op::INot, T.alu(Op::FGe, Right, Left));
    case OpFUnordLessThanEqual:
      return T.alu(Op::INot, T.alu(Op::FLt, Right, Left));
    default:
      return T.alu(Op::INot, T.alu(Op::FLt, Left, Right));
    }
  });
}

static void translateFloatConversion(Translation &T) {
  std::optional<uint32_t> Round =
      T.M.decoration(T.In[2], spv::Decoration::FPRoundingMode);
  if (!Round)
    return translateComponentwise(T, Op::F2F);
  const Type &Ty = T.resultType(Numeric::Float);
  ArrayRef<Value> From = T.vector(T.word(3), Numeric::Float, Ty.NumScalars, 32);
  T.expect(Ty.BitSize == 16 && *Round <= uint32_t(spv::FPRoundingMode::RTZ),
           "Vulkan allows only RTE and RTZ, and only to 16 bits");
  T.defineEach(Ty, [&](unsigned Index) {
    return T.alu(*Round ? Op::F2F16Rtz : Op::F2F16Rtne, From[Index]);
  });
}

Value spirv::combine(Translation &T, Op Combiner, ArrayRef<Value> Scalars) {
  Value Result = Scalars[0];
  for (Value Scalar : Scalars.drop_front())
    Result = T.alu(Combiner, Result, Scalar);
  return Result;
}

/// The result is a structure of the low and the high halves.
static void translateWideResult(Translation &T, Op Low, Op High) {
  ArrayRef<Value> Left = T.vector(T.word(3), Numeric::Integer);
  ArrayRef<Value> Right =
      T.vector(T.word(4), Numeric::Integer, Left.size(), Left[0].bitSize());
  ScalarList Result;
  for (Op Half : {Low, High})
    for (size_t Index = 0; Index != Left.size(); ++Index)
      Result.push_back(T.alu(Half, Left[Index], Right[Index]));
  T.defineScalars(Result);
}

static void translateIntegerDot(Translation &T, bool LeftSigned,
                                bool RightSigned, bool Accumulate) {
  const unsigned Bits = T.resultType(Numeric::Integer).BitSize;
  ArrayRef<Value> Left = T.vector(T.word(3), Numeric::Integer);
  const unsigned PartBits = Left.size() == 1 ? 32 : Left[0].bitSize();
  ArrayRef<Value> Right =
      T.vector(T.word(4), Numeric::Integer, Left.size(), PartBits);
  Value Addend =
      Accumulate ? T.vector(T.word(5), Numeric::Integer, 1, Bits)[0] : Value();
  if (!T.expect(Left[0].bitSize() == PartBits, "a packed vector has 32 bits"))
    return;
  auto Extend = [&](Value Part, bool Signed) {
    return T.B.convert(Signed ? Op::I2I : Op::U2U, Bits, Part);
  };

  Value Sum;
  if (Left.size() * PartBits == 32 && PartBits != 16) {
    auto Pack = [&](ArrayRef<Value> Parts) {
      return Parts.size() == 1 ? Parts[0] : T.B.alu(Op::Pack32_4x8, Parts);
    };
    constexpr Op Dots[2][3] = {
        {Op::UDot4x8UAdd, Op::SUDot4x8IAdd, Op::SDot4x8IAdd},
        {Op::UDot4x8UAddSat, Op::SUDot4x8IAddSat, Op::SDot4x8IAddSat}};
    const bool Fused = Accumulate && Bits == 32;
    Value Packed = Pack(Left);
    Sum =
        Extend(T.alu(Dots[Fused][LeftSigned + RightSigned], Packed, Pack(Right),
                     Fused ? std::exchange(Addend, {}) : T.B.int32(0)),
               LeftSigned);
  } else {
    ValueVector Products;
    for (size_t Index = 0; Index != Left.size(); ++Index) {
      Value Factor = Extend(Left[Index], LeftSigned);
      Products.push_back(
          T.alu(Op::IMul, Factor, Extend(Right[Index], RightSigned)));
    }
    Sum = combine(T, Op::IAdd, Products);
  }
  T.defineScalars(
      Addend ? T.alu(LeftSigned ? Op::IAddSat : Op::UAddSat, Sum, Addend)
             : Sum);
}

/// With two ops, the sum of their magnitudes.
static void translateDerivative(Translation &T, Op First,
                                std::optional<Op> Second = std::nullopt) {
  T.expectStage(Stage::Fragment);
  const Type &Ty = T.resultType(Numeric::Float);
  ArrayRef<Value> Operand =
      T.vector(T.word(3), Numeric::Float, Ty.NumScalars, Ty.BitSize);
  T.defineEach(Ty, [&](unsigned Index) {
    auto Derive = [&](Op O) -> Value {
      InstDesc Desc(O, Ty.BitSize);
      Desc.Flags = T.B.Flags;
      return T.B.create(Desc, Operand[Index]);
    };
    if (!Second)
      return Derive(First);
    Value InX = T.alu(Op::FAbs, Derive(First));
    return T.alu(Op::FAdd, InX, T.alu(Op::FAbs, Derive(*Second)));
  });
}

bool spirv::translateArithmetic(Translation &T, spv::Op Opcode) {
  using enum spv::Op;
  if (unsigned(Opcode) < AluOpByOpcode.size() && Opcode != OpFConvert &&
      AluOpByOpcode[unsigned(Opcode)] != Op::Mov) {
    translateComponentwise(T, AluOpByOpcode[unsigned(Opcode)]);
    return true;
  }
  static constexpr Match<spv::Op, Op> Swapped[] = {
      {OpFOrdGreaterThan, Op::FLt}, {OpFOrdLessThanEqual, Op::FGe},
      {OpSGreaterThan, Op::ILt},    {OpSLessThanEqual, Op::IGe},
      {OpUGreaterThan, Op::ULt},    {OpULessThanEqual, Op::UGe}};
  if (std::optional<Op> Compare = toNir(Swapped, Opcode))
    translateComponentwise(T, *Compare, 3, true);
  else if (std::optional<Op> Logical = toNir(LogicalOpcodes, Opcode))
    translateLogical(T, *Logical);
  else if (std::optional<Op> Derivative = toNir(DerivativeOpcodes, Opcode))
    translateDerivative(T, *Derivative);
  else if (Opcode == OpIsNan || Opcode == OpIsInf ||
           (Opcode >= OpFOrdEqual && Opcode <= OpFUnordGreaterThanEqual))
    translateFloatTest(T, Opcode);
  else if (Opcode >= OpSDot && Opcode <= OpSUDotAccSat)
    translateIntegerDot(T, Opcode != OpUDot && Opcode != OpUDotAccSat,
                        Opcode == OpSDot || Opcode == OpSDotAccSat,
                        Opcode >= OpSDotAccSat);
  else if (Opcode == OpFConvert)
    translateFloatConversion(T);
  else if (Opcode == OpConvertPtrToU || Opcode == OpConvertUToPtr)
    translateComponentwise(T, Op::U2U);
  else if (Opcode == OpAny || Opcode == OpAll)
    T.defineScalars(combine(T, Opcode == OpAny ? Op::IOr : Op::IAnd,
                            T.vector(T.word(3), Numeric::Bool)));
  else if (Opcode == OpIAddCarry)
    translateWideResult(T, Op::IAdd, Op::UAddCarry);
  else if (Opcode == OpISubBorrow)
    translateWideResult(T, Op::ISub, Op::USubBorrow);
  else if (Opcode == OpUMulExtended)
    translateWideResult(T, Op::IMul, Op::UMulHigh);
  else if (Opcode == OpSMulExtended)
    translateWideResult(T, Op::IMul, Op::IMulHigh);
  else if (Opcode == OpFwidth)
    translateDerivative(T, Op::Ddx, Op::Ddy);
  else if (Opcode == OpFwidthFine)
    translateDerivative(T, Op::DdxFine, Op::DdyFine);
  else if (Opcode == OpFwidthCoarse)
    translateDerivative(T, Op::DdxCoarse, Op::DdyCoarse);
  else
    return false;
  return true;
}
