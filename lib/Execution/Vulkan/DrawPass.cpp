// Sets up the fixed-function state that `Draw` describes, and draws.

#include "DrawPass.h"
#include "llvm/Support/Endian.h"

namespace nir::exec::vulkan {

DrawPass::DrawPass(ObjectPool &Pool, const Scenario &Inputs,
                   const DeviceResources &Resources)
    : Pool(Pool), GPU(Pool.device()), Call(*Inputs.Graphics),
      Resources(Resources) {
  createAttachments();
  if (!Pool.failed())
    createRenderPass(Inputs);
}

void DrawPass::addAttachment(const Format &TexelFormat,
                             ArrayRef<uint32_t> Clear,
                             VkImageUsageFlags Usage) {
  Image Layout;
  Layout.TexelFormat = &TexelFormat;
  Layout.Extent = {Call.Width, Call.Height, 1};
  Bytes Texels(Layout.levelOffset(1));
  for (size_t Index = 0; Index != Texels.size() / 4; ++Index)
    llvm::support::endian::write32le(&Texels[Index * 4],
                                     Clear[Index % Clear.size()]);
  Attachments.push_back(
      {Pool.createImage(Layout, Usage), Pool.createBuffer(Texels)});
}

void DrawPass::createAttachments() {
  for (const RenderTarget &Target : Call.Targets) {
    Pool.require(Target.Location < GPU.limits().maxColorAttachments,
                 "colour attachment " + Twine(Target.Location));
    addAttachment(Format::ofWords(Target.Kind), Target.Clear,
                  VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  }
  if (Call.HasDepth) {
    Pool.requireImageFeature(Format::depth(),
                             VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
                             "depth attachments");
    addAttachment(Format::depth(), Word::ofFloat(1).Bits,
                  VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  }
}

void DrawPass::createRenderPass(const Scenario &Inputs) {
  constexpr VkImageLayout General = VK_IMAGE_LAYOUT_GENERAL;
  SmallVector<VkAttachmentDescription> Descriptions;
  SmallVector<VkImageView> Views;
  auto Attach = [&](const DeviceImage &Attached, uint32_t Place,
                    SmallVectorImpl<VkAttachmentReference> &References) {
    if (Place >= References.size())
      References.resize(Place + 1, {VK_ATTACHMENT_UNUSED, General});
    References[Place].attachment = Views.size();
    Views.push_back(Attached.View);
    Descriptions.push_back(
        {0, VkFormat(Attached.Layout.TexelFormat->VulkanFormat),
         VK_SAMPLE_COUNT_1_BIT, VK_ATTACHMENT_LOAD_OP_LOAD,
         VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_LOAD_OP_DONT_CARE,
         VK_ATTACHMENT_STORE_OP_DONT_CARE, General, General});
  };
  SmallVector<VkAttachmentReference> Colors, Depth, Read;
  for (auto [Target, Attached] : llvm::zip(Call.Targets, Attachments))
    Attach(Attached.OnDevice, Target.Location, Colors);
  if (Call.HasDepth)
    Attach(Attachments.back().OnDevice, 0, Depth);
  for (const DescriptorBinding &Binding : Inputs.Bindings)
    if (Binding.Kind == DescriptorType::InputAttachment)
      for (uint32_t Index = 0; Index != Binding.Count; ++Index)
        Attach(Resources.image(Binding.element(Index).Image),
               Binding.AttachmentIndex + Index, Read);

  VkSubpassDescription Subpass{};
  Subpass.inputAttachmentCount = Read.size();
  Subpass.pInputAttachments = Read.data();
  Subpass.colorAttachmentCount = Colors.size();
  Subpass.pColorAttachments = Colors.data();
  Subpass.pDepthStencilAttachment = Call.HasDepth ? Depth.data() : nullptr;
  const Api &Vk = GPU.api();
  auto Count = uint32_t(Views.size());
  RenderPass =
      Pool.create(Vk.CreateRenderPass, Vk.DestroyRenderPass,
                  {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, Count,
                   Descriptions.data(), 1, &Subpass, 0, nullptr},
                  "a render pass");
  Framebuffer =
      Pool.create(Vk.CreateFramebuffer, Vk.DestroyFramebuffer,
                  {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0,
                   RenderPass, Count, Views.data(), Call.Width, Call.Height, 1},
                  "a framebuffer");
}

SmallVector<VkPipelineColorBlendAttachmentState> DrawPass::blendStates() {
  SmallVector<VkPipelineColorBlendAttachmentState> States;
  for (const RenderTarget &Target : Call.Targets) {
    if (Target.Location >= States.size())
      States.resize(Target.Location + 1);
    VkPipelineColorBlendAttachmentState &State = States[Target.Location];
    State.colorWriteMask = Target.WriteMask;
    if (!Target.DualSource)
      continue;
    Pool.require(GPU.features().Core.features.dualSrcBlend, "dualSrcBlend");
    Pool.requireImageFeature(Format::ofWords(Target.Kind),
                             VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT,
                             "blending");
    State.blendEnable = VK_TRUE;
    State.srcColorBlendFactor = State.srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE;
    State.dstColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR;
    State.dstAlphaBlendFactor = VK_BLEND_FACTOR_SRC1_ALPHA;
  }
  return States;
}

static VkPrimitiveTopology topologyOf(const Draw &Call) {
  switch (Call.Primitives) {
  case Topology::Points:
    return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  case Topology::Lines:
    return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  case Topology::LinesAdjacency:
    return VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY;
  case Topology::TrianglesAdjacency:
    return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY;
  case Topology::Triangles:
    return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  case Topology::Patches:
    return VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  }
  llvm_unreachable("unknown topology");
}

#define STATE(Type, Tag)                                                       \
  tagged<VkPipeline##Type##StateCreateInfo>(                                   \
      VK_STRUCTURE_TYPE_PIPELINE_##Tag##_STATE_CREATE_INFO)

VkPipeline DrawPass::createPipeline(const ShaderStages &Stages) {
  SmallVector<VkVertexInputBindingDescription> Bindings;
  SmallVector<VkVertexInputAttributeDescription> Attributes;
  for (const VertexAttribute &Attribute : Call.Attributes) {
    Pool.require(Attribute.Location < GPU.limits().maxVertexInputAttributes,
                 "vertex attribute " + Twine(Attribute.Location));
    auto Slot = uint32_t(Bindings.size());
    Bindings.push_back(
        {Slot, Attribute.ElementFormat->bytes(), VK_VERTEX_INPUT_RATE_VERTEX});
    Attributes.push_back({Attribute.Location, Slot,
                          VkFormat(Attribute.ElementFormat->VulkanFormat), 0});
  }
  auto Vertices = STATE(VertexInput, VERTEX_INPUT);
  Vertices.vertexBindingDescriptionCount = Bindings.size();
  Vertices.pVertexBindingDescriptions = Bindings.data();
  Vertices.vertexAttributeDescriptionCount = Attributes.size();
  Vertices.pVertexAttributeDescriptions = Attributes.data();

  auto Assembly = STATE(InputAssembly, INPUT_ASSEMBLY);
  Assembly.topology = topologyOf(Call);
  auto Tessellation = STATE(Tessellation, TESSELLATION);
  Tessellation.patchControlPoints = Call.PatchSize;

  VkRect2D Scissor{{0, 0}, {Call.Width, Call.Height}};
  auto Viewports = STATE(Viewport, VIEWPORT);
  Viewports.viewportCount = Viewports.scissorCount = 1;
  Viewports.pScissors = &Scissor;
  VkDynamicState SetLater = VK_DYNAMIC_STATE_VIEWPORT;
  auto Dynamic = STATE(Dynamic, DYNAMIC);
  Dynamic.dynamicStateCount = 1;
  Dynamic.pDynamicStates = &SetLater;

  Pool.require(GPU.features().Core.features.depthClamp, "depthClamp");
  auto Rasterization = STATE(Rasterization, RASTERIZATION);
  Rasterization.depthClampEnable = VK_TRUE;
  Rasterization.frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE;
  Rasterization.lineWidth = 1;
  auto Multisample = STATE(Multisample, MULTISAMPLE);
  Multisample.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
  auto Depth = STATE(DepthStencil, DEPTH_STENCIL);
  Depth.depthTestEnable = Depth.depthWriteEnable = Call.HasDepth;
  Depth.depthCompareOp = VK_COMPARE_OP_ALWAYS;
  auto Blends = blendStates();
  auto Blend = STATE(ColorBlend, COLOR_BLEND);
  Blend.attachmentCount = Blends.size();
  Blend.pAttachments = Blends.data();

  auto Shaders = Stages.select(VK_SHADER_STAGE_ALL_GRAPHICS);
  return Pool.createPipeline(
      GPU.api().CreateGraphicsPipelines,
      {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, nullptr, 0,
       uint32_t(Shaders.size()), Shaders.data(), &Vertices, &Assembly,
       &Tessellation, &Viewports, &Rasterization, &Multisample, &Depth, &Blend,
       &Dynamic, Resources.layout(), RenderPass, 0, VK_NULL_HANDLE, 0});
}

#undef STATE

void DrawPass::record(const Commands &Cmd, VkPipeline Pipeline) const {
  const Api &Vk = Cmd.Vk;
  for (const Attachment &Attached : Attachments)
    Cmd.upload(Attached.OnDevice, Attached.OnHost);
  Cmd.barrier();

  auto Begin =
      tagged<VkRenderPassBeginInfo>(VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO);
  Begin.renderPass = RenderPass;
  Begin.framebuffer = Framebuffer;
  Begin.renderArea.extent = {Call.Width, Call.Height};
  Vk.CmdBeginRenderPass(Cmd.Handle, &Begin, VK_SUBPASS_CONTENTS_INLINE);
  Vk.CmdBindPipeline(Cmd.Handle, VK_PIPELINE_BIND_POINT_GRAPHICS, Pipeline);
  Resources.bind(Cmd, VK_PIPELINE_BIND_POINT_GRAPHICS);
  std::array<float, 3> Scale = Call.viewportScale(),
                       Center = Call.viewportOffset();
  VkViewport Viewport{Center[0] - Scale[0],
                      Center[1] - Scale[1],
                      2 * Scale[0],
                      2 * Scale[1],
                      0,
                      1};
  Vk.CmdSetViewport(Cmd.Handle, 0, 1, &Viewport);
  const VkDeviceSize Start = 0;
  for (uint32_t Slot = 0; Slot != Call.Attributes.size(); ++Slot)
    Vk.CmdBindVertexBuffers(
        Cmd.Handle, Slot, 1,
        &Resources.buffer(Call.Attributes[Slot].Storage).Handle, &Start);
  Vk.CmdDraw(Cmd.Handle, Call.NumVertices, Call.NumInstances, Call.FirstVertex,
             Call.FirstInstance);
  Vk.CmdEndRenderPass(Cmd.Handle);

  Cmd.barrier();
  for (const Attachment &Attached : Attachments)
    Cmd.download(Attached.OnDevice, Attached.OnHost);
}

void DrawPass::readPixels(Outputs &Results) const {
  size_t NumPixels = size_t{Call.Width} * Call.Height;
  auto Pixel = [](const Attachment &Attached, size_t Index) {
    const Format &TexelFormat = *Attached.OnDevice.Layout.TexelFormat;
    return TexelFormat.decode(
        &Attached.OnHost.Contents[Index * TexelFormat.bytes()]);
  };
  Results.Targets.resize(Call.Targets.size());
  for (size_t Index = 0; Index != NumPixels; ++Index) {
    for (auto [Pixels, Attached] : llvm::zip(Results.Targets, Attachments))
      Pixels.push_back(Pixel(Attached, Index));
    if (Call.HasDepth)
      Results.Depth.push_back(Pixel(Attachments.back(), Index)[0]);
  }
}

} // namespace nir::exec::vulkan
