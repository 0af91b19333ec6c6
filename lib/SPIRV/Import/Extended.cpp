// GLSL.std.450. What NIR has no op for is expanded by the formula from which
// Vulkan derives its precision.

#include "../Correspondence.h"
#include "Importer.h"

#include <numbers>

using namespace nir;
using namespace nir::spirv;

/// The word of an OpExtInst at which its operands start.
constexpr unsigned FirstExtendedOperand = 5;

/// One component of a function that works on each.
Value Importer::expand(uint32_t Function, ArrayRef<Value> Operands) {
  const Value X = Operands[0];
  auto Times = [&](Value V, double Factor) {
    return alu(Op::FMul, V, number(V, Factor));
  };
  auto Plus = [&](Value V, double Term) {
    return alu(Op::FAdd, V, number(V, Term));
  };
  auto Exp = [&](Value V, double Factor) {
    return alu(Op::FExp2, Times(V, Factor * std::numbers::log2e));
  };
  auto Log = [&](Value V) {
    return Times(alu(Op::FLog2, V), std::numbers::ln2);
  };
  auto Clamp = [&](Op Max, Op Min) {
    return alu(Min, alu(Max, X, Operands[1]), Operands[2]);
  };
  auto Area = [&](Value V, double Term) {
    return Log(
        alu(Op::FAdd, V, alu(Op::FSqrt, multiplyAdd(V, V, number(V, Term)))));
  };

  switch (Function) {
  case GLSLstd450Radians:
    return Times(X, std::numbers::pi / 180);
  case GLSLstd450Degrees:
    return Times(X, 180 / std::numbers::pi);
  case GLSLstd450Tan: {
    Value Sine = alu(Op::FSin, X);
    return alu(Op::FDiv, Sine, alu(Op::FCos, X));
  }
  case GLSLstd450Sinh:
  case GLSLstd450Cosh: {
    Value Rising = Exp(X, 1);
    return Times(alu(Function == GLSLstd450Sinh ? Op::FSub : Op::FAdd, Rising,
                     Exp(X, -1)),
                 0.5);
  }
  case GLSLstd450Tanh: {
    // Beyond this the result rounds to 1, and the power could overflow.
    const bool Narrow = X.bitSize() == 16 || (B.Flags & flag::Relaxed);
    Value Power = Exp(alu(Op::FMin, X, number(X, Narrow ? 4.6 : 10)), 2);
    Value Numerator = Plus(Power, -1);
    return alu(Op::FDiv, Numerator, Plus(Power, 1));
  }
  case GLSLstd450Asinh: {
    Value Sign = alu(Op::FSign, X);
    return alu(Op::FMul, Sign, Area(alu(Op::FAbs, X), 1));
  }
  case GLSLstd450Acosh:
    return Area(X, -1);
  case GLSLstd450Atanh: {
    Value Numerator = Plus(X, 1);
    return Times(Log(alu(Op::FDiv, Numerator, alu(Op::FSub, number(X, 1), X))),
                 0.5);
  }
  case GLSLstd450Exp:
    return Exp(X, 1);
  case GLSLstd450Log:
    return Log(X);
  case GLSLstd450Step:
    return B.convert(Op::B2F, X.bitSize(), alu(Op::FGe, Operands[1], X));
  case GLSLstd450SmoothStep: {
    Value Distance = alu(Op::FSub, Operands[2], X);
    Value T =
        alu(Op::FSat, alu(Op::FDiv, Distance, alu(Op::FSub, Operands[1], X)));
    Value Square = alu(Op::FMul, T, T);
    return alu(Op::FMul, Square, multiplyAdd(T, number(T, -2), number(T, 3)));
  }
  case GLSLstd450UClamp:
    return Clamp(Op::UMax, Op::UMin);
  case GLSLstd450SClamp:
    return Clamp(Op::IMax, Op::IMin);
  default:
    if (Operands[1] == number(X, 0) && Operands[2] == number(X, 1))
      return alu(Op::FSat, X);
    return Clamp(Op::FMax, Op::FMin);
  }
}

void Importer::translateExpansion(uint32_t Function, Numeric Class,
                                  unsigned Arity) {
  const Type &Ty = resultType(Class);
  ArrayRef<Value> Vectors[3];
  for (unsigned Index = 0; Index != Arity; ++Index)
    Vectors[Index] = vector(word(FirstExtendedOperand + Index), Class,
                            Ty.NumScalars, Ty.BitSize);
  defineEach(Ty, [&](unsigned Component) {
    Value Operands[3];
    for (unsigned Index = 0; Index != Arity; ++Index)
      Operands[Index] = Vectors[Index][Component];
    return expand(Function, {Operands, Arity});
  });
}

void Importer::translateGeometric(uint32_t Function) {
  const unsigned Bits = resultType(Numeric::Float).BitSize;
  const unsigned Count =
      Function == GLSLstd450Cross
          ? 3
          : vector(word(FirstExtendedOperand), Numeric::Float).size();
  auto Operand = [&](unsigned Index) {
    return vector(word(FirstExtendedOperand + Index), Numeric::Float, Count,
                  Bits);
  };
  auto Each = [&](auto Component) {
    ValueVector Result;
    for (unsigned Index = 0; Index != Count; ++Index)
      Result.push_back(Component(Index));
    return Result;
  };
  auto Length = [&](ArrayRef<Value> V) {
    return Count == 1 ? alu(Op::FAbs, V[0]) : alu(Op::FSqrt, dot(V, V));
  };
  ArrayRef<Value> X = Operand(0);
  if (Function == GLSLstd450Length)
    return defineScalars(Length(X));
  if (Function == GLSLstd450Normalize) {
    Value Scale = alu(Op::FRsq, dot(X, X));
    return defineScalars(
        Each([&](unsigned I) { return alu(Op::FMul, X[I], Scale); }));
  }

  ArrayRef<Value> Y = Operand(1);
  const Value Zero = number(X[0], 0), One = number(X[0], 1);
  switch (Function) {
  case GLSLstd450Distance:
    return defineScalars(
        Length(Each([&](unsigned I) { return alu(Op::FSub, X[I], Y[I]); })));
  case GLSLstd450Cross:
    return defineScalars(Each([&](unsigned I) {
      Value Forward = alu(Op::FMul, X[(I + 1) % 3], Y[(I + 2) % 3]);
      return alu(Op::FSub, Forward,
                 alu(Op::FMul, X[(I + 2) % 3], Y[(I + 1) % 3]));
    }));
  case GLSLstd450FaceForward: {
    Value Facing = alu(Op::FLt, dot(Operand(2), Y), Zero);
    return defineScalars(Each([&](unsigned I) {
      return alu(Op::BCSel, Facing, X[I], alu(Op::FNeg, X[I]));
    }));
  }
  case GLSLstd450Reflect: {
    Value Scale = alu(Op::FMul, dot(Y, X), number(Zero, -2));
    return defineScalars(
        Each([&](unsigned I) { return multiplyAdd(Scale, Y[I], X[I]); }));
  }
  default: {
    Value Eta =
        B.convert(Op::F2F, Bits,
                  vector(word(FirstExtendedOperand + 2), Numeric::Float)[0]);
    Value Cosine = dot(Y, X);
    Value Sine2 = alu(Op::FSub, One, alu(Op::FMul, Cosine, Cosine));
    Value K = alu(Op::FSub, One, alu(Op::FMul, alu(Op::FMul, Eta, Eta), Sine2));
    Value Reflected = alu(Op::FLt, K, Zero);
    Value Scale = alu(Op::FNeg, multiplyAdd(Eta, Cosine, alu(Op::FSqrt, K)));
    return defineScalars(Each([&](unsigned I) {
      return alu(Op::BCSel, Reflected, Zero,
                 multiplyAdd(Scale, Y[I], alu(Op::FMul, Eta, X[I])));
    }));
  }
  }
}

/// Modf and Frexp, whose second result goes to a pointer or into a structure.
void Importer::translateSplit(bool IsFrexp, bool ThroughPointer) {
  const Pointer *To =
      ThroughPointer ? &pointer(word(FirstExtendedOperand + 1)) : nullptr;
  const Type &Whole = dataType(In[1]);
  const Type &Second = To                          ? *To->Ty
                       : Whole.Members.size() == 2 ? Whole.child(1)
                                                   : Whole;
  ArrayRef<Value> Operand = vector(word(FirstExtendedOperand), Numeric::Float);
  if (!expect(isOfClass(Second, IsFrexp ? Numeric::Integer : Numeric::Float) &&
                  Second.NumScalars == Operand.size(),
              "its second result has the wrong type"))
    return;
  ScalarList Firsts, Seconds;
  for (Value X : Operand) {
    Value Part = alu(IsFrexp ? Op::FrexpExp : Op::FTrunc, X);
    Firsts.push_back(IsFrexp ? alu(Op::FrexpSig, X) : alu(Op::FSub, X, Part));
    Seconds.push_back(
        B.convert(IsFrexp ? Op::I2I : Op::F2F, Second.BitSize, Part));
  }
  if (!To)
    Firsts.append(Seconds);
  else if (canStore(*To, &Second))
    store(*To, Seconds, {});
  defineScalars(Firsts);
}

void Importer::translatePacking(unsigned Components, bool Signed) {
  const unsigned Bits = 32 / Components;
  ValueVector Fields;
  for (Value X :
       vector(word(FirstExtendedOperand), Numeric::Float, Components, 32)) {
    // Exported, the conversion of a NaN would be undefined behaviour.
    const uint8_t Flags = B.Flags;
    B.Flags |= Options.Flatten ? 0 : flag::PreserveSpecial;
    X = Signed ? alu(Op::FMin, alu(Op::FMax, X, number(X, -1)), number(X, 1))
               : alu(Op::FSat, X);
    B.Flags = Flags;
    X = alu(Op::FMul, X, number(X, maskOfSize(Bits - Signed)));
    X = B.convert(Signed ? Op::F2I : Op::F2U, 32, alu(Op::FRoundEven, X));
    if (Signed)
      X = alu(Op::IAnd, X, B.int32(maskOfSize(Bits)));
    Fields.push_back(alu(Op::IShl, X, B.int32(Bits * Fields.size())));
  }
  defineScalars(combine(Op::IOr, Fields));
}

void Importer::translateUnpacking(unsigned Components, bool Signed) {
  constexpr Op Extractions[2][2] = {{Op::ExtractU16, Op::ExtractI16},
                                    {Op::ExtractU8, Op::ExtractI8}};
  Value Packed = vector(word(FirstExtendedOperand), Numeric::Integer, 1, 32)[0];
  ValueVector Result;
  for (unsigned Index = 0; Index != Components; ++Index) {
    Value X = B.convert(
        Signed ? Op::I2F : Op::U2F, 32,
        alu(Extractions[Components == 4][Signed], Packed, B.int32(Index)));
    X = alu(Op::FDiv, X, number(X, maskOfSize(32 / Components - Signed)));
    Result.push_back(Signed ? alu(Op::FMax, X, number(X, -1)) : X);
  }
  defineScalars(Result);
}

/// A component is interpolated with its whole vector.
void Importer::translateInterpolation(Op O) {
  resultType(Numeric::Float);
  const Pointer &Input = pointer(word(FirstExtendedOperand));
  if (!expectStage(Stage::Fragment) ||
      !expect(Input.Where == Mode::Input &&
                  isOfClass(*Input.Ty, Numeric::Float),
              "it needs a float input"))
    return;
  const bool IsComponent =
      Input.Parent && Input.Parent->Ty->Kind == TypeKind::Vector;
  const Pointer &Whole = IsComponent ? *Input.Parent : Input;
  SmallVector<Value, 3> Operands = {deref(Whole)};
  if (O == Op::InterpAtSample)
    Operands.push_back(int32(word(FirstExtendedOperand + 1)));
  else if (O == Op::InterpAtOffset)
    Operands.append(
        coordinates(word(FirstExtendedOperand + 1), Numeric::Float, 2));
  InstDesc Desc(O, Whole.Ty->BitSize, Whole.Ty->NumScalars);
  Desc.Flags = (B.Flags | Input.Flags) & flag::Relaxed;
  ValueVector Result = B.create(Desc, Operands).results();
  if (IsComponent)
    Result = {pick(Result, Input.Index)};
  defineScalars(Result);
}

void Importer::translateExtended() {
  const uint32_t Function = word(4);
  if (!expect(Function < GLSLstd450Count, "GLSL.std.450 has no such function"))
    return;
  takeExactness();
  if (std::optional<Op> O = toNir(ExtendedOpcodes, GLSLstd450(Function)))
    return translateComponentwise(*O, FirstExtendedOperand);

  switch (Function) {
  case GLSLstd450Radians:
  case GLSLstd450Degrees:
  case GLSLstd450Tan:
  case GLSLstd450Sinh:
  case GLSLstd450Cosh:
  case GLSLstd450Tanh:
  case GLSLstd450Asinh:
  case GLSLstd450Acosh:
  case GLSLstd450Atanh:
  case GLSLstd450Exp:
  case GLSLstd450Log:
    return translateExpansion(Function, Numeric::Float, 1);
  case GLSLstd450Step:
    return translateExpansion(Function, Numeric::Float, 2);
  case GLSLstd450NClamp:
    B.Flags |= flag::PreserveSpecial;
    [[fallthrough]];
  case GLSLstd450FClamp:
  case GLSLstd450SmoothStep:
    return translateExpansion(Function, Numeric::Float, 3);
  case GLSLstd450UClamp:
  case GLSLstd450SClamp:
    return translateExpansion(Function, Numeric::Integer, 3);
  case GLSLstd450NMin:
  case GLSLstd450NMax:
    B.Flags |= flag::PreserveSpecial;
    return translateComponentwise(
        Function == GLSLstd450NMin ? Op::FMin : Op::FMax, FirstExtendedOperand);
  case GLSLstd450Length:
  case GLSLstd450Distance:
  case GLSLstd450Cross:
  case GLSLstd450Normalize:
  case GLSLstd450FaceForward:
  case GLSLstd450Reflect:
  case GLSLstd450Refract:
    return translateGeometric(Function);
  case GLSLstd450Determinant:
  case GLSLstd450MatrixInverse:
    return translateDeterminantOrInverse(Function == GLSLstd450MatrixInverse);
  case GLSLstd450Modf:
  case GLSLstd450ModfStruct:
    return translateSplit(false, Function == GLSLstd450Modf);
  case GLSLstd450Frexp:
  case GLSLstd450FrexpStruct:
    return translateSplit(true, Function == GLSLstd450Frexp);
  case GLSLstd450PackSnorm4x8:
  case GLSLstd450PackUnorm4x8:
    return translatePacking(4, Function == GLSLstd450PackSnorm4x8);
  case GLSLstd450PackSnorm2x16:
  case GLSLstd450PackUnorm2x16:
    return translatePacking(2, Function == GLSLstd450PackSnorm2x16);
  case GLSLstd450UnpackSnorm4x8:
  case GLSLstd450UnpackUnorm4x8:
    return translateUnpacking(4, Function == GLSLstd450UnpackSnorm4x8);
  case GLSLstd450UnpackSnorm2x16:
  case GLSLstd450UnpackUnorm2x16:
    return translateUnpacking(2, Function == GLSLstd450UnpackSnorm2x16);
  case GLSLstd450PackHalf2x16:
    return defineScalars(
        B.alu(Op::PackHalf2x16,
              vector(word(FirstExtendedOperand), Numeric::Float, 2, 32)));
  case GLSLstd450UnpackHalf2x16: {
    Value Packed = int32(word(FirstExtendedOperand));
    return defineScalars(
        {alu(Op::UnpackHalfX, Packed), alu(Op::UnpackHalfY, Packed)});
  }
  default:
    if (std::optional<Op> O = toNir(InterpolationOpcodes, GLSLstd450(Function)))
      return translateInterpolation(*O);
    fail("function " + Twine(Function) + " of GLSL.std.450 is not supported");
  }
}
