// A scenario's draw: its attachments, render pass and graphics pipeline.

#ifndef NIR_LIB_EXECUTION_VULKAN_DRAWPASS_H
#define NIR_LIB_EXECUTION_VULKAN_DRAWPASS_H

#include "Resources.h"
#include "ShaderStages.h"

namespace nir::exec::vulkan {

class DrawPass {
public:
  /// Failures are left in `Pool`.
  DrawPass(ObjectPool &Pool, const Scenario &Inputs,
           const DeviceResources &Resources);

  VkPipeline createPipeline(const ShaderStages &Stages);

  /// Clears the attachments, draws, and copies them to the host.
  void record(const Commands &Cmd, VkPipeline Pipeline) const;
  void readPixels(Outputs &Results) const;

private:
  /// An image that is drawn to, and its texels before and afterwards.
  struct Attachment {
    DeviceImage OnDevice;
    HostBuffer OnHost;
  };

  void addAttachment(const Format &TexelFormat, ArrayRef<uint32_t> Clear,
                     VkImageUsageFlags Usage);
  void createAttachments();
  void createRenderPass(const Scenario &Inputs);
  SmallVector<VkPipelineColorBlendAttachmentState> blendStates();

  ObjectPool &Pool;
  const Device &GPU;
  const Draw &Call;
  const DeviceResources &Resources;
  /// The draw's targets in order, then the depth buffer if there is one.
  std::vector<Attachment> Attachments;
  VkRenderPass RenderPass = VK_NULL_HANDLE;
  VkFramebuffer Framebuffer = VK_NULL_HANDLE;
};

} // namespace nir::exec::vulkan

#endif // NIR_LIB_EXECUTION_VULKAN_DRAWPASS_H
