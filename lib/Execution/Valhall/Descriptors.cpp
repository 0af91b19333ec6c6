// Resolves handles, and runs the messages that go through a descriptor to an
// address, an attribute or a texel.

#include "Descriptors.h"

#include "llvm/Support/MathExtras.h"

namespace nir::valhall::sim {
namespace {

/// A conversion descriptor is opaque to shaders; ours numbers the image.
constexpr uint32_t ConversionTag = 0xC0DE0000;

uint32_t conversionOf(const Launch &L, const exec::Image &Image) {
  return ConversionTag + (&Image - L.Inputs.Images.data());
}

Error makeHandleError(Handle H, const Twine &Problem) {
  return makeError("descriptor " + Twine(H.Index) + " of table " +
                   Twine(H.Table) + " " + Problem);
}

Expected<BoundResource> bindElement(const Launch &L, const Resource &R,
                                    ResourceKind Kind, uint32_t Element) {
  const exec::DescriptorBinding *Binding =
      L.Inputs.findBinding(R.Set, R.Binding);
  if (!Binding || Binding->Elements.empty())
    return makeError("nothing is bound at set " + Twine(R.Set) + ", binding " +
                     Twine(R.Binding));
  const exec::Descriptor &D = Binding->element(Element);
  BoundResource Bound{Kind};
  if (Bound.isSampler() && D.Sampler != exec::NoResource) {
    Bound.Sampler = L.Inputs.Samplers[D.Sampler];
  } else if (Bound.isBuffer() && D.Buffer != exec::NoResource) {
    Bound.Buffer = D.Buffer;
  } else if (!Bound.isSampler() && !Bound.isBuffer() &&
             D.Image != exec::NoResource) {
    Bound.Image = &L.Inputs.Images[D.Image];
    Bound.Buffer = Bound.Image->Storage;
  } else {
    return makeError("another kind of resource is bound at set " +
                     Twine(R.Set) + ", binding " + Twine(R.Binding));
  }
  return Bound;
}

/// The handle of an instruction that has an `_IMM` form and a dynamic one.
Expected<Handle> readLastHandle(Step &S) {
  if (S.Info.has(field::AttrTable))
    return Handle{tableOfField(S.I.get(field::AttrTable)),
                  S.I.get(field::AttrIndex)};
  if (S.Info.has(field::Table))
    return Handle{tableOfField(S.I.get(field::Table)), S.I.get(field::Index)};
  return readHandle(S, S.Info.NumSources - 1);
}

void writeAddress(Step &S, unsigned Lane, uint64_t Address,
                  uint32_t Conversion = 0) {
  S.writeComponents(
      Lane, {uint32_t(Address), uint32_t(Address >> 32), Conversion}, false);
}

uint64_t addressOfTexel(const BoundResource &R, std::optional<size_t> Offset) {
  return Offset ? exec::addressOfBuffer(R.Buffer) + *Offset
                : addressOf(Region::Nowhere);
}

Error loadAttribute(Step &S, Handle H) {
  auto Found =
      llvm::find_if(S.L.Tables.Attributes, [&](const VertexAttribute &A) {
        return A.Index == H.Index;
      });
  if (H.Table != DriverTable || Found == S.L.Tables.Attributes.end())
    return makeHandleError(H, "is not an attribute");
  Lanes Vertices = S.source(0);
  for (unsigned Lane : LanesOf(S.W.Running)) {
    auto Value = S.L.Inputs.fetchAttribute(Found->Location, Vertices[Lane]);
    if (!Value)
      return makeError("attribute " + Twine(Found->Location) +
                       " has no vertex " + Twine(Vertices[Lane]));
    S.writeFormatted(Lane, *Value);
  }
  return Error::success();
}

Error addressBuffer(Step &S, Handle H) {
  Lanes Offsets = S.source(0);
  if (H.Table == VertexOutputTable && H.Index == 0 &&
      S.I.Op != Opcode::LEA_PKA) {
    for (unsigned Lane : LanesOf(S.W.Running))
      writeAddress(S, Lane,
                   addressOf(Region::VertexOutput) +
                       uint64_t(Offsets[Lane]) * VertexRecordSpan);
    return Error::success();
  }
  bool ByByte = S.I.Op == Opcode::LEA_PKA;
  Expected<BoundResource> R =
      ByByte ? findResource(S.L, H, &BoundResource::isBuffer, "a buffer")
             : findResource(S.L, H, &BoundResource::isTexelBuffer,
                            "a texel buffer");
  if (!R)
    return R.takeError();
  for (unsigned Lane : LanesOf(S.W.Running))
    writeAddress(S, Lane,
                 addressOfTexel(*R, ByByte ? Offsets[Lane]
                                           : R->Image->texelOffset(
                                                 {int32_t(Offsets[Lane])})));
  return Error::success();
}

Error accessImage(Step &S, Handle H) {
  Expected<BoundResource> R =
      findResource(S.L, H, &BoundResource::isImage, "an image");
  if (!R)
    return R.takeError();
  const exec::Image &Image = *R->Image;
  const exec::Format &Format = *Image.TexelFormat;
  MemoryFootprint Read{S.W.Pc, S.I.Slot, uint8_t(Format.bytes())};
  Lanes Plane = S.source(0), Rest = S.source(1);
  for (unsigned Lane : LanesOf(S.W.Running)) {
    int32_t X = Plane[Lane] & 0xFFFF, Y = Plane[Lane] >> 16;
    int32_t Z = Rest[Lane] & 0xFFFF, Layer = Rest[Lane] >> 16;
    std::optional<size_t> Offset =
        Image.Samples > 1 ? Image.texelOffset({X, Y, 0}, Layer, 0, Z)
                          : Image.texelOffset({X, Y, Z}, Layer);
    uint64_t Address = Read.Addresses[Lane] = addressOfTexel(*R, Offset);
    if (S.Info.Class == OpClass::Address) {
      writeAddress(S, Lane, Address, conversionOf(S.L, Image));
    } else if (Offset) {
      Read.Lanes |= 1 << Lane;
      S.writeFormatted(Lane,
                       Format.decode(&S.L.Results.Buffers[R->Buffer][*Offset]));
    } else {
      S.writeFormatted(Lane, {});
    }
  }
  return S.W.Pending.addAccess(Read);
}

} // namespace

Expected<BoundResource> findResource(const Launch &L, Handle H) {
  for (const Resource &R : L.Tables.Resources) {
    unsigned Stride = R.Kind == ResourceKind::CombinedTexture ? 2 : 1;
    uint32_t Place = H.Index - R.Index;
    if (R.Table != H.Table || H.Index < R.Index || Place / Stride >= R.Count)
      continue;
    if (R.Kind == ResourceKind::DummySampler)
      return BoundResource{ResourceKind::Sampler};
    ResourceKind Kind = Stride == 1 ? R.Kind
                        : Place % 2 ? ResourceKind::Sampler
                                    : ResourceKind::Texture;
    return bindElement(L, R, Kind, Place / Stride);
  }
  return makeHandleError(H, "is not in the resource table");
}

Expected<BoundResource> findResource(const Launch &L, Handle H,
                                     bool (BoundResource::*Is)() const,
                                     const char *What) {
  Expected<BoundResource> R = findResource(L, H);
  if (R && !((*R).*Is)())
    return makeHandleError(H, Twine("is not ") + What);
  return R;
}

Expected<Handle> readHandle(Step &S, unsigned Number) {
  Expected<uint32_t> Bits = S.uniformValue(S.source(Number), "the handle");
  if (!Bits)
    return Bits.takeError();
  return Handle::of(*Bits);
}

size_t accessibleBytes(const Launch &L, const BoundResource &R) {
  size_t Size = L.Results.Buffers[R.Buffer].size();
  return R.Image ? Size
                 : llvm::alignTo(
                       Size, R.Kind == ResourceKind::UniformBuffer ? 16 : 4);
}

std::array<uint32_t, DescriptorBytes / 4>
encodeDescriptor(const Launch &L, const BoundResource &R) {
  // Only a null descriptor starts with zeros.
  std::array<uint32_t, DescriptorBytes / 4> Words = {1};
  if (R.isSampler()) {
    constexpr uint32_t Trilinear = 3u << 30, NoMaximumLod = 0x1FFFu << 16;
    Words[0] |= R.Sampler.LevelFilter == exec::Filter::Linear ? Trilinear : 0;
    Words[1] = NoMaximumLod;
  } else if (R.isImage()) {
    const exec::Image &Image = *R.Image;
    bool CountsCubes = Image.Shape == exec::ImageShape::Cube &&
                       R.Kind != ResourceKind::StorageImage;
    Words[1] = (Image.Extent[0] - 1) | (Image.Extent[1] - 1) << 16;
    Words[2] = (Image.Levels - 1) << 16;
    Words[3] = std::countr_zero(Image.Samples) << 13;
    Words[6] = Image.Layers / (CountsCubes ? 6 : 1) - 1;
    Words[7] = Image.Extent[2] - 1;
  } else {
    Words[1] = accessibleBytes(L, R);
    Words[3] = exec::addressOfBuffer(R.Buffer) >> 32;
    if (R.Image) {
      Words[4] = R.Image->TexelFormat->bytes();
      Words[7] = conversionOf(L, *R.Image);
    }
  }
  return Words;
}

const exec::Format *findConversion(const Launch &L, uint32_t Conversion) {
  uint32_t Image = Conversion - ConversionTag;
  return Image < L.Inputs.Images.size() ? L.Inputs.Images[Image].TexelFormat
                                        : nullptr;
}

Error executeDescriptorAccess(Step &S) {
  Expected<Handle> H = readLastHandle(S);
  if (!H)
    return H.takeError();
  if (S.Info.Class == OpClass::Attribute)
    return loadAttribute(S, *H);
  if (S.I.Op == Opcode::LEA_PKA || S.I.Op == Opcode::LEA_BUF ||
      S.I.Op == Opcode::LEA_BUF_IMM)
    return addressBuffer(S, *H);
  if (S.Info.Class == OpClass::ImageLoad || S.I.Op == Opcode::LEA_TEX ||
      S.I.Op == Opcode::LEA_TEX_IMM)
    return accessImage(S, *H);
  return S.unmodelled();
}

} // namespace nir::valhall::sim
