// The stages of a pipeline.

#ifndef NIR_IR_STAGE_H
#define NIR_IR_STAGE_H

#include <array>
#include <cstdint>

namespace nir {

/// In pipeline order, which is also the order of SPIR-V's execution models.
enum class Stage : uint8_t {
  Vertex,
  TessControl,
  TessEval,
  Geometry,
  Fragment,
  Compute
};

constexpr std::array AllStages = {Stage::Vertex,   Stage::TessControl,
                                  Stage::TessEval, Stage::Geometry,
                                  Stage::Fragment, Stage::Compute};

constexpr const char *nameOf(Stage S) {
  return std::array{"vertex",   "tess_control", "tess_eval",
                    "geometry", "fragment",     "compute"}[unsigned(S)];
}

/// As in `vert.spv` and `shader.vert`.
constexpr const char *shortNameOf(Stage S) {
  return std::array{
      "vert", "tesc", "tese", "geom", "frag", "comp"}[unsigned(S)];
}

} // namespace nir

#endif // NIR_IR_STAGE_H
