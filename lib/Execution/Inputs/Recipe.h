// The choices from which a scenario is made up.

#ifndef NIR_LIB_EXECUTION_INPUTS_RECIPE_H
#define NIR_LIB_EXECUTION_INPUTS_RECIPE_H

#include "nir/Execution/Interface.h"

#include <map>

namespace nir::exec {

/// SplitMix64, which gives the same numbers on every host.
class Random {
public:
  explicit Random(uint64_t Seed) : State(Seed) {}

  uint64_t next() {
    uint64_t Z = State += 0x9E3779B97F4A7C15;
    Z = (Z ^ (Z >> 30)) * 0xBF58476D1CE4E5B9;
    Z = (Z ^ (Z >> 27)) * 0x94D049BB133111EB;
    return Z ^ (Z >> 31);
  }
  uint32_t below(uint32_t Limit) { return next() % Limit; }
  float between(float Low, float High) {
    return Low + (High - Low) * ((next() >> 11) * 0x1p-53);
  }
  /// An independent sequence, named by `Key`.
  Random fork(uint64_t Key) const {
    return Random(Random(State).next() ^ Random(~Key).next());
  }

private:
  uint64_t State;
};

/// One thing that can be chosen in several ways.
struct Knob {
  enum Topic : uint8_t {
    Integer,
    Float,
    Rectangle,
    Matrix,
    Perspective,
    ArrayIntegers,
    ArrayFloats,
    Alias,
    Attribute,
    RectangleAttribute,
    ImageSize,
    Texels,
    SamplerState,
    Groups
  } About;
  /// Which member, buffer, attribute, image or axis.
  uint64_t Subject;

  auto operator<=>(const Knob &) const = default;
};

struct Setting {
  uint8_t Choice;
  uint8_t NumChoices;
};

struct Recipe {
  uint64_t Seed = 0;
  /// The value of each integer member whose knob is not yet set.
  uint32_t UsualInteger = 1;
  /// Whether four floats whose knob is not yet set are taken for a rectangle.
  bool UsuallyRectangles = false;
  /// The side of the render targets.
  uint32_t TargetSize = 16;
  std::map<Knob, Setting> Settings;
  /// Buffers that have proved too small, by name, with the size they need.
  std::map<std::string, size_t> BufferSizes;
};

/// Makes up a scenario, adding to the recipe any knob that it lacks.
Scenario followRecipe(const PipelineInterface &Interface, Recipe &Choices);

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INPUTS_RECIPE_H
