// Formats, sampling and the tessellator, against values worked out by hand.

#include "../../../lib/Execution/FixedFunction/Tessellator.h"

#include "nir/Execution/FixedFunction/Sampling.h"
#include "nir/IR/Fold/Evaluate.h"

#include <gtest/gtest.h>

#include <cmath>

using namespace nir;
using namespace nir::exec;

namespace {

TEST(Format, EveryHalfSurvivesARoundTrip) {
  const Format &Half = *Format::named("r16f");
  for (uint32_t Bits = 0; Bits <= 0xFFFF; ++Bits) {
    double Wanted = decodeFloat(Bits, 16);
    if (std::isnan(Wanted))
      continue;
    Word4 Value = Half.decode(reinterpret_cast<const uint8_t *>(&Bits));
    ASSERT_EQ(Value[0].asFloat(), Wanted);
    uint32_t Back = 0;
    Half.encode(Value, reinterpret_cast<uint8_t *>(&Back));
    ASSERT_EQ(Back, Bits);
  }
}

TEST(Format, PacksAndClampsChannels) {
  auto Encode = [](const char *Name, float R, float G, float B, float A) {
    uint32_t Bits = 0;
    Format::named(Name)->encode({Word::ofFloat(R), Word::ofFloat(G),
                                 Word::ofFloat(B), Word::ofFloat(A)},
                                reinterpret_cast<uint8_t *>(&Bits));
    return Bits;
  };
  EXPECT_EQ(Encode("rgba8", -1, 0.2, 1, 7), 0xFFFF3300);
  EXPECT_EQ(Encode("rgba8_snorm", -2, 1, 0, -1), 0x81007F81);
  EXPECT_EQ(Encode("rgb10_a2", 1, 0, 0, 1), 0xC00003FF);
  EXPECT_EQ(Encode("r11f_g11f_b10f", 1, -1, 2, 0), 0x800003C0);
}

/// Two texels side by side, 1 and 3, and below them a level that holds 10.
class TwoLevels : public testing::Test {
protected:
  Word sample(Sampler State, Word S, float Lod = 0) const {
    SamplePoint Point;
    Point.Position = {S, Word::ofFloat(0.5)};
    Point.Lod = Word::ofFloat(Lod);
    return Source.sample(State, Point)[0];
  }

  std::array<float, 3> Texels = {1, 3, 10};
  Image Layout = {ImageShape::Plane, false, Format::named("r32f"),
                  {2, 1, 1},         1,     2};
  Texture Source = {
      Layout,
      {reinterpret_cast<const uint8_t *>(Texels.data()), sizeof(Texels)}};
};

TEST_F(TwoLevels, FiltersWithinAndBetweenLevels) {
  EXPECT_EQ(sample({}, Word::ofFloat(0.375)).asFloat(), 1.5);
  EXPECT_EQ(sample({}, Word::ofFloat(0)).asFloat(), 2);
  EXPECT_EQ(sample({Filter::Linear, Filter::Linear, Wrap::ClampToEdge, {}},
                   Word::ofFloat(0))
                .asFloat(),
            1);
  EXPECT_EQ(sample({}, Word::ofFloat(0.5), 0.25).asFloat(), 4);
  EXPECT_LT(sample({}, Word::ofFloat(0.375)).Bound, 0.02);
}

TEST_F(TwoLevels, NearestIsOpenOnlyAtABoundary) {
  Sampler Nearest = {
      Filter::Nearest, Filter::Nearest, Wrap::MirroredRepeat, {}};
  Word Inside = sample(Nearest, Word::ofFloat(1.2, 0.01));
  EXPECT_EQ(Inside.asFloat(), 3);
  EXPECT_EQ(Inside.Bound, 0);
  EXPECT_EQ(sample(Nearest, Word::ofFloat(0.49, 0.02)).Bound, 2);
  EXPECT_FALSE(sample(Nearest, Word::unknown()).isKnown());
}

Tessellation tessellateEvenly(TessellatorMode Mode, float Outer, float Inner) {
  Word O = Word::ofFloat(Outer);
  Word I = Word::ofFloat(Inner);
  return tessellate(Mode, {O, O, O, O}, {I, I});
}

TEST(Tessellator, TilesTheDomainInOneWinding) {
  for (auto Domain : {TessellatorMode::Triangles, TessellatorMode::Quads})
    for (auto Segments :
         {TessellatorMode::Equal, TessellatorMode::FractionalEven,
          TessellatorMode::FractionalOdd})
      for (float Outer : {1.0, 2.5, 7.0})
        for (float Inner : {1.0, 2.0, 3.0, 6.3}) {
          Tessellation Mesh =
              tessellateEvenly({Domain, Segments, true}, Outer, Inner);
          double Area = 0;
          for (ArrayRef<uint32_t> Corners : Mesh.Primitives) {
            auto Edge = [&](unsigned To, unsigned Axis) -> double {
              return Mesh.Vertices[Corners[To]][Axis] -
                     Mesh.Vertices[Corners[0]][Axis];
            };
            Area += (Edge(1, 0) * Edge(2, 1) - Edge(2, 0) * Edge(1, 1)) / 2;
          }
          EXPECT_NEAR(Area, Domain == TessellatorMode::Quads ? 1 : 0.5, 1e-5)
              << Domain << ' ' << Segments << ' ' << Outer << ' ' << Inner;
        }
}

TEST(Tessellator, AnUnknownInnerLevelIsUnstable) {
  Word Three = Word::ofFloat(3);
  EXPECT_TRUE(tessellate({TessellatorMode::Quads}, {Three, Three, Three, Three},
                         {Word::unknown(), Three})
                  .Unstable);
}

TEST(Tessellator, CountsPrimitives) {
  EXPECT_EQ(tessellateEvenly({}, 1, 1).Primitives.size(), 1U);
  EXPECT_EQ(tessellateEvenly({}, 3, 3).Primitives.size(), 13U);
  EXPECT_EQ(tessellateEvenly({TessellatorMode::Quads}, 4, 4).Primitives.size(),
            32U);
  EXPECT_EQ(
      tessellateEvenly({TessellatorMode::Isolines}, 3, 0).Primitives.size(),
      9U);
  EXPECT_TRUE(tessellateEvenly({}, 0, 3).Primitives.empty());
}

} // namespace
