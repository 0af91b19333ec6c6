// Computes the patterns.

#include "Patterns.h"

#include "nir/Execution/FixedFunction/Sampling.h"

#include <cmath>
#include <cstring>

namespace nir::exec {

void writeInteger(uint8_t *To, unsigned Size, uint64_t Value) {
  std::memcpy(To, &Value, Size);
}

int64_t toInteger(double Value) {
  return std::llrint(std::clamp(Value, -0x1p62, 0x1p62));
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

namespace {

/// The waves of one image: for each axis and channel, one period of a sine.
class Waves {
public:
  using Heights = std::array<float, 4>;

  explicit Waves(Random &Source) {
    for (Heights &Axis : Phases)
      for (float &Phase : Axis)
        Phase = Source.between(0, FullTurn);
  }

  /// Those of the texels of one layer of a level, x varying fastest.
  std::vector<Heights> sample(const Image &View, unsigned Level,
                              unsigned Layer) const;

private:
  Heights along(unsigned Axis, float Position, unsigned Shift) const {
    Heights Result;
    for (unsigned C = 0; C < 4; ++C)
      Result[C] =
          0.12F * std::sin(FullTurn * Position + Phases[Axis][C] + Shift);
    return Result;
  }

  std::array<Heights, 3> Phases;
};

std::vector<Waves::Heights> Waves::sample(const Image &View, unsigned Level,
                                          unsigned Layer) const {
  auto Centre = [&](unsigned Axis, uint32_t Index) {
    return (Index + 0.5F) / View.extent(Axis, Level);
  };
  std::vector<Heights> Result;
  auto Add = [&](const Heights &X, const Heights &Y, const Heights &Z) {
    Heights &Sum = Result.emplace_back();
    for (unsigned C = 0; C < 4; ++C)
      Sum[C] = X[C] + Y[C] + Z[C];
  };
  if (View.Shape == ImageShape::Cube) {
    for (uint32_t Y = 0; Y < View.extent(1, Level); ++Y)
      for (uint32_t X = 0; X < View.extent(0, Level); ++X) {
        auto [S, T, R] = cubeDirection(Layer % 6, Centre(0, X), Centre(1, Y));
        Add(along(0, S / 4, Layer / 6), along(1, T / 4, Layer / 6),
            along(2, R / 4, Layer / 6));
      }
    return Result;
  }
  std::array<SmallVector<Heights, 64>, 3> Lines;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    for (uint32_t Index = 0; Index < View.extent(Axis, Level); ++Index)
      Lines[Axis].push_back(along(Axis, Centre(Axis, Index), Layer));
  for (const Heights &Z : Lines[2])
    for (const Heights &Y : Lines[1])
      for (const Heights &X : Lines[0])
        Add(X, Y, Z);
  return Result;
}

} // namespace

void fillWithWaves(const Image &View, Bytes &Data, Tone Look, Adjustment Adjust,
                   Random Source) {
  const Format &F = *View.TexelFormat;
  unsigned Size = F.bytes();
  Waves Pattern(Source);
  uint8_t *To = Data.data();
  auto Write = [&](const Waves::Heights &Heights, float Lift) {
    uint64_t Noise = Source.next();
    Word4 Texel;
    for (unsigned C = 0; C < 4; ++C, Noise >>= 16) {
      float Grain = (Noise & 0xFFFF) * (0.01F / 0x10000) - 0.005F;
      double Value =
          F.isInteger()
              ? Noise % 16
              : Look.Mean + Look.Contrast * (Heights[C] + Lift + Grain);
      Value = Adjust ? Adjust(Value, C) : Value;
      Texel[C] = F.isInteger() ? Word{static_cast<uint32_t>(toInteger(Value))}
                               : Word::ofFloat(Value);
    }
    F.encode(Texel, To);
    To += Size;
  };
  for (unsigned Level = 0; Level < View.Levels; ++Level)
    for (unsigned Layer = 0; Layer < View.Layers; ++Layer)
      for (const Waves::Heights &Heights : Pattern.sample(View, Level, Layer))
        for (unsigned Sample = 0; Sample < View.Samples; ++Sample)
          Write(Heights, 0.015F * Level + 0.04F * Sample);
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
