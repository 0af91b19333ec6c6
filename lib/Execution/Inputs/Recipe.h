// The choices from which a scenario is made up.

#ifndef NIR_LIB_EXECUTION_INPUTS_RECIPE_H
#define NIR_LIB_EXECUTION_INPUTS_RECIPE_H

#include "Random.h"

#include "nir/Execution/Exposure.h"
#include "nir/Execution/Interface.h"

#include <map>

namespace nir::exec {

/// One thing that can be chosen in several ways.
struct Knob {
  enum Topic : uint8_t {
    Integer,
    Packed,
    Float,
    Rectangle,
    Matrix,
    Perspective,
    ArrayIntegers,
    ArrayFloats,
    Alias,
    Attribute,
    RectangleAttribute,
    SharedAttribute,
    ImageSize,
    Texels,
    Tone,
    SamplerState,
    Viewport,
    Groups
  } About;
  /// Which member, buffer, attribute, image or axis.
  uint64_t Subject;

  auto operator<=>(const Knob &) const = default;
};

struct Setting {
  uint8_t Choice;
  uint8_t NumChoices;
  /// The part of the scenario that it shapes.
  Tag Part;
};

struct Recipe {
  uint64_t Seed = 0;
  /// The value of each integer member whose knob is not yet set.
  uint32_t UsualInteger = 1;
  /// How the other knobs of a draw start out.
  enum Style : uint8_t {
    Plain,
    /// Little changes from pixel to pixel, so bounds stay close.
    Calm,
    /// Four floats are a rectangle, and quads are instanced.
    Rectangles
  } UsualStyle = Plain;
  /// The side of the render targets.
  uint32_t TargetSize = 16;
  std::map<Knob, Setting> Settings;
  /// Buffers that have proved too small, by name, with the size they need.
  std::map<std::string, size_t> BufferSizes;

  size_t countDistinctIntegers() const;
  /// Turns a few of the knobs of `Parts`. Returns whether there are any.
  bool turnKnobs(const TagSet &Parts, Random &Source);
  /// Makes some integers among them smaller. Returns whether any could be.
  bool lowerIntegers(const TagSet &Parts, Random &Source);
  /// Some gains come only once every sampler, say, is set alike.
  void turnKnobsAlike(Random &Source);
};

/// Makes up a scenario, adding to the recipe any knob that it lacks.
Scenario followRecipe(const PipelineInterface &Interface, Recipe &Choices,
                      InputTags &Tags);

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INPUTS_RECIPE_H
