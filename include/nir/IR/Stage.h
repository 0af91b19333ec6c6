// The stages of a pipeline.

#ifndef NIR_IR_STAGE_H
#define NIR_IR_STAGE_H

#include <array>
#include <cstdint>

namespace nir {

/// The numbers are those of SPIR-V's execution models.
enum class Stage : uint8_t {
  Vertex,
  TessControl,
  TessEval,
  Geometry,
  Fragment,
  Compute
};

/// In pipeline order.
constexpr std::array AllStages = {Stage::Vertex,   Stage::TessControl,
                                  Stage::TessEval, Stage::Geometry,
                                  Stage::Fragment, Stage::Compute};

struct StageTraits {
  const char *Name;
  /// As in `vert.spv` and `shader.vert`.
  const char *ShortName;
  bool PrecedesRasteriser = false;
  /// Whether its inputs are arrays, with an element for each vertex.
  bool ReadsPrimitives = false;
};

constexpr StageTraits traitsOf(Stage S) {
  switch (S) {
  case Stage::Vertex:
    return {"vertex", "vert", true};
  case Stage::TessControl:
    return {"tess_control", "tesc", true, true};
  case Stage::TessEval:
    return {"tess_eval", "tese", true, true};
  case Stage::Geometry:
    return {"geometry", "geom", true, true};
  case Stage::Fragment:
    return {"fragment", "frag"};
  case Stage::Compute:
    break;
  }
  return {"compute", "comp"};
}

constexpr const char *nameOf(Stage S) { return traitsOf(S).Name; }
constexpr const char *shortNameOf(Stage S) { return traitsOf(S).ShortName; }
constexpr bool precedesRasteriser(Stage S) {
  return traitsOf(S).PrecedesRasteriser;
}

} // namespace nir

#endif // NIR_IR_STAGE_H
