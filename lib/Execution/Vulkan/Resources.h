// A scenario's buffers, images, samplers and descriptors on the device.

#ifndef NIR_LIB_EXECUTION_VULKAN_RESOURCES_H
#define NIR_LIB_EXECUTION_VULKAN_RESOURCES_H

#include "Commands.h"

namespace nir::exec::vulkan {

class DeviceResources {
public:
  /// Failures are left in `Pool`.
  DeviceResources(ObjectPool &Pool, const Scenario &Inputs);

  VkPipelineLayout layout() const { return Layout; }
  const HostBuffer &buffer(uint32_t Index) const { return Buffers[Index]; }
  const DeviceImage &image(uint32_t Index) const { return Images[Index]; }

  void uploadImages(const Commands &Cmd) const;
  /// Binds the descriptor sets and pushes the constants.
  void bind(const Commands &Cmd, VkPipelineBindPoint BindPoint) const;
  void downloadImages(const Commands &Cmd) const;
  /// The writable buffers, once the commands have run.
  std::vector<Bytes> readBuffers() const;

private:
  void createImages();
  void createSamplers();
  void relocatePointers();
  uint64_t deviceAddress(uint32_t Buffer) const;
  void checkLimits();
  void createLayoutAndSets();
  void writeBinding(const DescriptorBinding &Binding);

  ObjectPool &Pool;
  const Device &GPU;
  const Scenario &Inputs;
  std::vector<HostBuffer> Buffers;
  /// Each of the scenario's images has a handle in one of these two.
  std::vector<DeviceImage> Images;
  std::vector<VkBufferView> TexelBuffers;
  std::vector<VkSampler> Samplers;
  std::vector<VkDescriptorSet> Sets;
  Bytes PushConstants;
  VkPipelineLayout Layout = VK_NULL_HANDLE;
};

} // namespace nir::exec::vulkan

#endif // NIR_LIB_EXECUTION_VULKAN_RESOURCES_H
