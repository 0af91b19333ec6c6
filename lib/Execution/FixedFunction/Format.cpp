// The table of formats, and conversion between texels and shader values.

#include "nir/Execution/FixedFunction/Format.h"

#include "nir/IR/Fold/Evaluate.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace nir::exec {
namespace {

using enum Numeric;

/// Every format that SPIR-V can name, and those that attributes and depth need.
constexpr Format FormatTable[] = {
    {"r32ui", 98, UInt, {32}},
    {"r32i", 99, SInt, {32}},
    {"r32f", 100, Float, {32}},
    {"rg32ui", 101, UInt, {32, 32}},
    {"rg32i", 102, SInt, {32, 32}},
    {"rg32f", 103, Float, {32, 32}},
    {"rgb32ui", 104, UInt, {32, 32, 32}},
    {"rgb32i", 105, SInt, {32, 32, 32}},
    {"rgb32f", 106, Float, {32, 32, 32}},
    {"rgba32ui", 107, UInt, {32, 32, 32, 32}},
    {"rgba32i", 108, SInt, {32, 32, 32, 32}},
    {"rgba32f", 109, Float, {32, 32, 32, 32}},
    {"r8", 9, UNorm, {8}},
    {"r8_snorm", 10, SNorm, {8}},
    {"r8ui", 13, UInt, {8}},
    {"r8i", 14, SInt, {8}},
    {"rg8", 16, UNorm, {8, 8}},
    {"rg8_snorm", 17, SNorm, {8, 8}},
    {"rg8ui", 20, UInt, {8, 8}},
    {"rg8i", 21, SInt, {8, 8}},
    {"rgba8", 37, UNorm, {8, 8, 8, 8}},
    {"rgba8_snorm", 38, SNorm, {8, 8, 8, 8}},
    {"rgba8ui", 41, UInt, {8, 8, 8, 8}},
    {"rgba8i", 42, SInt, {8, 8, 8, 8}},
    {"rgb10_a2", 64, UNorm, {10, 10, 10, 2}},
    {"rgb10_a2ui", 68, UInt, {10, 10, 10, 2}},
    {"r16", 70, UNorm, {16}},
    {"r16_snorm", 71, SNorm, {16}},
    {"r16ui", 74, UInt, {16}},
    {"r16i", 75, SInt, {16}},
    {"r16f", 76, Float, {16}},
    {"rg16", 77, UNorm, {16, 16}},
    {"rg16_snorm", 78, SNorm, {16, 16}},
    {"rg16ui", 81, UInt, {16, 16}},
    {"rg16i", 82, SInt, {16, 16}},
    {"rg16f", 83, Float, {16, 16}},
    {"rgba16", 91, UNorm, {16, 16, 16, 16}},
    {"rgba16_snorm", 92, SNorm, {16, 16, 16, 16}},
    {"rgba16ui", 95, UInt, {16, 16, 16, 16}},
    {"rgba16i", 96, SInt, {16, 16, 16, 16}},
    {"rgba16f", 97, Float, {16, 16, 16, 16}},
    {"r11f_g11f_b10f", 122, UFloat, {11, 11, 10}},
    {"d32f", 126, Float, {32}},
};

/// The narrow float formats all have five bits of exponent.
constexpr unsigned NarrowExponentBits = 5;
constexpr int NarrowMinExponent = -14;
constexpr uint32_t NarrowSpecialExponent = 31;

/// It has no sign, and unlike a half stays finite if the value is.
uint32_t encodeUnsignedFloat(float Value, int FractionBits) {
  uint32_t Infinity = NarrowSpecialExponent << FractionBits;
  if (Value <= 0)
    return 0;
  if (!std::isfinite(Value))
    return Infinity | (std::isnan(Value) ? 1U << (FractionBits - 1) : 0);
  int Scale = std::max(std::ilogb(Value), NarrowMinExponent);
  // The leading bit, and a carry out of the rounding, add to the exponent.
  uint32_t Significand = std::lrint(std::ldexp(Value, FractionBits - Scale));
  return std::min(((Scale - NarrowMinExponent) << FractionBits) + Significand,
                  Infinity - 1);
}

Word decodeChannel(Numeric Kind, uint32_t Raw, unsigned Bits) {
  auto Max = llvm::maskTrailingOnes<uint32_t>(Bits);
  auto Quotient = [](float Value) {
    bool Exact = Value == 0 || std::abs(Value) == 1;
    return Word::ofFloat(Value, Exact ? 0 : std::abs(Value) * 0x1p-22F);
  };
  switch (Kind) {
  case UInt:
    return {Raw};
  case SInt:
    return {static_cast<uint32_t>(llvm::SignExtend32(Raw, Bits))};
  case UNorm:
    return Quotient(static_cast<float>(Raw) / Max);
  case SNorm:
    return Quotient(std::max(
        static_cast<float>(llvm::SignExtend32(Raw, Bits)) / (Max >> 1), -1.F));
  case UFloat:
    // It is a half without the sign and the lowest bits.
    return Word::ofFloat(decodeFloat(Raw << (15 - Bits), 16));
  case Float:
    break;
  }
  return Word::ofFloat(decodeFloat(Raw, 16));
}

uint32_t encodeChannel(Numeric Kind, Word Value, unsigned Bits) {
  auto Max = llvm::maskTrailingOnes<uint32_t>(Bits);
  float Real = Value.asFloat();
  auto Normalise = [&](float Low, uint32_t Scale) -> uint32_t {
    return std::isnan(Real) ? 0
                            : std::lrint(std::clamp(Real, Low, 1.F) * Scale);
  };
  switch (Kind) {
  case UInt:
  case SInt:
    return Value.Bits & Max;
  case UNorm:
    return Normalise(0, Max);
  case SNorm:
    return Normalise(-1, Max >> 1) & Max;
  case UFloat:
    return encodeUnsignedFloat(Real, Bits - NarrowExponentBits);
  case Float:
    break;
  }
  return Bits == 32 ? Value.Bits : encodeFloat(Real, 16);
}

} // namespace

const Format *Format::named(StringRef Name) {
  for (const Format &F : FormatTable)
    if (Name == F.Name)
      return &F;
  return nullptr;
}

const Format &Format::ofWords(Numeric Kind, unsigned Channels) {
  unsigned Column = Kind == UInt ? 0 : Kind == SInt ? 1 : 2;
  return FormatTable[(Channels - 1) * 3 + Column];
}

const Format &Format::depth() { return *named("d32f"); }

std::string Format::vulkanName() const {
  // The channels of a packed format are named from the highest bit down.
  bool IsPacked = ChannelBits[0] % 8 != 0;
  std::string Text;
  for (unsigned C = 0; C < numChannels(); ++C)
    Text.insert(IsPacked ? 0 : Text.size(),
                "RGBA"[C] + std::to_string(ChannelBits[C]));
  return Text + std::array{"_SFLOAT", "_UFLOAT", "_UNORM",
                           "_SNORM",  "_UINT",   "_SINT"}[unsigned(Kind)] +
         (IsPacked ? "_PACK32" : "");
}

unsigned Format::bytes() const {
  return (ChannelBits[0] + ChannelBits[1] + ChannelBits[2] + ChannelBits[3]) /
         8;
}

unsigned Format::numChannels() const { return 4 - llvm::count(ChannelBits, 0); }

Word4 Format::decode(const uint8_t *Texel) const {
  std::array<uint32_t, 4> Words = {};
  std::memcpy(Words.data(), Texel, bytes());
  Word4 Result = {Word(), Word(), Word(),
                  isInteger() ? Word{1} : Word::ofFloat(1)};
  if (ChannelBits[0] == 32) {
    for (unsigned C = 0; C < 4 && ChannelBits[C]; ++C)
      Result[C] = {Words[C]};
    return Result;
  }
  for (unsigned C = 0, First = 0; C < 4 && ChannelBits[C]; ++C) {
    uint32_t Raw = (Words[First / 32] >> First % 32) &
                   llvm::maskTrailingOnes<uint32_t>(ChannelBits[C]);
    Result[C] = decodeChannel(Kind, Raw, ChannelBits[C]);
    First += ChannelBits[C];
  }
  return Result;
}

void Format::encode(const Word4 &Value, uint8_t *Texel) const {
  std::array<uint32_t, 4> Words = {};
  for (unsigned C = 0, First = 0; C < 4 && ChannelBits[C]; ++C) {
    Words[First / 32] |= encodeChannel(Kind, Value[C], ChannelBits[C])
                         << First % 32;
    First += ChannelBits[C];
  }
  std::memcpy(Texel, Words.data(), bytes());
}

} // namespace nir::exec
