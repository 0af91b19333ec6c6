// Uniform buffers seen as rows of 16 aligned bytes, each of which a GPU fetches
// with one load.

#ifndef NIR_TRANSFORMS_MEMORY_UNIFORMROWS_H
#define NIR_TRANSFORMS_MEMORY_UNIFORMROWS_H

#include "nir/IR/Function.h"

#include <optional>

namespace nir {

constexpr unsigned WordsPerRow = 4;

/// The words of a uniform buffer that one load reads.
struct UniformWords {
  const Variable *Buffer;
  uint32_t First;
  /// More than 1 in a column of a row-major matrix.
  uint32_t Step;

  /// Nothing unless `I` loads 32-bit values from a fixed place in a uniform
  /// buffer that is not one of an array.
  static std::optional<UniformWords> loadedBy(const Inst &I);

  uint32_t wordOf(unsigned Component) const { return First + Component * Step; }
  uint32_t rowOf(unsigned Component) const {
    return wordOf(Component) / WordsPerRow;
  }
};

} // namespace nir

#endif // NIR_TRANSFORMS_MEMORY_UNIFORMROWS_H
