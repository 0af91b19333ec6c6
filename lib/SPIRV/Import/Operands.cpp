// Fetches operands, checking their kind and shape, and defines results.

#include "Importer.h"

using namespace nir;
using namespace nir::spirv;

static const char *describe(Numeric Class) {
  return std::array{"a boolean scalar or vector", "an integer scalar or vector",
                    "a float scalar or vector",
                    "a scalar or vector"}[unsigned(Class)];
}

const Definition &Importer::useFromAfar(Id Operand) {
  const Definition &Def = Defs[Operand];
  if (Def.Is >= Kind::Scalars && Def.Is <= Kind::Handle &&
      Regions.dominates(Def.Number, Here))
    return Def;
  if (Def.Is == Kind::Variable && Here != RegionTree::Global) {
    materialize(Operand);
    return Def;
  }
  failOn(Operand, "is not a value that is available here");
  return Defs[0];
}

ArrayRef<Value> Importer::gatherScalars(const Definition &Def) {
  if (Def.Is == Kind::Scalars) {
    if (Def.Ty->NumScalars > SmallComposite && !spend(Def.Ty->NumScalars))
      return {};
    MutableArrayRef<Value> Scalars = refreshScalars(Def);
    if (InEntryPoint || Def.Number != RegionTree::Global)
      return Scalars;
    Scalars = copyScalars(Scalars);
    for (Value &Scalar : Scalars)
      Scalar = adopt(Scalar);
    return Scalars;
  }

  ScalarList Scalars;
  if (Def.Is == Kind::Null) {
    Scalars = filledScalars(dataType(Def.TypeId), true);
  } else if (Def.Is == Kind::Pointer && Def.Path->Where == Mode::Global &&
             Def.Ty) {
    Scalars.push_back(addressOf(*Def.Path));
  } else if (Def.Is != Kind::Snapshot || !Def.Ty) {
    fail("an image, sampler or logical pointer is not supported here");
  } else if (dataType(Def.TypeId); !failed()) {
    load(*Def.Path, {}, Scalars);
  }
  return copyScalars(Scalars);
}

/// Empty after a failure.
ArrayRef<Value> Importer::scalars(Id Operand, const Type &Shape) {
  const Definition &Def = use(Operand);
  if (Def.Ty && !haveSameShape(*Def.Ty, Shape))
    failOn(Operand, "has the wrong type");
  return failed() ? ArrayRef<Value>() : scalars(Def);
}

ArrayRef<Value> Importer::vector(Id Operand, Numeric Class) {
  const Definition &Def = use(Operand);
  if (Def.Ty && isOfClass(*Def.Ty, Class)) [[likely]]
    if (ArrayRef<Value> Scalars = scalars(Def); !Scalars.empty())
      return Scalars;
  return refuseVector(Operand, Class);
}

ArrayRef<Value> Importer::refuseVector(Id Operand, Numeric Class) {
  fail("%" + Twine(Operand) + " must be " + describe(Class));
  return standIn(1, Class == Numeric::Bool ? 1 : 32);
}

ArrayRef<Value> Importer::vector(Id Operand, Numeric Class, unsigned Components,
                                 unsigned BitSize) {
  ArrayRef<Value> Scalars = vector(Operand, Class);
  if (Scalars.size() == Components && Scalars[0].bitSize() == BitSize)
    return Scalars;
  return refuseVector(Operand, Components, BitSize);
}

ArrayRef<Value> Importer::refuseVector(Id Operand, unsigned Components,
                                       unsigned BitSize) {
  fail("%" + Twine(Operand) + " must have " + Twine(Components) + " x " +
       Twine(BitSize) + " bits");
  return standIn(Components, BitSize);
}

Value Importer::int32(Id Operand, Op Extension) {
  ArrayRef<Value> Scalars = vector(Operand, Numeric::Integer);
  expect(Scalars.size() == 1, "expected a scalar, not a vector");
  Value Scalar = Scalars[0];
  if (Scalar.bitSize() == 32)
    return Scalar;
  if (Scalar.isConstant())
    return B.int32(Extension == Op::I2I ? Scalar.asInt() : Scalar.asUInt());
  return B.alu(InstDesc(Extension, 32), Scalar);
}

Value Importer::saturatedInt32(Value Scalar) {
  if (Scalar.isConstant())
    return B.int32(std::clamp<int64_t>(Scalar.asInt(), INT32_MIN, INT32_MAX));
  if (Scalar.bitSize() == 64)
    Scalar = alu(Op::IMin, alu(Op::IMax, Scalar, B.constant(64, INT32_MIN)),
                 B.constant(64, INT32_MAX));
  return B.convert(Op::I2I, 32, Scalar);
}

uint32_t Importer::constantInt(Id Operand) {
  Value Scalar = int32(Operand);
  if (Scalar.isConstant())
    return Scalar.asUInt();
  failOn(Operand,
         "must be a constant, or a specialization constant with a value");
  return 0;
}

ArrayRef<Value> Importer::standIn(unsigned Components, unsigned BitSize) {
  return copyScalars(ScalarList(Components, B.undef(BitSize)));
}

/// A type whose values can be flattened.
const Type &Importer::dataType(Id TypeId) {
  const Definition &Def = Defs[TypeId];
  if (Def.Is <= Kind::PointerType && Def.Ty &&
      !(Def.Traits & (trait::NotData | trait::SymbolicLength)) &&
      Def.Ty->NumScalars <= limits::VariableScalars &&
      (Def.Number == 1 || spend(Def.Number + Def.Ty->NumScalars)))
    return *Def.Ty;
  return refuseDataType(TypeId);
}

const Type &Importer::refuseDataType(Id TypeId) {
  const Definition &Def = Defs[TypeId];
  if (Def.Is > Kind::PointerType || !Def.Ty || (Def.Traits & trait::NotData))
    refuseType(TypeId, "a type of data with a size");
  else if (Def.Traits & trait::SymbolicLength)
    fail("the length of an array is a specialization constant, which needs a "
         "value for this");
  else
    fail("the type holds more than " + Twine(limits::VariableScalars) +
         " scalars");
  return Context::scalarType(TypeKind::UInt, 32);
}

const Type &Importer::resultType(Numeric Class) {
  takeResultFlags();
  const Definition &Def = Defs[In[1]];
  if (Def.Is <= Kind::PointerType && Def.Ty && isOfClass(*Def.Ty, Class))
    return *Def.Ty;
  return refuseResultType(Class);
}

const Type &Importer::refuseResultType(Numeric Class) {
  fail(Twine("the result must be ") + describe(Class));
  return Context::scalarType(Class == Numeric::Bool    ? TypeKind::Bool
                             : Class == Numeric::Float ? TypeKind::Float
                                                       : TypeKind::UInt,
                             Class == Numeric::Bool ? 1 : 32);
}

/// An id in a function is defined again each time that it is inlined.
[[gnu::flatten]] Definition &Importer::define(Id Result, Kind Is) {
  if (!Defs.admits(Result) || failed())
    return refuseDefinition(Result);
  Definition &Def = Defs.edit(Result);
  const WordOffset Place = place();
  if (Def.Is != Kind::None && Def.Place != Place)
    return refuseDefinition(Result);
  Def.Is = Is;
  Def.Place = Place;
  return Def;
}

[[gnu::noinline]] Definition &Importer::refuseDefinition(Id Result) {
  if (Defs.admits(Result))
    failOn(Result, "is already defined");
  else
    fail("its id is missing or out of bounds");
  return *new (Memory.allocate<Definition>()) Definition();
}

[[gnu::flatten]] Definition &Importer::defineResult(Kind Is) {
  const Id TypeId = In[1];
  Definition &Def = define(In[2], Is);
  const Definition &TypeDef = Defs[TypeId];
  Def.Number = Here;
  Def.TypeId = TypeId;
  Def.Ty = TypeDef.Is <= Kind::PointerType ? TypeDef.Ty : nullptr;
  return Def;
}

void Importer::shareScalars(const Value *Scalars) {
  defineResult(Kind::Scalars).Scalars = const_cast<Value *>(Scalars);
}

void Importer::defineScalars(ArrayRef<Value> Scalars) {
  const Type &Ty = dataType(In[1]);
  bool Fits = Scalars.size() == Ty.NumScalars;
  const Value *Next = Scalars.begin();
  auto Check = [&](unsigned BitSize, unsigned Count) {
    while (Count--)
      Fits &= Next++->bitSize() == BitSize;
  };
  if (Fits && Ty.BitSize)
    Check(Ty.BitSize, Ty.NumScalars);
  else if (Fits)
    forEachVectorIn(Ty, Check);
  if (expect(Fits, "the result's type does not fit the operands"))
    shareScalars(copyScalars(Scalars).data());
}

void Importer::defineCopy(const Definition &Original) {
  if (failed())
    return;
  const Definition Source = Original;
  const Value *Scalars =
      Source.Is == Kind::Scalars ? scalars(Source).data() : nullptr;
  Definition &Copy = defineResult(Source.Is);
  if (Source.Is == Kind::Scalars)
    Copy.Scalars = const_cast<Value *>(Scalars);
  else if (Source.Is == Kind::Handle)
    Copy.Resource = Source.Resource;
  else
    Copy.Path = Source.Path;
  if (!Source.Ty)
    Copy.Ty = nullptr;
  expect((Copy.Ty && Source.Ty ? haveSameShape(*Copy.Ty, *Source.Ty)
                               : Copy.Ty == Source.Ty),
         "the value has another type");
}
