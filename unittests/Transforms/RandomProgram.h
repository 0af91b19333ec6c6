// Random structured programs, and a way to run them that shares nothing with
// the passes.

#ifndef NIR_UNITTESTS_TRANSFORMS_RANDOMPROGRAM_H
#define NIR_UNITTESTS_TRANSFORMS_RANDOMPROGRAM_H

#include "nir/IR/Editor.h"

#include <vector>

namespace nir {

/// Adds a fragment shader that reads push constants, calls functions, jumps in
/// every way that there is, and stores integers. It always ends.
ShaderEditor addRandomShader(Pipeline &P, unsigned Seed);

/// What the shader stores, in order, for push constants made from `Seed`.
std::vector<uint64_t> traceOf(const Shader &S, unsigned Seed);

} // namespace nir

#endif // NIR_UNITTESTS_TRANSFORMS_RANDOMPROGRAM_H
