// Copies a scenario's resources to the device, binds them, and reads them back.

#include "Resources.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

namespace nir::exec::vulkan {

using llvm::support::endian::read64le;
using llvm::support::endian::write64le;

DeviceResources::DeviceResources(ObjectPool &Pool, const Scenario &Inputs)
    : Pool(Pool), GPU(Pool.device()), Inputs(Inputs),
      PushConstants(Inputs.PushConstants) {
  PushConstants.resize(llvm::alignTo(PushConstants.size(), 4));
  checkLimits();
  for (const Buffer &Source : Inputs.Buffers)
    Buffers.push_back(Pool.createBuffer(Source.Contents));
  createImages();
  createSamplers();
  createLayoutAndSets();
  if (Pool.failed())
    return;
  relocatePointers();
  for (const DescriptorBinding &Binding : Inputs.Bindings)
    writeBinding(Binding);
}

void DeviceResources::checkLimits() {
  const VkPhysicalDeviceLimits &Limits = GPU.limits();
  auto CheckCount = [&](uint32_t Limit, StringRef What,
                        std::initializer_list<DescriptorType> Kinds) {
    uint64_t Count = 0;
    for (const DescriptorBinding &Binding : Inputs.Bindings)
      if (llvm::is_contained(Kinds, Binding.Kind))
        Count += Binding.Count;
    Pool.require(Count <= Limit, "room for " + Twine(Count) + " " + What);
  };
  using Kind = DescriptorType;
  CheckCount(Limits.maxPerStageDescriptorSamplers, "samplers",
             {Kind::Sampler, Kind::CombinedImageSampler});
  CheckCount(Limits.maxPerStageDescriptorSampledImages, "sampled images",
             {Kind::SampledImage, Kind::CombinedImageSampler,
              Kind::UniformTexelBuffer});
  CheckCount(Limits.maxPerStageDescriptorStorageImages, "storage images",
             {Kind::StorageImage, Kind::StorageTexelBuffer});
  CheckCount(Limits.maxPerStageDescriptorUniformBuffers, "uniform buffers",
             {Kind::UniformBuffer});
  CheckCount(Limits.maxPerStageDescriptorStorageBuffers, "storage buffers",
             {Kind::StorageBuffer});
  for (const DescriptorBinding &Binding : Inputs.Bindings)
    Pool.require(Binding.Set < Limits.maxBoundDescriptorSets,
                 "descriptor set " + Twine(Binding.Set));
  Pool.require(PushConstants.size() <= Limits.maxPushConstantsSize,
               Twine(PushConstants.size()) + " bytes of push constants");
  Pool.require(Inputs.Pointers.empty() ||
                   GPU.features().V12.bufferDeviceAddress,
               "bufferDeviceAddress");
}

/// How the scenario's descriptors use each of its images.
static std::vector<VkImageUsageFlags> imageUsage(const Scenario &Inputs) {
  std::vector<VkImageUsageFlags> Usage(Inputs.Images.size());
  for (const DescriptorBinding &Binding : Inputs.Bindings)
    for (const Descriptor &Element : Binding.Elements)
      if (Element.Image != NoResource)
        Usage[Element.Image] |=
            Binding.Kind == DescriptorType::StorageImage
                ? VK_IMAGE_USAGE_STORAGE_BIT
            : Binding.Kind == DescriptorType::InputAttachment
                ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT
                : VK_IMAGE_USAGE_SAMPLED_BIT;
  return Usage;
}

void DeviceResources::createImages() {
  std::vector<VkImageUsageFlags> Usage = imageUsage(Inputs);
  Images.resize(Usage.size());
  TexelBuffers.resize(Usage.size());
  for (size_t Index = 0; Index != Usage.size(); ++Index) {
    const Image &Source = Inputs.Images[Index];
    if (!Usage[Index])
      continue;
    if (Source.Shape == ImageShape::TexelBuffer) {
      auto Info = tagged<VkBufferViewCreateInfo>(
          VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO);
      Info.buffer = Buffers[Source.Storage].Handle;
      Info.format = VkFormat(Source.TexelFormat->VulkanFormat);
      Info.range = VK_WHOLE_SIZE;
      TexelBuffers[Index] =
          Pool.create(GPU.api().CreateBufferView, GPU.api().DestroyBufferView,
                      Info, "a buffer view");
      continue;
    }
    if (Usage[Index] & VK_IMAGE_USAGE_STORAGE_BIT)
      Pool.requireImageFeature(*Source.TexelFormat,
                               VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT,
                               "storage images");
    if (Usage[Index] & VK_IMAGE_USAGE_SAMPLED_BIT)
      Pool.requireImageFeature(*Source.TexelFormat,
                               VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT,
                               "sampled images");
    Images[Index] = Pool.createImage(Source, Usage[Index]);
  }
}

void DeviceResources::createSamplers() {
  for (const Sampler &State : Inputs.Samplers) {
    auto Info =
        tagged<VkSamplerCreateInfo>(VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO);
    Info.magFilter = Info.minFilter = VkFilter(State.TexelFilter);
    Info.mipmapMode = VkSamplerMipmapMode(State.LevelFilter);
    Info.addressModeU = Info.addressModeV = Info.addressModeW =
        VkSamplerAddressMode(State.Addressing);
    Info.compareEnable = State.Compare.has_value();
    Info.compareOp = VkCompareOp(State.Compare.value_or(DepthCompare::Never));
    Info.maxLod = VK_LOD_CLAMP_NONE;
    Samplers.push_back(Pool.create(
        GPU.api().CreateSampler, GPU.api().DestroySampler, Info, "a sampler"));
  }
}

void DeviceResources::createLayoutAndSets() {
  if (Pool.failed())
    return;
  const Api &Vk = GPU.api();
  std::vector<SmallVector<VkDescriptorSetLayoutBinding>> BindingsOfSet;
  SmallVector<VkDescriptorPoolSize> Sizes;
  for (const DescriptorBinding &Binding : Inputs.Bindings) {
    if (Binding.Set >= BindingsOfSet.size())
      BindingsOfSet.resize(Binding.Set + 1);
    auto Type = VkDescriptorType(Binding.Kind);
    BindingsOfSet[Binding.Set].push_back(
        {Binding.Binding, Type, Binding.Count,
         Binding.Kind == DescriptorType::InputAttachment
             ? VK_SHADER_STAGE_FRAGMENT_BIT
             : VK_SHADER_STAGE_ALL,
         nullptr});
    Sizes.push_back({Type, Binding.Count});
  }
  SmallVector<VkDescriptorSetLayout> SetLayouts;
  for (const auto &Bindings : BindingsOfSet)
    SetLayouts.push_back(
        Pool.create(Vk.CreateDescriptorSetLayout, Vk.DestroyDescriptorSetLayout,
                    {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                     nullptr, 0, uint32_t(Bindings.size()), Bindings.data()},
                    "a descriptor set layout"));

  auto NumSets = uint32_t(SetLayouts.size());
  VkPushConstantRange Range{VK_SHADER_STAGE_ALL, 0,
                            uint32_t(PushConstants.size())};
  Layout = Pool.create(Vk.CreatePipelineLayout, Vk.DestroyPipelineLayout,
                       {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr,
                        0, NumSets, SetLayouts.data(), Range.size != 0, &Range},
                       "a pipeline layout");
  if (NumSets == 0)
    return;

  VkDescriptorSetAllocateInfo Allocation{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
      Pool.create(Vk.CreateDescriptorPool, Vk.DestroyDescriptorPool,
                  {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0,
                   NumSets, uint32_t(Sizes.size()), Sizes.data()},
                  "a descriptor pool"),
      NumSets, SetLayouts.data()};
  Sets.resize(NumSets);
  if (!Pool.failed())
    Pool.note(
        check(Vk.AllocateDescriptorSets(GPU.handle(), &Allocation, Sets.data()),
              "allocate descriptor sets"));
}

void DeviceResources::writeBinding(const DescriptorBinding &Binding) {
  // Vulkan reads only the array that suits the type of the descriptors.
  std::vector<VkDescriptorImageInfo> ImageInfos(Binding.Count);
  std::vector<VkDescriptorBufferInfo> BufferInfos(Binding.Count);
  std::vector<VkBufferView> Views(Binding.Count);
  for (uint32_t Index = 0; Index != Binding.Count; ++Index) {
    const Descriptor &Element = Binding.element(Index);
    if (Element.Buffer != NoResource)
      BufferInfos[Index] = {Buffers[Element.Buffer].Handle, 0, VK_WHOLE_SIZE};
    if (Element.Sampler != NoResource)
      ImageInfos[Index].sampler = Samplers[Element.Sampler];
    if (Element.Image != NoResource) {
      ImageInfos[Index].imageView = Images[Element.Image].View;
      ImageInfos[Index].imageLayout = VK_IMAGE_LAYOUT_GENERAL;
      Views[Index] = TexelBuffers[Element.Image];
    }
  }
  auto Write =
      tagged<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
  Write.dstSet = Sets[Binding.Set];
  Write.dstBinding = Binding.Binding;
  Write.descriptorCount = Binding.Count;
  Write.descriptorType = VkDescriptorType(Binding.Kind);
  Write.pImageInfo = ImageInfos.data();
  Write.pBufferInfo = BufferInfos.data();
  Write.pTexelBufferView = Views.data();
  GPU.api().UpdateDescriptorSets(GPU.handle(), 1, &Write, 0, nullptr);
}

uint64_t DeviceResources::deviceAddress(uint32_t Buffer) const {
  VkBufferDeviceAddressInfo Info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                 nullptr, Buffers[Buffer].Handle};
  return GPU.api().GetBufferDeviceAddress(GPU.handle(), &Info);
}

void DeviceResources::relocatePointers() {
  for (const Pointer &Link : Inputs.Pointers) {
    uint8_t *Holder = Link.Holder == NoResource
                          ? PushConstants.data()
                          : Buffers[Link.Holder].Contents.data();
    write64le(Holder + Link.Offset, deviceAddress(Link.Target));
  }
}

void DeviceResources::uploadImages(const Commands &Cmd) const {
  for (const DeviceImage &Target : Images)
    if (Target.Handle)
      Cmd.upload(Target, Buffers[Target.Layout.Storage]);
}

void DeviceResources::bind(const Commands &Cmd,
                           VkPipelineBindPoint BindPoint) const {
  if (!Sets.empty())
    Cmd.Vk.CmdBindDescriptorSets(Cmd.Handle, BindPoint, Layout, 0, Sets.size(),
                                 Sets.data(), 0, nullptr);
  if (!PushConstants.empty())
    Cmd.Vk.CmdPushConstants(Cmd.Handle, Layout, VK_SHADER_STAGE_ALL, 0,
                            PushConstants.size(), PushConstants.data());
}

void DeviceResources::downloadImages(const Commands &Cmd) const {
  for (const DeviceImage &Source : Images)
    if (Source.Handle && Inputs.Buffers[Source.Layout.Storage].Writable)
      Cmd.download(Source, Buffers[Source.Layout.Storage]);
}

std::vector<Bytes> DeviceResources::readBuffers() const {
  std::vector<Bytes> Results(Buffers.size());
  for (size_t Index = 0; Index != Buffers.size(); ++Index)
    if (Inputs.Buffers[Index].Writable)
      Results[Index] = Buffers[Index].Contents.vec();
  for (const Pointer &Link : Inputs.Pointers) {
    if (Link.Holder == NoResource || Results[Link.Holder].empty())
      continue;
    uint8_t *Place = &Results[Link.Holder][Link.Offset];
    if (read64le(Place) == deviceAddress(Link.Target))
      write64le(Place, addressOfBuffer(Link.Target));
  }
  return Results;
}

} // namespace nir::exec::vulkan
