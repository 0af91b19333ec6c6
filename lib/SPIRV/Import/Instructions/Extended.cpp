// GLSL.std.450. What NIR has no op for is expanded by the formula from which
// Vulkan derives its precision.

#include "../../Correspondence.h"
#include "../Translation.h"

#include <numbers>

using namespace nir;
using namespace nir::spirv;

/// The word of an OpExtInst at which its operands start.
constexpr unsigned FirstExtendedOperand = 5;

/// One component of a function that works on each.
static Value expand(Translation &T, uint32_t Function,
                    ArrayRef<Value> Operands) {
  const Value X = Operands[0];
  auto Times = [&](Value V, double Factor) {
    return T.alu(Op::FMul, V, T.number(V, Factor));
  };
  auto Plus = [&](Value V, double Term) {
    return T.alu(Op::FAdd, V, T.number(V, Term));
  };
  auto Exp = [&](Value V, double Factor) {
    return T.alu(Op::FExp2, Times(V, Factor * std::numbers::log2e));
  };
  auto Log = [&](Value V) {
    return Times(T.alu(Op::FLog2, V), std::numbers::ln2);
  };
  auto Clamp = [&](Op Max, Op Min) {
    return T.alu(Min, T.alu(Max, X, Operands[1]), Operands[2]);
  };
  auto Area = [&](Value V, double Term) {
    return Log(
        T.alu(Op::FAdd, V,
              T.alu(Op::FSqrt, multiplyAdd(T, V, V, T.number(V, Term)))));
  };

  switch (Function) {
  case GLSLstd450Radians:
    return Times(X, std::numbers::pi / 180);
  case GLSLstd450Degrees:
    return Times(X, 180 / std::numbers::pi);
  case GLSLstd450Tan: {
    Value Sine = T.alu(Op::FSin, X);
    return T.alu(Op::FDiv, Sine, T.alu(Op::FCos, X));
  }
  case GLSLstd450Sinh:
  case GLSLstd450Cosh: {
    Value Rising = Exp(X, 1);
    return Times(T.alu(Function == GLSLstd450Sinh ? Op::FSub : Op::FAdd, Rising,
                       Exp(X, -1)),
                 0.5);
  }
  case GLSLstd450Tanh: {
    // Beyond this the result rounds to 1, and the power could overflow.
    const bool Narrow = X.bitSize() == 16 || (T.B.Flags & flag::Relaxed);
    Value Power = Exp(T.alu(Op::FMin, X, T.number(X, Narrow ? 4.6 : 10)), 2);
    Value Numerator = Plus(Power, -1);
    return T.alu(Op::FDiv, Numerator, Plus(Power, 1));
  }
  case GLSLstd450Asinh: {
    Value Sign = T.alu(Op::FSign, X);
    return T.alu(Op::FMul, Sign, Area(T.alu(Op::FAbs, X), 1));
  }
  case GLSLstd450Acosh:
    return Area(X, -1);
  case GLSLstd450Atanh: {
    Value Numerator = Plus(X, 1);
    return Times(
        Log(T.alu(Op::FDiv, Numerator, T.alu(Op::FSub, T.number(X, 1), X))),
        0.5);
  }
  case GLSLstd450Exp:
    return Exp(X, 1);
  case GLSLstd450Log:
    return Log(X);
  case GLSLstd450Step:
    return T.B.convert(Op::B2F, X.bitSize(), T.alu(Op::FGe, Operands[1], X));
  case GLSLstd450SmoothStep: {
    Value Distance = T.alu(Op::FSub, Operands[2], X);
    Value Ratio = T.alu(
        Op::FSat, T.alu(Op::FDiv, Distance, T.alu(Op::FSub, Operands[1], X)));
    Value Square = T.alu(Op::FMul, Ratio, Ratio);
    return T.alu(Op::FMul, Square,
                 multiplyAdd(T, Ratio, T.number(X, -2), T.number(X, 3)));
  }
  case GLSLstd450UClamp:
    return Clamp(Op::UMax, Op::UMin);
  case GLSLstd450SClamp:
    return Clamp(Op::IMax, Op::IMin);
  default:
    if (Operands[1] == T.number(X, 0) && Operands[2] == T.number(X, 1))
      return T.alu(Op::FSat, X);
    return Clamp(Op::FMax, Op::FMin);
  }
}

static void translateExpansion(Translation &T, uint32_t Function, Numeric Class,
                               unsigned Arity) {
  const Type &Ty = T.resultType(Class);
  ArrayRef<Value> Vectors[3];
  for (unsigned Index = 0; Index != Arity; ++Index)
    Vectors[Index] = T.vector(T.word(FirstExtendedOperand + Index), Class,
                              Ty.NumScalars, Ty.BitSize);
  T.defineEach(Ty, [&](unsigned Component) {
    Value Operands[3];
    for (unsigned Index = 0; Index != Arity; ++Index)
      Operands[Index] = Vectors[Index][Component];
    return expand(T, Function, {Operands, Arity});
  });
}

static void translateGeometric(Translation &T, uint32_t Function) {
  const unsigned Bits = T.resultType(Numeric::Float).BitSize;
  const unsigned Count =
      Function == GLSLstd450Cross
          ? 3
          : T.vector(T.word(FirstExtendedOperand), Numeric::Float).size();
  auto Operand = [&](unsigned Index) {
    return T.vector(T.word(FirstExtendedOperand + Index), Numeric::Float, Count,
                    Bits);
  };
  auto Each = [&](auto Component) {
    ValueVector Result;
    for (unsigned Index = 0; Index != Count; ++Index)
      Result.push_back(Component(Index));
    return Result;
  };
  auto Length = [&](ArrayRef<Value> V) {
    return Count == 1 ? T.alu(Op::FAbs, V[0]) : T.alu(Op::FSqrt, dot(T, V, V));
  };
  ArrayRef<Value> X = Operand(0);
  if (Function == GLSLstd450Length)
    return T.defineScalars(Length(X));
  if (Function == GLSLstd450Normalize) {
    Value Scale = T.alu(Op::FRsq, dot(T, X, X));
    return T.defineScalars(
        Each([&](unsigned I) { return T.alu(Op::FMul, X[I], Scale); }));
  }

  ArrayRef<Value> Y = Operand(1);
  const Value Zero = T.number(X[0], 0), One = T.number(X[0], 1);
  switch (Function) {
  case GLSLstd450Distance:
    return T.defineScalars(
        Length(Each([&](unsigned I) { return T.alu(Op::FSub, X[I], Y[I]); })));
  case GLSLstd450Cross:
    return T.defineScalars(Each([&](unsigned I) {
      Value Forward = T.alu(Op::FMul, X[(I + 1) % 3], Y[(I + 2) % 3]);
      return T.alu(Op::FSub, Forward,
                   T.alu(Op::FMul, X[(I + 2) % 3], Y[(I + 1) % 3]));
    }));
  case GLSLstd450FaceForward: {
    Value Facing = T.alu(Op::FLt, dot(T, Operand(2), Y), Zero);
    return T.defineScalars(Each([&](unsigned I) {
      return T.alu(Op::BCSel, Facing, X[I], T.alu(Op::FNeg, X[I]));
    }));
  }
  case GLSLstd450Reflect: {
    Value Scale = T.alu(Op::FMul, dot(T, Y, X), T.number(Zero, -2));
    return T.defineScalars(
        Each([&](unsigned I) { return multiplyAdd(T, Scale, Y[I], X[I]); }));
  }
  default: {
    Value Eta = T.B.convert(
        Op::F2F, Bits,
        T.vector(T.word(FirstExtendedOperand + 2), Numeric::Float)[0]);
    Value Cosine = dot(T, Y, X);
    Value Sine2 = T.alu(Op::FSub, One, T.alu(Op::FMul, Cosine, Cosine));
    Value K =
        T.alu(Op::FSub, One, T.alu(Op::FMul, T.alu(Op::FMul, Eta, Eta), Sine2));
    Value Reflected = T.alu(Op::FLt, K, Zero);
    Value Scale =
        T.alu(Op::FNeg, multiplyAdd(T, Eta, Cosine, T.alu(Op::FSqrt, K)));
    return T.defineScalars(Each([&](unsigned I) {
      return T.alu(Op::BCSel, Reflected, Zero,
                   multiplyAdd(T, Scale, Y[I], T.alu(Op::FMul, Eta, X[I])));
    }));
  }
  }
}

/// Modf and Frexp, whose second result goes to a pointer or into a structure.
static void translateSplit(Translation &T, bool IsFrexp, bool ThroughPointer) {
  const Pointer *To =
      ThroughPointer ? &T.pointer(T.word(FirstExtendedOperand + 1)) : nullptr;
  const Type &Whole = T.dataType(T.In[1]);
  const Type &Second = To                          ? *To->Ty
                       : Whole.Members.size() == 2 ? Whole.child(1)
                                                   : Whole;
  ArrayRef<Value> Operand =
      T.vector(T.word(FirstExtendedOperand), Numeric::Float);
  if (!T.expect(
          isOfClass(Second, IsFrexp ? Numeric::Integer : Numeric::Float) &&
              Second.NumScalars == Operand.size(),
          "its second result has the wrong type"))
    return;
  ScalarList Firsts, Seconds;
  for (Value X : Operand) {
    Value Part = T.alu(IsFrexp ? Op::FrexpExp : Op::FTrunc, X);
    Firsts.push_back(IsFrexp ? T.alu(Op::FrexpSig, X)
                             : T.alu(Op::FSub, X, Part));
    Seconds.push_back(
        T.B.convert(IsFrexp ? Op::I2I : Op::F2F, Second.BitSize, Part));
  }
  if (!To)
    Firsts.append(Seconds);
  else if (canStore(T, *To, &Second))
    store(T, *To, Seconds, {});
  T.defineScalars(Firsts);
}

static void translatePacking(Translation &T, unsigned Components, bool Signed) {
  const unsigned Bits = 32 / Components;
  ValueVector Fields;
  for (Value X :
       T.vector(T.word(FirstExtendedOperand), Numeric::Float, Components, 32)) {
    // Exported, the conversion of a NaN would be undefined behaviour.
    const uint8_t Flags = T.B.Flags;
    T.B.Flags |= T.Options.Flatten ? 0 : flag::PreserveSpecial;
    X = Signed ? T.alu(Op::FMin, T.alu(Op::FMax, X, T.number(X, -1)),
                       T.number(X, 1))
               : T.alu(Op::FSat, X);
    T.B.Flags = Flags;
    X = T.alu(Op::FMul, X, T.number(X, maskOfSize(Bits - Signed)));
    X = T.B.convert(Signed ? Op::F2I : Op::F2U, 32, T.alu(Op::FRoundEven, X));
    if (Signed)
      X = T.alu(Op::IAnd, X, T.B.int32(maskOfSize(Bits)));
    Fields.push_back(T.alu(Op::IShl, X, T.B.int32(Bits * Fields.size())));
  }
  T.defineScalars(combine(T, Op::IOr, Fields));
}

static void translateUnpacking(Translation &T, unsigned Components,
                               bool Signed) {
  constexpr Op Extractions[2][2] = {{Op::ExtractU16, Op::ExtractI16},
                                    {Op::ExtractU8, Op::ExtractI8}};
  Value Packed =
      T.vector(T.word(FirstExtendedOperand), Numeric::Integer, 1, 32)[0];
  ValueVector Result;
  for (unsigned Index = 0; Index != Components; ++Index) {
    Value X = T.B.convert(
        Signed ? Op::I2F : Op::U2F, 32,
        T.alu(Extractions[Components == 4][Signed], Packed, T.B.int32(Index)));
    X = T.alu(Op::FDiv, X, T.number(X, maskOfSize(32 / Components - Signed)));
    Result.push_back(Signed ? T.alu(Op::FMax, X, T.number(X, -1)) : X);
  }
  T.defineScalars(Result);
}

/// A component is interpolated with its whole vector.
static void translateInterpolation(Translation &T, Op O) {
  T.resultType(Numeric::Float);
  const Pointer &Input = T.pointer(T.word(FirstExtendedOperand));
  if (!T.expectStage(Stage::Fragment) ||
      !T.expect(Input.Where == Mode::Input &&
                    isOfClass(*Input.Ty, Numeric::Float),
                "it needs a float input"))
    return;
  const bool IsComponent =
      Input.Parent && Input.Parent->Ty->Kind == TypeKind::Vector;
  const Pointer &Whole = IsComponent ? *Input.Parent : Input;
  SmallVector<Value, 3> Operands = {deref(T, Whole)};
  if (O == Op::InterpAtSample)
    Operands.push_back(T.int32(T.word(FirstExtendedOperand + 1)));
  else if (O == Op::InterpAtOffset)
    Operands.append(
        coordinates(T, T.word(FirstExtendedOperand + 1), Numeric::Float, 2));
  InstDesc Desc(O, Whole.Ty->BitSize, Whole.Ty->NumScalars);
  Desc.Flags = (T.B.Flags | Input.Flags) & flag::Relaxed;
  ValueVector Result = T.B.create(Desc, Operands).results();
  if (IsComponent)
    Result = {pick(T, Result, Input.Index)};
  T.defineScalars(Result);
}

void spirv::translateExtended(Translation &T) {
  const uint32_t Function = T.word(4);
  if (!T.expect(Function < GLSLstd450Count,
                "GLSL.std.450 has no such function"))
    return;
  T.takeExactness();
  if (std::optional<Op> O = toNir(ExtendedOpcodes, GLSLstd450(Function)))
    return translateComponentwise(T, *O, FirstExtendedOperand);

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
    return translateExpansion(T, Function, Numeric::Float, 1);
  case GLSLstd450Step:
    return translateExpansion(T, Function, Numeric::Float, 2);
  case GLSLstd450NClamp:
    T.B.Flags |= flag::PreserveSpecial;
    [[fallthrough]];
  case GLSLstd450FClamp:
  case GLSLstd450SmoothStep:
    return translateExpansion(T, Function, Numeric::Float, 3);
  case GLSLstd450UClamp:
  case GLSLstd450SClamp:
    return translateExpansion(T, Function, Numeric::Integer, 3);
  case GLSLstd450NMin:
  case GLSLstd450NMax:
    T.B.Flags |= flag::PreserveSpecial;
    return translateComponentwise(
        T, Function == GLSLstd450NMin ? Op::FMin : Op::FMax,
        FirstExtendedOperand);
  case GLSLstd450Length:
  case GLSLstd450Distance:
  case GLSLstd450Cross:
  case GLSLstd450Normalize:
  case GLSLstd450FaceForward:
  case GLSLstd450Reflect:
  case GLSLstd450Refract:
    return translateGeometric(T, Function);
  case GLSLstd450Determinant:
  case GLSLstd450MatrixInverse:
    return translateDeterminantOrInverse(T,
                                         Function == GLSLstd450MatrixInverse);
  case GLSLstd450Modf:
  case GLSLstd450ModfStruct:
    return translateSplit(T, false, Function == GLSLstd450Modf);
  case GLSLstd450Frexp:
  case GLSLstd450FrexpStruct:
    return translateSplit(T, true, Function == GLSLstd450Frexp);
  case GLSLstd450PackSnorm4x8:
  case GLSLstd450PackUnorm4x8:
    return translatePacking(T, 4, Function == GLSLstd450PackSnorm4x8);
  case GLSLstd450PackSnorm2x16:
  case GLSLstd450PackUnorm2x16:
    return translatePacking(T, 2, Function == GLSLstd450PackSnorm2x16);
  case GLSLstd450UnpackSnorm4x8:
  case GLSLstd450UnpackUnorm4x8:
    return translateUnpacking(T, 4, Function == GLSLstd450UnpackSnorm4x8);
  case GLSLstd450UnpackSnorm2x16:
  case GLSLstd450UnpackUnorm2x16:
    return translateUnpacking(T, 2, Function == GLSLstd450UnpackSnorm2x16);
  case GLSLstd450PackHalf2x16:
    return T.defineScalars(
        T.B.alu(Op::PackHalf2x16,
                T.vector(T.word(FirstExtendedOperand), Numeric::Float, 2, 32)));
  case GLSLstd450UnpackHalf2x16: {
    Value Packed = T.int32(T.word(FirstExtendedOperand));
    return T.defineScalars(
        {T.alu(Op::UnpackHalfX, Packed), T.alu(Op::UnpackHalfY, Packed)});
  }
  default:
    if (std::optional<Op> O = toNir(InterpolationOpcodes, GLSLstd450(Function)))
      return translateInterpolation(T, *O);
    T.fail("function " + Twine(Function) + " of GLSL.std.450 is not supported");
  }
}
