// Sampling, fetching, and other uses of images.

#include "../Correspondence.h"
#include "Importer.h"
#include "nir/IR/ImageOperands.h"

using namespace nir;
using namespace nir::spirv;

Handle Importer::handle(Id Operand) {
  const Definition &Def = use(Operand);
  if (Def.Is == Kind::Handle)
    return *Def.Resource;
  fail("%" + Twine(Operand) + " must be an image or a sampler");
  return {};
}

void Importer::defineHandle(Handle Resource) {
  Resource.NonUniform |= M.facts(In[2]).Flags & flag::NonUniform;
  Definition &Def = defineResult(Kind::Handle);
  Def.Resource = &keep(Resource);
  Def.Ty = nullptr;
}

static Handle handleAt(const Pointer &P) {
  const TypeKind Is = P.Ty->Kind;
  return {Is == TypeKind::Image || Is == TypeKind::SampledImage ? &P : nullptr,
          P.Ty->hasSampler() ? &P : nullptr, bool(P.Flags & flag::NonUniform)};
}

void Importer::loadHandle(const Pointer &From) {
  if (From.Ty->isOpaque() && !From.Ty->Origin)
    return defineHandle(handleAt(From));
  Definition &Other = defineResult(Kind::Snapshot);
  Other.Path = &From;
  Other.Ty = nullptr;
}

static bool appliesToImage(Op O, const ImageInfo &Image) {
  const bool HasLevels =
      !Image.Storage && !Image.Multisampled && Image.Dim < ImageDim::Buffer;
  if (Image.Dim == ImageDim::Subpass)
    return O == Op::ImageLoad;
  switch (O) {
  case Op::Txs:
    return true;
  case Op::TextureSamples:
    return Image.Multisampled;
  case Op::Txf:
    return !Image.Storage && Image.Dim != ImageDim::Cube;
  case Op::Tg4:
    return HasLevels && Image.Dim != ImageDim::D1 && Image.Dim != ImageDim::D3;
  default:
    return has(O, op::Reads | op::Writes) ? Image.Storage : HasLevels;
  }
}

/// Fills in the image and the sampler, or fails.
bool Importer::startImageAccess(Handle Resource, ImageOperands &Ops,
                                InstDesc &Desc) {
  const bool Samples = infoOf(Desc.Opcode).operandKinds().size() == 2;
  if (!expect(Resource.Image && (!Samples || Resource.Sampler),
              Samples ? "it needs a sampled image" : "it needs an image"))
    return false;
  const ImageInfo &Image = Resource.Image->Ty->Image;
  expect(appliesToImage(Desc.Opcode, Image),
         "it does not apply to that kind of image");
  if (has(Desc.Opcode, op::Derivative) || Image.Dim == ImageDim::Subpass)
    expectStage(Stage::Fragment);
  Ops.Image = deref(*Resource.Image, 0, Resource.NonUniform);
  if (Samples)
    Ops.Sampler = Resource.Sampler == Resource.Image
                      ? Ops.Image
                      : deref(*Resource.Sampler, 0, Resource.NonUniform);
  Desc.Flags = Resource.NonUniform ? flag::NonUniform : 0;
  if (Desc.NumComponents && !has(Desc.Opcode, op::Writes))
    Desc.Flags |= B.Flags & flag::Relaxed;
  // The precision of the result says nothing about the coordinates.
  B.Flags = BaseFlags;
  return !failed();
}

/// The first `Count` components, as 32 bits each.
ValueVector Importer::coordinates(Id Operand, Numeric Class, unsigned Count) {
  ArrayRef<Value> Given = vector(Operand, Class);
  if (!expect(Given.size() >= Count, "an operand has too few components"))
    Given = standIn(Count, 32);
  ValueVector Result;
  for (Value Scalar : Given.take_front(Count))
    Result.push_back(Class == Numeric::Float ? B.convert(Op::F2F, 32, Scalar)
                                             : saturatedInt32(Scalar));
  return Result;
}

/// Reads the mask at word `Index` and what follows. Returns the id of any
/// ConstOffsets.
Id Importer::readImageOperands(unsigned Index, ImageOperands &Ops,
                               InstDesc &Desc, MemoryAccess &How) {
  using enum spv::ImageOperandsShift;
  const uint32_t Mask = In[Index++];
  auto Has = [&](spv::ImageOperandsShift Bit) {
    return Mask >> unsigned(Bit) & 1;
  };
  auto Next = [&](Numeric Class, unsigned Count) {
    return coordinates(word(Index++), Class, Count);
  };
  const unsigned Dimensions = Ops.info().numDimensions();
  if (Has(Bias) || Has(Lod))
    Ops.Lod = Next(Ops.Sampler ? Numeric::Float : Numeric::Integer, 1)[0];
  if (Has(Grad)) {
    Ops.Ddx = Next(Numeric::Float, Dimensions);
    Ops.Ddy = Next(Numeric::Float, Dimensions);
  }
  if (Has(ConstOffset) || Has(Offset))
    Ops.Offset = Next(Numeric::Integer, Dimensions);
  const Id Four = Has(ConstOffsets) ? word(Index++) : 0;
  if (Has(Sample))
    Ops.Sample = Next(Numeric::Integer, 1)[0];
  if (Has(MinLod))
    Ops.MinLod = Next(Numeric::Float, 1)[0];
  if (Has(MakeTexelAvailable) || Has(MakeTexelVisible)) {
    How.Access |= access::Coherent;
    How.Scope = syncScope(word(Index));
  }
  How.Access |= (Has(NonPrivateTexel) ? access::NonPrivate : 0) |
                (Has(VolatileTexel) ? access::Volatile : 0);
  expect(!Has(Offsets), "offsets for each texel must be constants");
  if (Has(SignExtend) || Has(ZeroExtend))
    expect(texelKindOf(Ops.info(), Ops.Image->type().Element->Kind) ==
               (Has(SignExtend) ? TypeKind::Int : TypeKind::UInt),
           "its texels must be extended as the image's format or type says");
  if (Desc.Opcode == Op::Tex && Has(Bias))
    Desc.Opcode = Op::Txb;
  else if (Desc.Opcode == Op::Txl && Has(Grad))
    Desc.Opcode = Op::Txd;
  return Four;
}

/// Builds the instruction if it has the operands that its op and image need.
ValueVector Importer::finishImageAccess(const ImageOperands &Ops,
                                        InstDesc Desc) {
  const uint32_t Attributes = infoOf(Desc.Opcode).Attributes;
  SmallVector<Value, 12> Operands = Ops.flatten(Desc);
  expect((Ops.Offset.empty() || ((Attributes & op::HasTexelOffset) &&
                                 Ops.info().Dim != ImageDim::Cube)) &&
             (!Ops.MinLod || (Attributes & op::HasShadowAndClamp)) &&
             Operands.size() - Ops.Data.size() ==
                 ImageOperands::countBeforeData(Desc, Ops.info()),
         "its image operands do not suit it and its image");
  expect((Desc.NumComponents ? Desc.BitSize : Ops.Data[0].bitSize()) >= 16,
         "a texel has 16 bits or more");
  return failed() ? ValueVector() : B.create(Desc, Operands).results();
}

void Importer::translateSample(Op O, bool Compare, bool Project) {
  const Type &Ty = resultType(Numeric::Any);
  InstDesc Desc(O, Ty.BitSize, Ty.NumScalars);
  ImageOperands Ops;
  if (!startImageAccess(handle(word(3)), Ops, Desc))
    return;
  Ops.Coord =
      coordinates(word(4), Numeric::Float,
                  Ops.info().numDimensions() + Ops.info().Arrayed + Project);
  if (Compare)
    Ops.Comparator = coordinates(word(5), Numeric::Float, 1)[0];
  else if (O == Op::Tg4)
    Desc.set(attr::Component, constantInt(word(5)));
  if (Project) {
    Value Divisor = Ops.Coord.pop_back_val();
    for (Value &Coordinate : Ops.Coord)
      Coordinate = alu(Op::FDiv, Coordinate, Divisor);
    if (Compare)
      Ops.Comparator = alu(Op::FDiv, Ops.Comparator, Divisor);
  }
  expect(Ty.NumScalars == (Compare && O != Op::Tg4 ? 1 : 4),
         "the result has the wrong number of components");

  MemoryAccess Unused;
  const Id Offsets =
      readImageOperands(5 + (Compare || O == Op::Tg4), Ops, Desc, Unused);
  if (!Offsets)
    return defineScalars(finishImageAccess(Ops, Desc));

  // Each texel is the one at the origin of a gather with its own offset.
  ArrayRef<Value> Pairs = scalars(use(Offsets));
  expect(O == Op::Tg4 && Pairs.size() == 8,
         "only a gather takes offsets, and then four pairs");
  ValueVector Texels;
  for (; !Pairs.empty() && !failed(); Pairs = Pairs.drop_front(2)) {
    expect(Pairs[0].bitSize() == 32 && Pairs[1].bitSize() == 32,
           "offsets must have 32 bits");
    Ops.Offset = {Pairs[0], Pairs[1]};
    if (ValueVector Gathered = finishImageAccess(Ops, Desc); !failed())
      Texels.push_back(Gathered.back());
  }
  defineScalars(Texels);
}

static unsigned numTexelCoordinates(const ImageInfo &Image) {
  return Image.numDimensions() + (Image.Arrayed && Image.Dim != ImageDim::Cube);
}

void Importer::translateTexelAccess(Op O) {
  const bool IsStore = O == Op::ImageStore;
  InstDesc Desc(O);
  if (!IsStore) {
    const Type &Ty = resultType(Numeric::Any);
    Desc = InstDesc(O, Ty.BitSize, Ty.NumScalars);
  }
  const Handle Resource = handle(word(IsStore ? 1 : 3));
  ImageOperands Ops;
  if (!startImageAccess(Resource, Ops, Desc))
    return;
  Ops.Coord = coordinates(word(IsStore ? 2 : 4), Numeric::Integer,
                          numTexelCoordinates(Ops.info()));
  if (IsStore)
    llvm::append_range(Ops.Data, vector(word(3), Numeric::Any));
  MemoryAccess How{Resource.Image->Access};
  readImageOperands(IsStore ? 4 : 5, Ops, Desc, How);
  if (O != Op::Txf)
    How.applyTo(Desc);
  else if (!Ops.Lod && !Ops.info().Multisampled)
    Ops.Lod = B.int32(0);
  ValueVector Texel = finishImageAccess(Ops, Desc);
  if (!IsStore)
    defineScalars(Texel);
}

void Importer::translateImageQuery(Op O) {
  const Type &Ty = resultType(O == Op::Lod ? Numeric::Float : Numeric::Integer);
  InstDesc Desc(O, 32, has(O, op::Vector) ? Ty.NumScalars : 1);
  ImageOperands Ops;
  if (!startImageAccess(handle(word(3)), Ops, Desc))
    return;
  if (O == Op::Lod)
    Ops.Coord =
        coordinates(word(4), Numeric::Float, Ops.info().numDimensions());
  else if (O == Op::Txs)
    Ops.Lod = In.size() > 4 ? int32(In[4]) : B.int32(0);
  const ImageInfo &Image = Ops.info();
  expect(O == Op::Lod ? Ty.NumScalars == 2
                      : O != Op::Txs || Ty.NumScalars == numSizes(Image),
         "the result has the wrong number of components");
  Desc.Flags &= ~flag::Relaxed;
  ValueVector Result = finishImageAccess(Ops, Desc);
  for (Value &Scalar : Result)
    Scalar = B.convert(O == Op::Lod ? Op::F2F : Op::U2U, Ty.BitSize, Scalar);
  defineScalars(Result);
}

/// Its operands are read by the atomic that uses it.
void Importer::translateTexelPointer() {
  const Pointer &Image = pointer(word(3));
  if (!expect(Image.Ty->Kind == TypeKind::Image, "it needs an image"))
    return;
  Pointer Texel{.Ty = Image.Ty->Element,
                .Is = Step::Texel,
                .Where = Mode::Resource,
                .Access = Image.Access,
                .Flags = uint8_t(M.facts(In[2]).Flags & flag::NonUniform),
                .Number = M.placeOf(In),
                .Parent = &Image};
  defineResult(Kind::Pointer).Path = &keep(Texel);
}

Value Importer::accessTexel(const Pointer &Texel, InstDesc Desc,
                            ArrayRef<Value> Data) {
  Handle Resource = handleAt(*Texel.Parent);
  Resource.NonUniform |= Texel.Flags & flag::NonUniform;
  ImageOperands Ops;
  if (!startImageAccess(Resource, Ops, Desc))
    return {};
  const Instruction Origin = M.at(Texel.Number);
  Ops.Coord =
      coordinates(Origin[4], Numeric::Integer, numTexelCoordinates(Ops.info()));
  if (Ops.info().Multisampled)
    Ops.Sample = coordinates(Origin[5], Numeric::Integer, 1)[0];
  llvm::append_range(Ops.Data, Data);
  ValueVector Old = finishImageAccess(Ops, Desc);
  return Old.empty() ? Value() : Old[0];
}

bool Importer::translateImage(spv::Op Opcode) {
  using enum spv::Op;
  if (Opcode >= OpImageSampleImplicitLod &&
      Opcode <= OpImageSampleProjDrefExplicitLod) {
    // The eight opcodes count through the three choices.
    const unsigned Form = unsigned(Opcode) - unsigned(OpImageSampleImplicitLod);
    translateSample(Form & 1 ? Op::Txl : Op::Tex, Form & 2, Form & 4);
  } else if (Opcode == OpSampledImage) {
    const Handle Image = handle(word(3)), Sampler = handle(word(4));
    defineHandle(
        {Image.Image, Sampler.Sampler, Image.NonUniform || Sampler.NonUniform});
  } else if (Opcode == OpImage) {
    defineHandle(handle(word(3)));
  } else if (Opcode == OpImageGather || Opcode == OpImageDrefGather) {
    translateSample(Op::Tg4, Opcode == OpImageDrefGather, false);
  } else if (Opcode == OpImageFetch) {
    translateTexelAccess(Op::Txf);
  } else if (Opcode == OpImageRead || Opcode == OpImageWrite) {
    translateTexelAccess(Opcode == OpImageRead ? Op::ImageLoad
                                               : Op::ImageStore);
  } else if (Opcode == OpImageQuerySize || Opcode == OpImageQuerySizeLod) {
    translateImageQuery(Op::Txs);
  } else if (Opcode == OpImageQueryLod) {
    translateImageQuery(Op::Lod);
  } else if (Opcode == OpImageQueryLevels) {
    translateImageQuery(Op::QueryLevels);
  } else if (Opcode == OpImageQuerySamples) {
    translateImageQuery(Op::TextureSamples);
  } else if (Opcode == OpImageTexelPointer) {
    translateTexelPointer();
  } else {
    return false;
  }
  return true;
}
