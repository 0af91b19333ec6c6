// Uniform buffers seen as rows of 16 aligned bytes, each of which a GPU fetches
// with one load.

#ifndef NIR_TRANSFORMS_UNIFORMROWS_H
#define NIR_TRANSFORMS_UNIFORMROWS_H

#include "nir/IR/Editor.h"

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

/// `merge-uniform-loads`: where several loads read one row of a uniform buffer,
/// makes each load the whole row, through a second block at the same binding.
/// Value numbering then leaves one.
extern const ShaderPass UniformLoadMerging;

} // namespace nir

#endif // NIR_TRANSFORMS_UNIFORMROWS_H
