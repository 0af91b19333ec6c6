// The fixed-function tessellator, with Vulkan's upper-left domain origin.

#ifndef NIR_LIB_EXECUTION_FIXEDFUNCTION_TESSELLATOR_H
#define NIR_LIB_EXECUTION_FIXEDFUNCTION_TESSELLATOR_H

#include "nir/Execution/Word.h"
#include "nir/IR/Support/Support.h"

#include <vector>

namespace nir::exec {

struct TessellatorMode {
  enum { Triangles, Quads, Isolines } Domain = Triangles;
  enum Spacing { Equal, FractionalEven, FractionalOdd } Segments = Equal;
  bool Clockwise = false;
  bool Points = false;
};

struct Tessellation {
  /// TessCoord of each vertex.
  std::vector<std::array<float, 3>> Vertices;
  std::vector<SmallVector<uint32_t, 3>> Primitives;
  /// Whether the bounds of the levels leave the number of segments open.
  bool Unstable = false;
  /// Whether the specification allows no other primitives than these.
  bool Unique = true;
};

Tessellation tessellate(const TessellatorMode &Mode, const Word4 &Outer,
                        const std::array<Word, 2> &Inner);

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_FIXEDFUNCTION_TESSELLATOR_H
