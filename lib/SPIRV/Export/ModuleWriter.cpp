// Assembles a module from its sections.

#include "ModuleWriter.h"
#include "../Correspondence.h"

using namespace nir;
using namespace nir::spirv;

/// For a shader that came from no module: that of Vulkan 1.2.
constexpr uint32_t DefaultSpirvVersion = 105;

/// The extension that brings a capability to that version, if it needs one.
static StringRef extensionFor(spv::Capability Capability, uint32_t Version) {
  using enum spv::Capability;
  constexpr uint32_t Never = 1000;
  static constexpr struct {
    spv::Capability First, Last;
    uint32_t InCoreFrom;
    char Name[40];
  } Rows[] = {
      {SubgroupBallotKHR, SubgroupBallotKHR, Never, "SPV_KHR_shader_ballot"},
      {SubgroupVoteKHR, SubgroupVoteKHR, Never, "SPV_KHR_subgroup_vote"},
      {DrawParameters, DrawParameters, 103, "SPV_KHR_shader_draw_parameters"},
      {StorageBuffer16BitAccess, StorageInputOutput16, 103,
       "SPV_KHR_16bit_storage"},
      {DeviceGroup, DeviceGroup, 103, "SPV_KHR_device_group"},
      {MultiView, MultiView, 103, "SPV_KHR_multiview"},
      {VariablePointersStorageBuffer, VariablePointers, 103,
       "SPV_KHR_variable_pointers"},
      {SampleMaskPostDepthCoverage, SampleMaskPostDepthCoverage, Never,
       "SPV_KHR_post_depth_coverage"},
      {StorageBuffer8BitAccess, StoragePushConstant8, 105,
       "SPV_KHR_8bit_storage"},
      {DenormPreserve, RoundingModeRTZ, 104, "SPV_KHR_float_controls"},
      {StencilExportEXT, StencilExportEXT, Never,
       "SPV_EXT_shader_stencil_export"},
      {ShaderViewportIndexLayerEXT, ShaderViewportIndexLayerEXT, Never,
       "SPV_EXT_shader_viewport_index_layer"},
      {ShaderNonUniform, StorageTexelBufferArrayNonUniformIndexing, 105,
       "SPV_EXT_descriptor_indexing"},
      {VulkanMemoryModel, VulkanMemoryModelDeviceScope, 105,
       "SPV_KHR_vulkan_memory_model"},
      {PhysicalStorageBufferAddresses, PhysicalStorageBufferAddresses, 105,
       "SPV_KHR_physical_storage_buffer"},
      {DemoteToHelperInvocation, DemoteToHelperInvocation, 106,
       "SPV_EXT_demote_to_helper_invocation"},
      {DotProductInputAll, DotProduct, 106, "SPV_KHR_integer_dot_product"},
      {GroupNonUniformRotateKHR, GroupNonUniformRotateKHR, Never,
       "SPV_KHR_subgroup_rotate"},
      {QuadControl, QuadControl, Never, "SPV_KHR_quad_control"},
      {ReplicatedComposites, ReplicatedComposites, Never,
       "SPV_EXT_replicated_composites"},
      {FloatControls2, FloatControls2, Never, "SPV_KHR_float_controls2"}};
  for (const auto &Row : Rows)
    if (Capability >= Row.First && Capability <= Row.Last &&
        Version < Row.InCoreFrom)
      return Row.Name;
  return {};
}

void Section::add(spv::Op Opcode, ArrayRef<Word> Before, StringRef Text,
                  ArrayRef<Word> After) {
  WordList Operands(Before.begin(), Before.end());
  Text = Text.split('\0').first;
  Operands.append(Text.size() / 4 + 1, 0);
  for (size_t Index = 0; Index != Text.size(); ++Index)
    Operands[Before.size() + Index / 4].Bits |= uint32_t(uint8_t(Text[Index]))
                                                << Index % 4 * 8;
  llvm::append_range(Operands, After);
  add(Opcode, Operands);
}

ModuleWriter::ModuleWriter(const ShaderInfo &Info)
    : Info(Info),
      Version(Info.SpirvVersion ? Info.SpirvVersion : DefaultSpirvVersion) {
  require(spv::Capability::Shader);
  for (uint32_t Capability : Info.Capabilities)
    require(spv::Capability(Capability));
  if (Info.VulkanMemoryModel)
    require(spv::Capability::VulkanMemoryModel);
}

bool ModuleWriter::mayUse(spv::Capability Capability) const {
  return !Info.SpirvVersion || hasCapability(Info, Capability);
}

void ModuleWriter::require(spv::Capability Capability) {
  if (llvm::is_contained(Capabilities, uint32_t(Capability)))
    return;
  Capabilities.push_back(uint32_t(Capability));
  // The two belong to different extensions of Vulkan. Only the KHR one can make
  // an address from a pair of words.
  if (Capability == spv::Capability::PhysicalStorageBufferAddresses &&
      Info.UsesExtAddresses && mayUse(spv::Capability::Int64))
    requireExtension("SPV_EXT_physical_storage_buffer");
  else if (StringRef Name = extensionFor(Capability, Version); !Name.empty())
    requireExtension(Name);
}

void ModuleWriter::requireExtension(StringRef Name) {
  if (!llvm::is_contained(Extensions, Name))
    Extensions.push_back(Name);
}

Id ModuleWriter::glslSet() {
  if (!GLSL)
    GLSL = newId();
  return GLSL;
}

Id &ModuleWriter::lookUp(spv::Op Opcode, uint32_t Tag,
                         ArrayRef<Word> Operands) {
  WordList Key = {Opcode, Tag};
  llvm::append_range(Key, Operands);
  return Declared[{reinterpret_cast<const char *>(Key.data()),
                   Key.size_in_bytes()}];
}

Id ModuleWriter::type(spv::Op Opcode, ArrayRef<Word> Operands,
                      uint32_t ArrayStride) {
  Id &Known = lookUp(Opcode, ArrayStride, Operands);
  if (!Known) {
    WordList All = {Known = newId()};
    llvm::append_range(All, Operands);
    Globals.add(Opcode, All);
    if (ArrayStride)
      decorate(Known, spv::Decoration::ArrayStride, {ArrayStride});
  }
  return Known;
}

Id ModuleWriter::constant(spv::Op Opcode, Id Ty, ArrayRef<Word> Operands) {
  Id &Known = lookUp(Opcode, Ty, Operands);
  if (!Known) {
    WordList All = {Ty, Known = newId()};
    llvm::append_range(All, Operands);
    Globals.add(Opcode, All);
  }
  return Known;
}

void ModuleWriter::decorate(Id Target, spv::Decoration Kind,
                            ArrayRef<Word> Operands) {
  WordList All = {Target, Kind};
  llvm::append_range(All, Operands);
  Annotations.add(spv::Op::OpDecorate, All);
}

void ModuleWriter::name(Id Target, StringRef Name) {
  if (!Name.empty())
    Names.add(spv::Op::OpName, {Target}, Name);
}

void ModuleWriter::fail(const Twine &Cause) {
  if (Failure.empty())
    Failure = Cause.str();
}

Expected<std::vector<uint32_t>> ModuleWriter::finish() {
  Section All;
  All.Words = {spv::MagicNumber, Version / 100 << 16 | Version % 100 << 8, 0,
               Bound, 0};
  for (uint32_t Capability : Capabilities)
    All.add(spv::Op::OpCapability, {Capability});
  for (StringRef Name : Extensions)
    All.add(spv::Op::OpExtension, {}, Name);
  if (GLSL)
    All.add(spv::Op::OpExtInstImport, {GLSL}, "GLSL.std.450");
  const bool HasAddresses = llvm::is_contained(
      Capabilities, uint32_t(spv::Capability::PhysicalStorageBufferAddresses));
  All.add(spv::Op::OpMemoryModel,
          {HasAddresses ? spv::AddressingModel::PhysicalStorageBuffer64
                        : spv::AddressingModel::Logical,
           Info.VulkanMemoryModel ? spv::MemoryModel::Vulkan
                                  : spv::MemoryModel::GLSL450});
  for (const Section *Part :
       {&Entry, &Names, &Annotations, &Globals, &Functions})
    All.add(*Part);
  if (All.Overflowed)
    fail("an instruction would have more than 65535 words");
  if (!Failure.empty())
    return makeError(Failure);
  return std::move(All.Words);
}
