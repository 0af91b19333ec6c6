// How much of its inputs a shader reads.

#ifndef NIR_LINKING_INPUTCOUNTS_H
#define NIR_LINKING_INPUTCOUNTS_H

#include "nir/IR/Shader.h"

namespace nir {

struct InputCounts {
  /// The locations of which anything is read.
  unsigned Slots = 0;
  /// The 32-bit words that are read.
  unsigned Components = 0;
};

/// Counts user inputs: those of one vertex, or with `Patch` those of the patch.
InputCounts countInputs(const Shader &S, bool Patch = false);

/// The user inputs that are declared and never read: of a vertex shader, the
/// attributes that the application need not supply.
SmallVector<const Variable *> unusedInputs(const Shader &S);

} // namespace nir

#endif // NIR_LINKING_INPUTCOUNTS_H
