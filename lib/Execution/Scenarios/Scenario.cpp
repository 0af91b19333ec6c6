// Look-ups in a scenario, and the layout of images in memory.

#include "nir/Execution/Scenarios/Scenario.h"

namespace nir::exec {

size_t Image::levelOffset(unsigned Level) const {
  size_t Texels = 0;
  for (unsigned L = 0; L < Level; ++L)
    Texels += size_t{extent(0, L)} * extent(1, L) * extent(2, L);
  return Texels * Layers * Samples * TexelFormat->bytes();
}

std::optional<size_t> Image::texelOffset(std::array<int32_t, 3> Position,
                                         int32_t Layer, int32_t Level,
                                         int32_t Sample) const {
  auto Outside = [](uint32_t Index, uint32_t Size) { return Index >= Size; };
  if (Outside(Layer, Layers) || Outside(Level, Levels) ||
      Outside(Sample, Samples))
    return std::nullopt;
  size_t Index = Layer;
  for (int Axis = 2; Axis >= 0; --Axis) {
    if (Outside(Position[Axis], extent(Axis, Level)))
      return std::nullopt;
    Index = Index * extent(Axis, Level) + Position[Axis];
  }
  return levelOffset(Level) + (Index * Samples + Sample) * TexelFormat->bytes();
}

const DescriptorBinding *Scenario::findBinding(uint32_t Set,
                                               uint32_t Binding) const {
  for (const DescriptorBinding &B : Bindings)
    if (B.Set == Set && B.Binding == Binding)
      return &B;
  return nullptr;
}

std::optional<Word4> Scenario::fetchAttribute(uint32_t Location,
                                              uint32_t Vertex) const {
  if (!Graphics)
    return std::nullopt;
  for (const VertexAttribute &A : Graphics->Attributes) {
    const Bytes &Data = Buffers[A.Storage].Contents;
    size_t Size = A.ElementFormat->bytes();
    if (A.Location == Location && Vertex < Data.size() / Size)
      return A.ElementFormat->decode(&Data[Vertex * Size]);
  }
  return std::nullopt;
}

} // namespace nir::exec
