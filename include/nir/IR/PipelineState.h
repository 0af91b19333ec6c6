// How the application uses the shaders. Each part may be unknown: exported
// SPIR-V then assumes nothing of it, and machine code assumes a stated default.
// The names are Vulkan's, and so are the numbers of the enumerators.

#ifndef NIR_IR_PIPELINESTATE_H
#define NIR_IR_PIPELINESTATE_H

#include "nir/IR/Context.h"
#include "nir/IR/Stage.h"

#include <optional>
#include <string>
#include <vector>

namespace nir {

enum class DescriptorType : uint32_t {
  Sampler,
  CombinedImageSampler,
  SampledImage,
  StorageImage,
  UniformTexelBuffer,
  StorageTexelBuffer,
  UniformBuffer,
  StorageBuffer,
  UniformBufferDynamic,
  StorageBufferDynamic,
  InputAttachment,
  InlineUniformBlock = 1000138000,
};

enum class PrimitiveTopology : uint32_t {
  PointList,
  LineList,
  LineStrip,
  TriangleList,
  TriangleStrip,
  TriangleFan,
  LineListWithAdjacency,
  LineStripWithAdjacency,
  TriangleListWithAdjacency,
  TriangleStripWithAdjacency,
  PatchList,
};

struct PipelineState {
  struct Binding {
    uint32_t Number = 0;
    DescriptorType Type = DescriptorType::UniformBuffer;
    /// Of an inline uniform block, its size in bytes.
    uint32_t Count = 1;
  };
  using SetLayout = std::vector<Binding>;

  struct PushConstantRange {
    /// A `VkShaderStageFlags`.
    uint32_t Stages = 0;
    uint32_t Offset = 0;
    uint32_t Size = 0;
  };

  /// The name of a `VkFormat` without its prefix, such as `R8G8B8A8_UNORM`.
  using Format = std::string;

  struct VertexAttribute {
    uint32_t Location = 0;
    Format Stored;
  };

  /// The factors are `VkBlendFactor`s, and the ops `VkBlendOp`s.
  struct Blending {
    bool Enabled = false;
    uint32_t SourceColor = 1, DestinationColor = 0, ColorOp = 0;
    uint32_t SourceAlpha = 1, DestinationAlpha = 0, AlphaOp = 0;
    uint32_t WriteMask = 0xF;
  };

  /// By set number. A single set may be unknown too.
  std::optional<std::vector<std::optional<SetLayout>>> SetLayouts;
  std::optional<std::vector<PushConstantRange>> PushConstantRanges;
  std::optional<std::vector<VertexAttribute>> VertexAttributes;
  std::optional<PrimitiveTopology> Topology;
  std::optional<uint32_t> Samples;
  std::optional<bool> SampleShading;
  std::optional<std::vector<Format>> ColorFormats;
  std::optional<Format> DepthFormat, StencilFormat;
  std::optional<std::vector<Blending>> Blends;
  std::optional<uint32_t> ViewMask;
  std::optional<bool> RobustBufferAccess, RobustBufferAccess2;
  /// By stage.
  std::array<std::vector<SpecValue>, AllStages.size()> Specialization;

  /// Null if it is unknown. A set that the layout lacks is empty.
  const SetLayout *layoutOfSet(uint32_t Set) const {
    static const SetLayout Absent;
    if (!SetLayouts)
      return nullptr;
    if (Set >= SetLayouts->size())
      return &Absent;
    return (*SetLayouts)[Set] ? &*(*SetLayouts)[Set] : nullptr;
  }
};

} // namespace nir

#endif // NIR_IR_PIPELINESTATE_H
