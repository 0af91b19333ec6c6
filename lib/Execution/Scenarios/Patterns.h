// The numbers with which made-up buffers and images are filled.

#ifndef NIR_LIB_EXECUTION_SCENARIOS_PATTERNS_H
#define NIR_LIB_EXECUTION_SCENARIOS_PATTERNS_H

#include "Random.h"

#include "nir/Execution/Scenarios/Interface.h"

#include <numbers>

namespace nir::exec {

constexpr float FullTurn = 2 * std::numbers::pi_v<float>;

/// Makes a number what the search wants at that word or channel.
using Adjustment = function_ref<double(double Value, unsigned Position)>;

/// The mean of an image's texels, and a factor on their differences from it.
struct Tone {
  float Mean, Contrast;
};

/// How to fill the integers of an array without a length.
enum class IntegerFill : uint8_t {
  Small,
  AnyBits,
  /// Reads as moderate floats of any width, in case that is what they are.
  FloatLike,
  Sequence,
  Zero,
  NumFills
};

void writeInteger(uint8_t *To, unsigned Size, uint64_t Value);
int64_t toInteger(double Value);
void writeFloat(uint8_t *To, unsigned Size, float Value);
/// Near the identity. As a projection it gives unequal, positive w and depths
/// between 0 and 1.
float matrixElement(const Field &F, float Perspective, Random &Source);
/// As a corner and a size, or as two corners, it covers most of the target.
float rectangleElement(unsigned Component, Random &Source);
uint64_t integerElement(IntegerFill Fill, size_t Index, Random &Source);
/// Its parts are of a good size, where a small integer would leave most zero.
uint64_t packedElement(Field::Packing Holds, Random &Source);
/// Each channel is a wave that fits the image, so that it wraps smoothly.
void fillWithWaves(const Image &View, Bytes &Data, Tone Look, Adjustment Adjust,
                   Random Source);
/// Each four texels are the columns of a matrix, as in a table of bones.
void fillWithMatrices(const Image &View, Bytes &Data, float Perspective,
                      Random Source);

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_SCENARIOS_PATTERNS_H
