// Compares an application's state with that of a draw.

#include "nir/Execution/Scenarios/IgnoredState.h"

#include "nir/Execution/FixedFunction/Stages.h"

#include <vulkan/vulkan_core.h>

namespace nir::exec {

/// In the order of `Topology`.
static constexpr std::pair<PrimitiveTopology, const char *> DrawnTopologies[] =
    {{PrimitiveTopology::PointList, "POINT_LIST"},
     {PrimitiveTopology::LineList, "LINE_LIST"},
     {PrimitiveTopology::LineListWithAdjacency, "LINE_LIST_WITH_ADJACENCY"},
     {PrimitiveTopology::TriangleList, "TRIANGLE_LIST"},
     {PrimitiveTopology::TriangleListWithAdjacency,
      "TRIANGLE_LIST_WITH_ADJACENCY"},
     {PrimitiveTopology::PatchList, "PATCH_LIST"}};

static Error ignoredState(const Twine &Member, const Twine &Used) {
  return makeError("the state's " + Member +
                   " cannot be honoured: the draw has " + Used);
}

static bool blendsAlike(const PipelineState::Blending &B,
                        const RenderTarget &Target) {
  if (!Target.DualSource)
    return !B.Enabled;
  return B.Enabled && B.ColorOp == VK_BLEND_OP_ADD &&
         B.AlphaOp == VK_BLEND_OP_ADD && B.SourceColor == VK_BLEND_FACTOR_ONE &&
         B.SourceAlpha == VK_BLEND_FACTOR_ONE &&
         B.DestinationColor == VK_BLEND_FACTOR_SRC1_COLOR &&
         (B.DestinationAlpha == VK_BLEND_FACTOR_SRC1_COLOR ||
          B.DestinationAlpha == VK_BLEND_FACTOR_SRC1_ALPHA);
}

static Error checkTargetState(const PipelineState &State,
                              const RenderTarget &Target) {
  uint32_t At = Target.Location;
  std::string Index = "[" + std::to_string(At) + "]";
  if (std::string Used = Format::ofWords(Target.Kind).vulkanName();
      State.ColorFormats &&
      (At >= State.ColorFormats->size() || (*State.ColorFormats)[At] != Used))
    return ignoredState("colorAttachmentFormats" + Index, Used);
  if (!State.Blends || At >= State.Blends->size())
    return Error::success();
  if (Target.WriteMask & ~(*State.Blends)[At].WriteMask)
    return ignoredState("colorBlendAttachments" + Index, "no write mask");
  if (!blendsAlike((*State.Blends)[At], Target))
    return ignoredState("colorBlendAttachments" + Index,
                        Target.DualSource ? "the factors ONE and SRC1_COLOR"
                                          : "no blending");
  return Error::success();
}

Error refuseIgnoredState(const PipelineState &State, const Scenario &Inputs) {
  if (!Inputs.Graphics)
    return Error::success();
  const Draw &Call = *Inputs.Graphics;
  if (auto [Drawn, Name] = DrawnTopologies[unsigned(Call.Primitives)];
      State.Topology.value_or(Drawn) != Drawn)
    return ignoredState("topology", Name);
  if (State.Samples > 1U)
    return ignoredState("rasterizationSamples", "one sample");
  if (State.ViewMask > 0U)
    return ignoredState("viewMask", "no views");
  for (const RenderTarget &Target : Call.Targets)
    if (Target.Location < MaxRenderTargets)
      if (Error E = checkTargetState(State, Target))
        return E;
  if (const char *Used = "D32_SFLOAT"; Call.HasDepth && State.DepthFormat &&
                                       State.DepthFormat != "UNDEFINED" &&
                                       State.DepthFormat != Used)
    return ignoredState("depthAttachmentFormat", Used);
  if (!State.VertexAttributes)
    return Error::success();
  for (const PipelineState::VertexAttribute &Wanted : *State.VertexAttributes)
    for (const VertexAttribute &A : Call.Attributes)
      if (std::string Used = A.ElementFormat->vulkanName();
          A.Location == Wanted.Location && Wanted.Stored != Used)
        return ignoredState("vertexAttributeDescriptions",
                            Used + " at location " + Twine(A.Location));
  return Error::success();
}

} // namespace nir::exec
