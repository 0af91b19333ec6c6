// Computes the patterns.

#include "Patterns.h"

#include "nir/Execution/Sampling.h"

#include <cmath>
#include <cstring>

namespace nir::exec {

void writeInteger(uint8_t *To, unsigned Size, uint64_t Value) {
  std::memcpy(To, &Value, Size);
}

void writeFloat(uint8_t *To, unsigned Size, float Value) {
  static const Format &Half = *Format::named("r16f");
  if (Size == 2)
    Half.encode({Word::ofFloat(Value)}, To);
  else
    writeInteger(To, Size, std::bit_cast<uint32_t>(Value));
}

float matrixElement(const Field &F, float Perspective, Random &Source) {
  if (F.Rows == 4 && F.Row == 2)
    return (F.Column >= 2 ? 0.45F : 0) + Source.between(-0.05, 0.05);
  float Scale = F.Row == 3 ? Perspective : 1;
  return (F.Row == F.Column) + Scale * Source.between(-0.09, 0.09);
}

float rectangleElement(unsigned Component, Random &Source) {
  return Component < 2 ? Source.between(-1.1, -0.6) : Source.between(1.4, 2);
}

uint64_t integerElement(IntegerFill Fill, size_t Index, Random &Source) {
  switch (Fill) {
  case IntegerFill::Small:
    return Source.below(8);
  case IntegerFill::AnyBits:
    return Source.next();
  case IntegerFill::FloatLike:
    return (Source.next() & 0x81FF81FF81FF81FF) | 0x3E003E003E003E00;
  case IntegerFill::Sequence:
    return Index ^ 1;
  default:
    return 0;
  }
}

uint64_t packedElement(Field::Packing Holds, Random &Source) {
  if (Holds == Field::Halves)
    return integerElement(IntegerFill::FloatLike, 0, Source);
  // Bytes around 128 are far from zero with a sign, and without.
  return 0x6060606060606060 + (Source.next() & 0x3F3F3F3F3F3F3F3F);
}

void fillWithWaves(const Image &View, Bytes &Data, Tone Look, Random Source) {
  const Format &F = *View.TexelFormat;
  std::array<std::array<float, 3>, 4> Phases;
  for (auto &Channel : Phases)
    for (float &Phase : Channel)
      Phase = Source.between(0, 1);

  // Along a row, only one of the waves moves.
  std::array<std::array<std::pair<float, float>, 3>, 4> LastSines = {};
  auto Sine = [&](unsigned C, unsigned Axis, float Angle) {
    std::pair<float, float> &Last = LastSines[C][Axis];
    if (Last.first != Angle)
      Last = {Angle, std::sin(Angle)};
    return Last.second;
  };
  uint8_t *To = Data.data();
  for (unsigned Level = 0; Level < View.Levels; ++Level) {
    size_t NumTexels =
        (View.levelOffset(Level + 1) - View.levelOffset(Level)) / F.bytes();
    for (size_t Index = 0; Index < NumTexels; ++Index, To += F.bytes()) {
      size_t Rest = Index / View.Samples;
      std::array<float, 3> At;
      for (unsigned Axis = 0; Axis < 3; ++Axis) {
        At[Axis] =
            (Rest % View.extent(Axis, Level) + 0.5F) / View.extent(Axis, Level);
        Rest /= View.extent(Axis, Level);
      }
      if (View.Shape == ImageShape::Cube) {
        At = cubeDirection(Rest % 6, At[0], At[1]);
        for (float &Component : At)
          Component /= 4;
        Rest /= 6;
      }
      Word4 Texel;
      for (unsigned C = 0; C < F.numChannels(); ++C) {
        float Value = 0.015F * Level + Source.between(-0.005, 0.005);
        for (unsigned Axis = 0; Axis < 3; ++Axis)
          Value += 0.12F * Sine(C, Axis,
                                FullTurn * (At[Axis] + Phases[C][Axis]) + Rest +
                                    Index % View.Samples);
        Texel[C] = F.isInteger()
                       ? Word{Source.below(16)}
                       : Word::ofFloat(Look.Mean + Look.Contrast * Value);
      }
      F.encode(Texel, To);
    }
  }
}

void fillWithMatrices(const Image &View, Bytes &Data, float Perspective,
                      Random Source) {
  unsigned Size = View.TexelFormat->bytes();
  for (size_t Index = 0; Index < Data.size() / Size; ++Index) {
    Field F = {Field::Float, 4, 4, 4, 0, static_cast<uint8_t>(Index % 4)};
    Word4 Texel;
    for (; F.Row < 4; ++F.Row)
      Texel[F.Row] = Word::ofFloat(matrixElement(F, Perspective, Source));
    View.TexelFormat->encode(Texel, &Data[Index * Size]);
  }
}

} // namespace nir::exec
