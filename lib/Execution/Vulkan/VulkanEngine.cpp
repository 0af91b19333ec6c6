// Runs a scenario on a Vulkan device, as one draw or one dispatch.

#include "DrawPass.h"
#include "nir/Execution/Vulkan.h"

namespace nir::exec {
namespace vulkan {
namespace {

/// All that a pipeline takes from a scenario. Two scenarios that are alike in
/// this can share one.
std::vector<uint32_t> pipelineStateOf(const Scenario &Inputs) {
  std::vector<uint32_t> State;
  auto Add = [&](auto... Numbers) {
    (State.push_back(static_cast<uint32_t>(Numbers)), ...);
  };
  Add(Inputs.PushConstants.size(), Inputs.Bindings.size());
  for (const DescriptorBinding &B : Inputs.Bindings) {
    Add(B.Set, B.Binding, B.Kind, B.Count, B.AttachmentIndex);
    if (B.Kind == DescriptorType::InputAttachment)
      for (const Descriptor &D : B.Elements)
        Add(Inputs.Images[D.Image].TexelFormat->VulkanFormat);
  }
  if (!Inputs.Graphics)
    return State;
  const Draw &Call = *Inputs.Graphics;
  Add(Call.Primitives, Call.PatchSize, Call.Width, Call.Height, Call.HasDepth,
      Call.Attributes.size());
  for (const VertexAttribute &A : Call.Attributes)
    Add(A.Location, A.ElementFormat->VulkanFormat);
  for (const RenderTarget &T : Call.Targets)
    Add(T.Location, T.Kind, T.WriteMask, T.DualSource);
  return State;
}

/// A pipeline takes far longer to make than to run, so the last one is kept.
struct KeptPipeline {
  std::vector<uint32_t> State;
  VkPipeline Handle = VK_NULL_HANDLE;
  /// Those of the run that made it.
  std::shared_ptr<ObjectPool> Objects;
};

class VulkanEngine final : public Engine {
public:
  explicit VulkanEngine(std::shared_ptr<Device> Shared)
      : GPU(std::move(Shared)), Stages(*GPU) {}

  ShaderStages &stages() { return Stages; }

  Expected<Outputs> run(const Scenario &Inputs) override {
    if (Error Failure = checkStages(Inputs))
      return Failure;
    auto Objects = std::make_shared<ObjectPool>(*GPU);
    ObjectPool &Pool = *Objects;
    DeviceResources Resources(Pool, Inputs);
    std::optional<DrawPass> Pass;
    if (Inputs.Graphics)
      Pass.emplace(Pool, Inputs, Resources);
    if (std::vector<uint32_t> State = pipelineStateOf(Inputs);
        !Last.Handle || State != Last.State)
      Last = {std::move(State),
              Pass ? Pass->createPipeline(Stages)
                   : createComputePipeline(Pool, Resources),
              Objects};

    Error Failure = submit(Pool, [&](const Commands &Cmd) {
      Resources.uploadImages(Cmd);
      Cmd.barrier();
      if (Pass)
        Pass->record(Cmd, Last.Handle);
      else
        dispatch(Cmd, Last.Handle, Resources, Inputs.Groups);
      Cmd.barrier();
      Resources.downloadImages(Cmd);
      Cmd.barrier();
    });
    if (Failure)
      return Failure;
    Outputs Results;
    Results.Buffers = Resources.readBuffers();
    if (Pass)
      Pass->readPixels(Results);
    return Results;
  }

private:
  /// Drivers trust their callers, so an incomplete pipeline stops here.
  Error checkStages(const Scenario &Inputs) const {
    auto Has = [&](VkShaderStageFlags Stage) {
      return !Stages.select(Stage).empty();
    };
    if (!Inputs.Graphics && !Has(VK_SHADER_STAGE_COMPUTE_BIT))
      return makeError("a dispatch needs a compute shader");
    if (Inputs.Graphics && !Has(VK_SHADER_STAGE_VERTEX_BIT))
      return makeError("a draw needs a vertex shader");
    if (Has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) !=
        Has(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT))
      return makeError("Vulkan needs both tessellation stages or neither");
    return Error::success();
  }

  VkPipeline createComputePipeline(ObjectPool &Pool,
                                   const DeviceResources &Resources) const {
    auto Info = tagged<VkComputePipelineCreateInfo>(
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    Info.stage = Stages.select(VK_SHADER_STAGE_COMPUTE_BIT).front();
    Info.layout = Resources.layout();
    return Pool.createPipeline(GPU->api().CreateComputePipelines, Info);
  }

  static void dispatch(const Commands &Cmd, VkPipeline Compute,
                       const DeviceResources &Resources,
                       std::array<uint32_t, 3> Groups) {
    Cmd.Vk.CmdBindPipeline(Cmd.Handle, VK_PIPELINE_BIND_POINT_COMPUTE, Compute);
    Resources.bind(Cmd, VK_PIPELINE_BIND_POINT_COMPUTE);
    Cmd.Vk.CmdDispatch(Cmd.Handle, Groups[0], Groups[1], Groups[2]);
  }

  std::shared_ptr<Device> GPU;
  ShaderStages Stages;
  KeptPipeline Last;
};

} // namespace
} // namespace vulkan

Expected<std::unique_ptr<Engine>>
VulkanDriver::createEngine(ArrayRef<VulkanShader> Shaders,
                           const VulkanSettings &Settings) {
  if (!Shared) {
    Expected<std::unique_ptr<vulkan::Device>> Opened = vulkan::Device::open();
    if (!Opened)
      return Opened.takeError();
    Shared = std::move(*Opened);
  }
  auto Created = std::make_unique<vulkan::VulkanEngine>(Shared);
  for (const VulkanShader &S : Shaders)
    if (Error Failure = Created->stages().addShader(S, Settings))
      return Failure;
  return Created;
}

} // namespace nir::exec
