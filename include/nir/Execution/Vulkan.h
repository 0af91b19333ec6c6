// The engine that runs SPIR-V, as given, on a Vulkan driver.

#ifndef NIR_EXECUTION_VULKAN_H
#define NIR_EXECUTION_VULKAN_H

#include "nir/Execution/Engine.h"
#include "nir/IR/Stage.h"

#include <memory>

namespace nir::exec {

namespace vulkan {
class Device;
} // namespace vulkan

/// The bits of a specialization constant, whatever its type.
struct SpecializationBits {
  uint32_t Id;
  uint64_t Bits;
};

/// One entry point of a SPIR-V module.
struct VulkanShader {
  std::vector<uint32_t> Words;
  /// If empty: the only one, or else `main`.
  StringRef EntryPoint = {};
  std::optional<Stage> OnlyStage = std::nullopt;
};

/// Makes engines that share one device, which is opened for the first of them.
class VulkanDriver {
public:
  /// The modules must be valid. If the device cannot run them, here or in
  /// `Engine::run`, the error starts with "the device lacks".
  Expected<std::unique_ptr<Engine>>
  createEngine(ArrayRef<VulkanShader> Shaders,
               ArrayRef<SpecializationBits> Specializations);

private:
  std::shared_ptr<vulkan::Device> Shared;
};

} // namespace nir::exec

#endif // NIR_EXECUTION_VULKAN_H
