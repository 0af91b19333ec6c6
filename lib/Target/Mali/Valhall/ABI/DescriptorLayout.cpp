// Lays out the descriptors that a pipeline declares.

#include "DescriptorLayout.h"

#include <algorithm>

namespace nir::valhall {
namespace {

constexpr uint32_t MaxDescriptorSets = 7;
/// The room that an array of descriptors without a size gets.
constexpr uint32_t UnsizedArrayElements = 1 << 16;

ResourceKind resourceKindOf(const Variable &Var) {
  if (Var.VarMode != Mode::Resource)
    return Var.VarMode == Mode::Ubo ? ResourceKind::UniformBuffer
                                    : ResourceKind::StorageBuffer;
  const Type &Ty = Var.Ty->withoutArrays();
  if (Ty.Kind == TypeKind::Sampler)
    return ResourceKind::Sampler;
  if (Ty.Image.Dim == ImageDim::Buffer)
    return Ty.Image.Storage ? ResourceKind::StorageTexelBuffer
                            : ResourceKind::UniformTexelBuffer;
  if (Ty.Image.Dim == ImageDim::Subpass)
    return ResourceKind::InputAttachment;
  if (Ty.Kind == TypeKind::SampledImage)
    return ResourceKind::CombinedTexture;
  return Ty.Image.Storage ? ResourceKind::StorageImage : ResourceKind::Texture;
}

uint32_t numDescriptorElements(const Variable &Var) {
  uint64_t Count = 1;
  for (const Type *Ty = Var.Ty; Ty->isArray(); Ty = Ty->Element) {
    uint32_t Length = Ty->numChildren();
    Count = std::min<uint64_t>(Count * (Length ? Length : UnsizedArrayElements),
                               UINT32_MAX);
  }
  return Count;
}

std::pair<uint32_t, uint32_t> setAndBindingOf(const Variable &Var) {
  return {std::max(Var.Decor.Set, 0), std::max(Var.Decor.Binding, 0)};
}

bool isPartOfCombinedTexture(ResourceKind Kind) {
  return Kind == ResourceKind::Texture || Kind == ResourceKind::Sampler ||
         Kind == ResourceKind::CombinedTexture;
}

uint32_t descriptorsPerElement(const Resource &Binding) {
  return Binding.Kind == ResourceKind::CombinedTexture ? 2 : 1;
}

} // namespace

size_t DescriptorLayout::positionOf(const Variable &Var) const {
  auto Key = setAndBindingOf(Var);
  return llvm::partition_point(Bindings,
                               [&](const Resource &Binding) {
                                 return std::pair(Binding.Set,
                                                  Binding.Binding) < Key;
                               }) -
         Bindings.begin();
}

void DescriptorLayout::add(const Variable &Var) {
  auto [Set, Number] = setAndBindingOf(Var);
  ResourceKind Kind = resourceKindOf(Var);
  Resource *Binding = Bindings.begin() + positionOf(Var);
  if (Binding == Bindings.end() || Binding->Set != Set ||
      Binding->Binding != Number)
    Binding = Bindings.insert(Binding, {Kind, Set, Number, Set + 1});
  Binding->Count = std::max(Binding->Count, numDescriptorElements(Var));
  // An image and a sampler at one binding are the two halves of a combined one.
  if (Kind != Binding->Kind && isPartOfCombinedTexture(Kind) &&
      isPartOfCombinedTexture(Binding->Kind))
    Binding->Kind = ResourceKind::CombinedTexture;
}

Expected<DescriptorLayout> DescriptorLayout::of(const Pipeline &P) {
  DescriptorLayout Layout;
  for (const nir::Shader *S : P.shaders())
    for (const Variable *Var : S->variables())
      if (Var->isDescriptor())
        Layout.add(*Var);

  std::array<uint64_t, MaxDescriptorSets> Used = {};
  for (Resource &Binding : Layout.Bindings) {
    if (Binding.Set >= MaxDescriptorSets)
      return makeError("descriptor set " + Twine(Binding.Set) +
                       ": Valhall has only sets 0 to " +
                       Twine(MaxDescriptorSets - 1));
    Binding.Index = Used[Binding.Set];
    Used[Binding.Set] +=
        uint64_t(Binding.Count) * descriptorsPerElement(Binding);
    if (Used[Binding.Set] > 1 << handle::IndexBits)
      return makeError("descriptor set " + Twine(Binding.Set) +
                       ": a table holds at most " +
                       Twine(1 << handle::IndexBits) + " descriptors");
  }
  return Layout;
}

HandleRange DescriptorLayout::handlesOf(const Variable &Var,
                                        bool AsSampler) const {
  const Resource &Binding = Bindings[positionOf(Var)];
  uint32_t Stride = descriptorsPerElement(Binding);
  return {
      handle::make(Binding.Table, Binding.Index + (AsSampler ? Stride - 1 : 0)),
      Stride};
}

std::vector<Resource>
DescriptorLayout::resourcesOf(const nir::Shader &S) const {
  SmallVector<bool, 64> Declared(Bindings.size());
  for (const Variable *Var : S.variables())
    if (Var->isDescriptor())
      Declared[positionOf(*Var)] = true;
  std::vector<Resource> Resources;
  Resources.reserve(Bindings.size() + 1);
  for (size_t Position = 0; Position != Bindings.size(); ++Position)
    if (Declared[Position])
      Resources.push_back(Bindings[Position]);
  return Resources;
}

} // namespace nir::valhall
