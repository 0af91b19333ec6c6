// Declares types, and reads decorations.

#include "../Correspondence.h"
#include "Importer.h"
#include "nir/IR/Limits.h"

using namespace nir;
using namespace nir::spirv;

/// Structures can nest exponentially; this bounds a walk over one.
constexpr uint32_t MaxTypeWalk = 1 << 18;

void spirv::forEachVectorIn(const Type &Ty,
                            function_ref<void(unsigned, unsigned)> Visit) {
  if (Ty.isScalarOrVector())
    return Visit(Ty.BitSize, Ty.numComponents());
  for (uint32_t Index = 0; Ty.NumScalars && Index != Ty.numChildren(); ++Index)
    forEachVectorIn(Ty.child(Index), Visit);
}

bool Importer::declareType() {
  using enum spv::Op;
  switch (In.opcode()) {
  case OpTypeVoid:
    defineType(nullptr);
    break;
  case OpTypeFunction:
    break;
  case OpTypeBool:
    defineType(&Context::scalarType(TypeKind::Bool, 1));
    break;
  case OpTypeInt:
  case OpTypeFloat:
    declareScalarType();
    break;
  case OpTypeVector:
  case OpTypeMatrix:
    declareVectorOrMatrix();
    break;
  case OpTypeArray:
  case OpTypeRuntimeArray:
    declareArray();
    break;
  case OpTypeStruct:
    declareStruct();
    break;
  case OpTypeImage:
  case OpTypeSampledImage:
    declareImage();
    break;
  case OpTypeSampler:
    defineType(&Context::samplerType(), trait::NotData);
    break;
  case OpTypePointer:
  case OpTypeForwardPointer:
    declarePointerType();
    break;
  default:
    const GrammarEntry Grammar = grammarOf(In.opcode());
    if (!Grammar.isForeign() || Grammar.Operands != "r")
      return false;
    defineType(&Ctx.foreignType(Grammar.Name, uint32_t(In.opcode())),
               trait::NotData);
  }
  return true;
}

Definition &Importer::defineType(const Type *Ty, uint8_t Traits) {
  if (Ty && Ty->Depth > limits::TypeDepth) [[unlikely]]
    fail("types are nested more than " + Twine(limits::TypeDepth) + " deep");
  Definition &Def = define(word(1), Kind::Type);
  Def.Ty = Ty;
  Def.Traits = Traits;
  Def.Number = 1;
  return Def;
}

void Importer::refuseType(Id TypeId, const char *Wanted) {
  if (Defs[TypeId].Is == Kind::PointerType)
    fail("a logical pointer as a value (VariablePointers) is not supported");
  else
    fail("%" + Twine(TypeId) + " is not " + Wanted);
}

const Definition &Importer::refuseInnerType(Id TypeId) {
  refuseType(TypeId, "a type that memory can hold");
  return keep(Definition{.Is = Kind::Type,
                         .Ty = &Context::scalarType(TypeKind::UInt, 32),
                         .Scalars = nullptr});
}

void Importer::declareScalarType() {
  const uint32_t Bits = word(2);
  const bool IsFloat = In.is(spv::Op::OpTypeFloat);
  if (Bits != 16 && Bits != 32 && (IsFloat || (Bits != 8 && Bits != 64)))
    return fail(Twine(Bits) + "-bit " + (IsFloat ? "floats" : "integers") +
                " are not supported");
  defineType(&Context::scalarType(IsFloat   ? TypeKind::Float
                                  : word(3) ? TypeKind::Int
                                            : TypeKind::UInt,
                                  Bits));
}

void Importer::declareVectorOrMatrix() {
  const Type &Part = *innerType(word(2)).Ty;
  const uint32_t Count = word(3);
  if (!expect(Count >= 2 && Count <= MaxComponents,
              "its length must be 2, 3 or 4"))
    return;
  if (In.is(spv::Op::OpTypeVector)) {
    if (expect(Part.Kind < TypeKind::Pointer, "its components must be scalars"))
      defineType(&Context::vectorType(Part, Count));
  } else if (expect(!Part.isScalar() && isOfClass(Part, Numeric::Float),
                    "its columns must be float vectors")) {
    defineType(&Ctx.matrixType(Part, Count));
  }
}

void Importer::declareArray() {
  const Definition &Element = innerType(word(2));
  uint8_t Traits = Element.Traits | trait::Array;
  Extent Length;
  if (In.is(spv::Op::OpTypeRuntimeArray)) {
    Traits |= trait::NotData | trait::Unsized;
  } else {
    Value Count = vector(word(3), Numeric::Integer)[0];
    Length = extentOf(Count);
    Traits |= Length.Spec ? trait::SymbolicLength : 0;
    // A default that the application always overrides may give 0.
    expect(Length.value() - 1 < INT32_MAX || (Length.Spec && !Length.value()),
           M.facts(In[3]).Is == IdFacts::Role::Constant
               ? "the length of an array must be between 1 and 2^31 - 1"
               : "the specialization constants give the array a length outside "
                 "1 to 2^31 - 1");
  }
  uint32_t Stride =
      M.decoration(In[1], spv::Decoration::ArrayStride).value_or(0);
  defineType(&Ctx.arrayType(*Element.Ty, Length, Stride), Traits).Number +=
      Element.Number;
}

const Type &Importer::withMatrixLayout(const Type &Ty, uint32_t Stride,
                                       bool RowMajor) {
  if (Ty.isArray())
    return Ctx.arrayType(withMatrixLayout(*Ty.Element, Stride, RowMajor),
                         Ty.Length, Ty.Stride);
  if (Ty.Kind == TypeKind::Matrix)
    return Ctx.matrixType(*Ty.Element, Ty.numChildren(), Stride, RowMajor);
  return Ty;
}

void Importer::declareStruct() {
  struct MatrixLayout {
    uint32_t Stride = 0;
    bool RowMajor = false;
  };
  SmallVector<Member, 32> Members;
  uint8_t Traits = 0;
  uint64_t Walk = 1;
  for (Id MemberType : In.from(2)) {
    const Definition &Inner = innerType(MemberType);
    Members.push_back({Inner.Ty});
    Traits |= Inner.Traits;
    Walk += Inner.Number;
  }
  expect(Walk <= MaxTypeWalk, "the structure has too many nested members");
  expect(!(Traits & trait::BuiltInMember),
         "a block of built-ins cannot be a member");

  SmallVector<MatrixLayout, 32> Layouts(Members.size());
  bool IsBlock = false;
  for (const Annotation *A = M.facts(In[1]).Annotations; A; A = A->Next) {
    if (A->Member == Annotation::NoMember) {
      IsBlock |= A->Kind == spv::Decoration::Block ||
                 A->Kind == spv::Decoration::BufferBlock;
    } else if (A->Member >= Members.size()) {
      return fail("an annotation names a member that it does not have");
    } else if (A->Kind == Annotation::MemberName) {
      Members[A->Member].Name = M.at(A->Place).string(3);
    } else if (A->Kind == spv::Decoration::MatrixStride) {
      Layouts[A->Member].Stride = A->Literal;
    } else if (A->Kind == spv::Decoration::RowMajor) {
      Layouts[A->Member].RowMajor = true;
    } else {
      Traits |= A->Kind == spv::Decoration::BuiltIn ? trait::BuiltInMember : 0;
      readDecoration(*A, Members[A->Member].Decor);
    }
  }
  for (auto [Field, Layout] : llvm::zip(Members, Layouts))
    if (Layout.Stride)
      Field.Ty = &withMatrixLayout(*Field.Ty, Layout.Stride, Layout.RowMajor);
  defineType(&Ctx.structType(M.nameOf(In[1]), Members, IsBlock), Traits)
      .Number = Walk;
}

void Importer::declareImage() {
  const Type &Inner = *innerType(word(2)).Ty;
  if (In.is(spv::Op::OpTypeSampledImage)) {
    if (expect(Inner.Kind == TypeKind::Image, "it must hold an image"))
      defineType(&Ctx.imageType(*Inner.Element, Inner.Image, true),
                 trait::NotData);
    return;
  }
  expect(Inner.Kind < TypeKind::Pointer && Inner.BitSize == 32,
         "its sampled type must be a 32-bit scalar");
  expect(word(3) <= uint32_t(spv::Dim::SubpassData),
         "its dimensionality is not supported");
  expect(word(8) <= uint32_t(spv::ImageFormat::R8ui),
         "its format is not supported");

  ImageInfo Image{.Dim = ImageDim(In[3]),
                  .Arrayed = In[5] != 0,
                  .Multisampled = In[6] != 0,
                  .Depth = In[4] == 1,
                  .Storage = In[7] == 2,
                  .Format = uint8_t(In[8])};
  expect(!Image.Arrayed || Image.Dim <= ImageDim::D2 ||
             Image.Dim == ImageDim::Cube,
         "that kind of image has no layers");
  expect(!Image.Multisampled || Image.Dim == ImageDim::D2 ||
             Image.Dim == ImageDim::Subpass,
         "that kind of image has no samples");
  expect(Image.Storage || Image.Dim != ImageDim::Subpass,
         "an input attachment is not sampled");
  if (!failed())
    defineType(&Ctx.imageType(Inner, Image, false), trait::NotData);
}

void Importer::declarePointerType() {
  const Definition &Old = Defs[word(1)];
  const bool IsAddress =
      spv::StorageClass(word(2)) == spv::StorageClass::PhysicalStorageBuffer;
  if (Old.Is == Kind::PointerType && IsAddress &&
      M.at(Old.Place).is(spv::Op::OpTypeForwardPointer))
    Defs.edit(In[1]).Is = Kind::None;
  expect(IsAddress || In.is(spv::Op::OpTypePointer),
         "only device addresses can be declared forward");
  defineType(IsAddress ? &Context::scalarType(TypeKind::Pointer, 64) : nullptr)
      .Is = Kind::PointerType;
}

const Definition &Importer::pointee(Id PointerType) {
  const Definition &Def = Defs[PointerType];
  if (Def.Is != Kind::PointerType)
    failOn(PointerType, "must be a pointer type");
  const Id Inner = M.at(Def.Place)[3];
  if (Defs[Inner].Is != Kind::Type || Defs[Inner].Ty)
    return innerType(Inner);
  // A variable may be void, and then holds nothing.
  Definition Nothing = Defs[Inner];
  Nothing.Ty = &Ctx.structType({}, {});
  return keep(Nothing);
}

Mode Importer::modeOf(spv::StorageClass Class) {
  std::optional<Mode> Where = toNir(StorageClasses, Class);
  if (!Where)
    fail("the storage class " + spell(Class) + " is not supported");
  return Where.value_or(Mode::Private);
}

static bool isKnownBuiltIn(uint32_t Number) {
#define NIR_BUILTIN_NUMBER(Id, Name, Number) (Number),
  return llvm::is_contained(
      std::initializer_list<uint32_t>{NIR_BUILTINS(NIR_BUILTIN_NUMBER)},
      Number);
#undef NIR_BUILTIN_NUMBER
}

/// Only export has a use for these.
void Importer::readReflection(const Annotation &A, Decorations &Into) {
  using enum spv::Op;
  const Instruction Origin = M.at(A.Place);
  if (Options.Flatten || Origin.is(OpGroupDecorate) ||
      Origin.is(OpGroupMemberDecorate))
    return;
  Reflection Notes = Into.ForTools ? *Into.ForTools : Reflection();
  if (A.Kind != spv::Decoration::CounterBuffer)
    (A.Kind == spv::Decoration::UserSemantic ? Notes.Semantic
                                             : Notes.UserType) =
        Ctx.save(Origin.string(A.Member == Annotation::NoMember ? 3 : 4));
  else if (M.decoration(A.Literal, spv::Decoration::DescriptorSet) ==
           M.decoration(Origin[1], spv::Decoration::DescriptorSet))
    Notes.CounterBinding =
        int32_t(M.decoration(A.Literal, spv::Decoration::Binding).value_or(-1));
  Into.ForTools = new (Ctx.allocate<Reflection>()) Reflection(Notes);
}

/// A built-in that is only carried is a foreign decoration too.
bool Importer::readForeign(const Annotation &A, Decorations &Into) {
  const bool IsBuiltIn = A.Kind == spv::Decoration::BuiltIn;
  const GrammarEntry Grammar =
      IsBuiltIn ? grammarOf(spv::BuiltIn(A.Literal)) : grammarOf(A.Kind);
  if (!Grammar.isForeign() || !Grammar.Operands.empty())
    return false;
  const ForeignOperand Which{.Word = A.Literal};
  Into.Foreigners = &Ctx.foreign({.Name = Grammar.Name,
                                  .Number = uint32_t(A.Kind),
                                  .Operands = {&Which, size_t(IsBuiltIn)},
                                  .Next = Into.Foreigners});
  return true;
}

/// Decorations that change nothing in NIR are passed over.
void Importer::readDecoration(const Annotation &A, Decorations &Into) {
  if (auto Number = toNir(NumberDecorations, A.Kind)) {
    expect(A.Literal <= INT32_MAX, "a decoration's number is too large");
    Into.**Number = A.Literal;
  } else if (auto Flag = toNir(FlagDecorations, A.Kind)) {
    Into.**Flag = true;
  } else if (auto Access = toNir(AccessDecorations, A.Kind)) {
    Into.Access |= *Access;
  } else if (auto Small = toNir(SmallDecorations, A.Kind)) {
    expect(A.Literal < 4, "a component, index or stream must be below 4");
    Into.**Small = A.Literal;
  } else if (A.Kind == spv::Decoration::BuiltIn) {
    // An unknown one is refused only if it is used: glslang declares vendors'
    // members in gl_PerVertex whether or not they are.
    if (isKnownBuiltIn(A.Literal))
      Into.Builtin = BuiltIn(A.Literal);
    else if (A.Member == Annotation::NoMember && !readForeign(A, Into))
      fail("the built-in " + spell(spv::BuiltIn(A.Literal)) +
           " is not supported");
  } else if (A.Kind == spv::Decoration::UserSemantic ||
             A.Kind == spv::Decoration::UserTypeGOOGLE ||
             A.Kind == spv::Decoration::CounterBuffer) {
    readReflection(A, Into);
  } else if (!readInto(InterpolationDecorations, A.Kind, Into.Interp) &&
             !readInto(SamplingDecorations, A.Kind, Into.Sample) &&
             uint32_t(A.Kind) >= FirstExtensionNumber) {
    readForeign(A, Into);
  }
}

Decorations Importer::decorationsOf(Id Subject) {
  Decorations Decor;
  for (const Annotation *A = M.facts(Subject).Annotations; A; A = A->Next)
    if (A->Member == Annotation::NoMember)
      readDecoration(*A, Decor);
  return Decor;
}
