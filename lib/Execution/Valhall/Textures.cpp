// Unpacks the operands of texture instructions for the shared sampler.

#include "Descriptors.h"
#include "nir/Execution/FixedFunction/Sampling.h"

#include <algorithm>

namespace nir::valhall::sim {
namespace {

using exec::Coordinates;
using exec::Word;

/// Half of a narrow source: an index of 11 bits and a table of five.
Handle narrowHandle(uint16_t Bits) {
  uint32_t Table = Bits >> 11;
  return {Table >= 28 ? Table + 32 : Table, Bits & 0x7FFu};
}

class TextureUnit {
public:
  explicit TextureUnit(Step &S)
      : S(S), I(S.I), Dimension(I.get(field::Dimension)),
        NumCoordinates(
            Dimension == TextureDimension::Cube ? 2 : unsigned(Dimension) + 1) {
  }

  Error run() {
    if (Error E = checkForm())
      return E;
    if (Error E = bind())
      return E;
    exec::Texture Texels(*Image.Image, S.L.Results.Buffers[Image.Buffer]);
    LaneMask Served = I.get(field::Skip) ? S.realLanes() : S.W.Running;
    // The inputs and the outputs may be the same registers.
    std::array<Word4, WarpSize> Results;
    for (unsigned Lane : LanesOf(Served))
      Results[Lane] = I.Op == Opcode::TEX_GRADIENT ? gradient(Texels, Lane)
                                                   : access(Texels, Lane);
    for (unsigned Lane : LanesOf(S.W.Running))
      writeChannels(Lane, Served >> Lane & 1 ? &Results[Lane] : nullptr);
    return Error::success();
  }

private:
  bool hasExplicitDerivatives() const {
    return I.Op == Opcode::TEX_GRADIENT && I.get(field::Derivatives);
  }

  Error checkForm() const {
    bool IsCube = Dimension == TextureDimension::Cube;
    if (S.Info.RunsOn != Unit::T || I.Op == Opcode::TEX_DUAL ||
        (I.Op == Opcode::TEX_GATHER && I.get(field::IntegerCoords)) ||
        (I.Op == Opcode::TEX_GRADIENT && I.get(field::ForceDelta)) ||
        (IsCube && (I.Op == Opcode::TEX_FETCH || hasExplicitDerivatives())))
      return S.unmodelled();
    if (I.Op == Opcode::TEX_GRADIENT &&
        I.Staging.Count != NumCoordinates << hasExplicitDerivatives())
      return makeError("it has the wrong number of staging inputs");
    LodMode Lod = I.get(field::Lod);
    bool UsesQuad =
        I.Op == Opcode::TEX_SINGLE
            ? Lod == LodMode::Computed || Lod == LodMode::ComputedBias
            : I.Op == Opcode::TEX_GRADIENT && !hasExplicitDerivatives();
    return UsesQuad ? S.requireQuads() : Error::success();
  }

  Error bind() {
    std::array<uint64_t, WarpSize> Source = S.source64(0);
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      HighWords[Lane] = Source[Lane] >> 32;
    bool Wide = I.get(field::WideIndices);
    Expected<uint32_t> Low = S.uniformValue(S.source(0), "the handle");
    if (!Low)
      return Low.takeError();
    Expected<uint32_t> High =
        Wide ? S.uniformValue(HighWords, "the handle") : Expected<uint32_t>(0);
    if (!High)
      return High.takeError();
    if (Wide)
      HighWords = {};

    if (Error E =
            findResource(S.L, Wide ? Handle::of(*Low) : narrowHandle(*Low),
                         &BoundResource::isSampler, "a sampler")
                .moveInto(Sampler))
      return E;
    if (Error E = findResource(
                      S.L, Wide ? Handle::of(*High) : narrowHandle(*Low >> 16),
                      &BoundResource::isImage, "a texture")
                      .moveInto(Image))
      return E;
    bool FetchesFace = I.Op == Opcode::TEX_FETCH &&
                       Image.Image->Shape == exec::ImageShape::Cube;
    if (unsigned(Image.Image->Shape) != unsigned(Dimension) && !FetchesFace)
      return makeError("the texture has another dimension");
    return Error::success();
  }

  Coordinates position(unsigned Lane) const {
    Coordinates C = {};
    for (unsigned Axis = 0; Axis < NumCoordinates; ++Axis)
      C[Axis].Bits = S.staging(Axis)[Lane];
    if (Dimension != TextureDimension::Cube)
      return C;
    // The face replaces bits of s that are the same for all of (0, 1].
    Word Across{(C[0].Bits & 0x1FFFFFFF) | 0x20000000};
    auto [X, Y, Z] = exec::cubeDirection(std::min(C[0].Bits >> 29, 5u),
                                         Across.asFloat(), C[1].asFloat());
    return {Word::ofFloat(X), Word::ofFloat(Y), Word::ofFloat(Z)};
  }

  /// A neighbour that is not running makes that derivative zero.
  double computeLod(const exec::Texture &Texels, unsigned Lane) const {
    Coordinates Derivatives[2] = {};
    for (unsigned Bit : {1, 2}) {
      if (!(S.W.Running >> (Lane ^ Bit) & 1))
        continue;
      Coordinates From = position(Lane & ~Bit), To = position(Lane | Bit);
      for (unsigned Axis = 0; Axis < 3; ++Axis)
        Derivatives[Bit - 1][Axis] =
            Word::ofFloat(To[Axis].asFloat() - From[Axis].asFloat());
    }
    return Texels.levelOfDetail(position(Lane), Derivatives[0], Derivatives[1])
        .asFloat();
  }

  Word4 gradient(const exec::Texture &Texels, unsigned Lane) const {
    double Lod;
    if (hasExplicitDerivatives()) {
      Coordinates DDX = {}, DDY = {};
      for (unsigned Axis = 0; Axis < NumCoordinates; ++Axis) {
        DDX[Axis].Bits = S.staging(2 * Axis)[Lane];
        DDY[Axis].Bits = S.staging(2 * Axis + 1)[Lane];
      }
      Lod = Texels.levelOfDetail({}, DDX, DDY).asFloat();
    } else {
      Lod = computeLod(Texels, Lane);
    }
    if (!I.get(field::NoLodClamp))
      Lod = std::fmax(Lod, 0);
    auto Fixed =
        uint16_t(std::lrint(std::fmin(std::fmax(Lod, -127), 127) * 256));
    return {Word{Garbage << 16 | Fixed}, Word{Garbage}, {}, {}};
  }

  double sampleLod(const exec::Texture &Texels, unsigned Lane,
                   unsigned Input) const {
    switch (I.get(field::Lod)) {
    case LodMode::Zero:
      return 0;
    case LodMode::Computed:
      return computeLod(Texels, Lane);
    case LodMode::ComputedBias: {
      uint32_t Bits = S.staging(Input)[Lane];
      return std::fmax(computeLod(Texels, Lane) + fromFixed88(Bits),
                       fromFixed88(Bits >> 16));
    }
    default:
      return fromFixed88(S.staging(Input)[Lane]);
    }
  }

  Word4 access(const exec::Texture &Texels, unsigned Lane) const {
    exec::SamplePoint Point;
    Point.Position = position(Lane);
    unsigned Input = NumCoordinates;
    auto Next = [&] { return S.staging(Input++)[Lane]; };
    if (I.get(field::Array))
      Point.Layer.Bits = Next();
    if (I.Op != Opcode::TEX_FETCH && I.get(field::Shadow))
      Point.Reference = Word{Next()};
    bool Staged = I.get(field::TexelOffset);
    uint32_t Offsets = Staged ? Next() : HighWords[Lane];
    unsigned Bits = Staged ? 8 : 4;
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      Point.Offset[Axis] = extendInteger(Offsets >> Axis * Bits, Bits, true);

    if (I.Op == Opcode::TEX_FETCH)
      return fetch(Texels, Point,
                   (HighWords[Lane] >> 12 & 15) + (Staged ? Offsets >> 24 : 0));
    if (I.Op == Opcode::TEX_GATHER) {
      Word4 G =
          Texels.gather(Sampler.Sampler, Point, I.get(field::GatherChannel));
      return {G[3], G[2], G[0], G[1]};
    }
    Point.Lod = Word::ofFloat(sampleLod(Texels, Lane, Input));
    return Texels.sample(Sampler.Sampler, Point);
  }

  Word4 fetch(const exec::Texture &Texels, const exec::SamplePoint &Point,
              int32_t Level) const {
    std::array<int32_t, 3> At = {};
    for (unsigned Axis = 0; Axis < NumCoordinates; ++Axis)
      At[Axis] = Point.Position[Axis].Bits + Point.Offset[Axis];
    return Texels.fetch(At, Point.Layer.asInt(), Level,
                        NumCoordinates < 3 ? Point.Offset[2] : 0);
  }

  void writeChannels(unsigned Lane, const Word4 *Texel) {
    bool Packed = !I.get(field::Texel32);
    bool Converts = Packed && !Image.Image->TexelFormat->isInteger();
    SmallVector<uint32_t, 4> Components;
    for (unsigned C : LanesOf(I.get(field::Channels)))
      Components.push_back(!Texel     ? Garbage
                           : Converts ? Fp16.encode((*Texel)[C].asFloat())
                                      : (*Texel)[C].Bits);
    S.writeComponents(Lane, Components, Packed);
  }

  Step &S;
  const Instruction &I;
  TextureDimension Dimension;
  unsigned NumCoordinates;
  BoundResource Image = {}, Sampler = {};
  Lanes HighWords = {}; ///< Of a narrow source: offsets and the fetch's level.
};

} // namespace

Error executeTexture(Step &S) { return TextureUnit(S).run(); }

} // namespace nir::valhall::sim
