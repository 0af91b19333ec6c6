// Texture sampling as the Vulkan specification defines it. Results carry
// bounds that cover those of the operands and the freedom that a device has.

#ifndef NIR_EXECUTION_FIXEDFUNCTION_SAMPLING_H
#define NIR_EXECUTION_FIXEDFUNCTION_SAMPLING_H

#include "nir/Execution/Scenarios/Scenario.h"

namespace nir::exec {

/// Normalised coordinates, or for a cube a direction; unused ones are ignored.
using Coordinates = std::array<Word, 3>;

struct SamplePoint {
  Coordinates Position;
  /// A float; for a cube array, the index of the cube.
  Word Layer;
  std::array<int32_t, 3> Offset = {};
  /// With any bias and minimum applied, but not yet clamped to the levels.
  Word Lod;
  /// The depth to compare with, if the instruction compares.
  std::optional<Word> Reference;
};

/// An image together with its texels.
class Texture {
public:
  Texture(const Image &Layout, ArrayRef<uint8_t> Texels)
      : Layout(Layout), Texels(Texels) {}

  /// The unclamped level of detail for these derivatives of the coordinates.
  Word levelOfDetail(const Coordinates &Position, const Coordinates &DDX,
                     const Coordinates &DDY) const;
  /// The level that is read at a level of detail, with a fraction if two are.
  Word levelAt(const Sampler &State, Word Lod) const;
  /// A comparison's result is in channel 0.
  Word4 sample(const Sampler &State, const SamplePoint &Point) const;
  /// One channel of the four texels of level 0, in Vulkan's order.
  Word4 gather(const Sampler &State, const SamplePoint &Point,
               unsigned Channel) const;
  /// Zeros that are marked unknown for a texel outside the image.
  Word4 fetch(std::array<int32_t, 3> Position, int32_t Layer, int32_t Level,
              int32_t Sample) const;

private:
  const Image &Layout;
  ArrayRef<uint8_t> Texels;
};

/// The direction of the point (S, T), each from 0 to 1, on a face of a cube.
std::array<float, 3> cubeDirection(unsigned Face, float S, float T);

} // namespace nir::exec

#endif // NIR_EXECUTION_FIXEDFUNCTION_SAMPLING_H
