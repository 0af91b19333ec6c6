// Everything that one draw or dispatch is given, in terms that suit any engine.

#ifndef NIR_EXECUTION_SCENARIOS_SCENARIO_H
#define NIR_EXECUTION_SCENARIOS_SCENARIO_H

#include "nir/Execution/FixedFunction/Format.h"
#include "nir/IR/PipelineState.h"

#include <algorithm>
#include <string>
#include <vector>

namespace nir::exec {

/// An index into one of a scenario's tables that names nothing.
constexpr uint32_t NoResource = ~0U;

/// The least that Vulkan promises.
constexpr uint32_t MaxGroupsPerAxis = 65535;

using Bytes = std::vector<uint8_t>;

/// The bytes behind a buffer, an image or a vertex attribute.
struct Buffer {
  /// For messages, such as "buffer 0.2".
  std::string Name;
  Bytes Contents;
  /// Whether shaders may write it; only then is it read back and compared.
  bool Writable = false;
  /// If it is known to end in an array without a length: where that starts, and
  /// its stride.
  uint32_t ArrayStart = 0;
  uint32_t ArrayStride = 0;
};

/// The device address of a buffer in the interpreter and the simulator. The
/// addresses below that of buffer 0 are an engine's own.
constexpr uint64_t addressOfBuffer(uint32_t Index) {
  return (uint64_t{Index} + 0x100) << 32;
}
/// The inverse; past the last buffer for an address that belongs to none.
constexpr uint64_t bufferAtAddress(uint64_t Address) {
  return (Address >> 32) - 0x100;
}

/// Eight bytes that point to the start of a buffer. They come filled in from
/// `addressOfBuffer`; an engine with addresses of its own replaces them, and
/// puts them back in its outputs.
struct Pointer {
  /// The buffer that holds the pointer, or `NoResource` for push constants.
  uint32_t Holder;
  uint32_t Offset;
  uint32_t Target;
};

enum class ImageShape : uint8_t { Line, Plane, Volume, Cube, TexelBuffer };

/// An image with its one view. Texels are tightly packed, in the order level,
/// layer, z, y, x, sample, the last varying fastest.
struct Image {
  ImageShape Shape = ImageShape::Plane;
  bool Arrayed = false;
  const Format *TexelFormat = nullptr;
  std::array<uint32_t, 3> Extent = {1, 1, 1};
  /// A cube takes six.
  uint32_t Layers = 1;
  uint32_t Levels = 1;
  uint32_t Samples = 1;
  /// The buffer that holds the texels.
  uint32_t Storage = NoResource;

  uint32_t extent(unsigned Axis, unsigned Level) const {
    return std::max(Extent[Axis] >> Level, 1U);
  }
  /// Where a level starts; with `Levels`, the size of the whole image.
  size_t levelOffset(unsigned Level) const;
  /// Where a texel is, or nothing if it is outside the image.
  std::optional<size_t> texelOffset(std::array<int32_t, 3> Position,
                                    int32_t Layer = 0, int32_t Level = 0,
                                    int32_t Sample = 0) const;
};

// These three have the values of VkFilter (and VkSamplerMipmapMode),
// VkSamplerAddressMode and VkCompareOp.
enum class Filter : uint8_t { Nearest, Linear };
enum class Wrap : uint8_t { Repeat, MirroredRepeat, ClampToEdge };
enum class DepthCompare : uint8_t {
  Never,
  Less,
  Equal,
  LessOrEqual,
  Greater,
  NotEqual,
  GreaterOrEqual,
  Always
};

/// Coordinates are normalised; there is no bias, LOD clamp or anisotropy.
struct Sampler {
  Filter TexelFilter = Filter::Linear;
  Filter LevelFilter = Filter::Linear;
  Wrap Addressing = Wrap::Repeat;
  std::optional<DepthCompare> Compare;
};

/// Indices into the scenario's tables. A buffer is always bound whole.
struct Descriptor {
  uint32_t Buffer = NoResource;
  uint32_t Image = NoResource;
  uint32_t Sampler = NoResource;
};

struct DescriptorBinding {
  uint32_t Set = 0;
  uint32_t Binding = 0;
  DescriptorType Kind = DescriptorType::StorageBuffer;
  uint32_t Count = 1;
  /// Repeated as often as it takes to fill `Count` descriptors.
  std::vector<Descriptor> Elements;
  /// The first InputAttachmentIndex of an input attachment.
  uint32_t AttachmentIndex = 0;

  const Descriptor &element(uint32_t Index) const {
    return Elements[Index % Elements.size()];
  }
};

/// One location of vertex input, tightly packed in a buffer of its own.
struct VertexAttribute {
  uint32_t Location = 0;
  const Format *ElementFormat = nullptr;
  uint32_t Storage = NoResource;
};

/// A colour attachment of four 32-bit channels, written without blending.
struct RenderTarget {
  uint32_t Location = 0;
  Numeric Kind = Numeric::Float;
  std::array<uint32_t, 4> Clear = {};
  /// The channels that are written, red in bit 0.
  uint8_t WriteMask = 0xF;
  /// Those among them that only the second of two pipelines writes.
  uint8_t ForeignMask = 0;
  /// Blends as first source + second source * destination, alpha included.
  bool DualSource = false;
};

enum class Topology : uint8_t {
  Points,
  Lines,
  LinesAdjacency,
  Triangles,
  TrianglesAdjacency,
  Patches
};

/// A draw of a list of primitives without indices. Depths run from 0 to 1.
/// There is one sample and no culling, counter-clockwise is the front, depth is
/// clamped and not clipped, the first vertex provokes, and the depth test
/// always passes.
struct Draw {
  Topology Primitives = Topology::Triangles;
  uint32_t PatchSize = 3;
  uint32_t FirstVertex = 0;
  uint32_t NumVertices = 0;
  uint32_t FirstInstance = 0;
  uint32_t NumInstances = 1;
  std::vector<VertexAttribute> Attributes;
  /// Which view of several, which draw of an indirect batch, and which of four
  /// samples is shaded. They are 0 unless the scenario is `OnlyInterpreted`.
  uint32_t View = 0;
  uint32_t DrawIndex = 0;
  uint32_t Sample = 0;

  uint32_t Width = 32;
  uint32_t Height = 32;
  /// The viewport reaches this far beyond the left, top, right and bottom.
  std::array<uint32_t, 4> Overscan = {};
  std::vector<RenderTarget> Targets;
  /// Whether there is a D32_SFLOAT attachment, which is cleared to 1.
  bool HasDepth = false;

  unsigned verticesPerPrimitive() const {
    return std::array<unsigned, 6>{
        1, 2, 4, 3, 6, PatchSize}[static_cast<unsigned>(Primitives)];
  }
  std::array<float, 3> viewportScale() const {
    auto [Left, Top, Right, Bottom] = Overscan;
    return {(Left + Width + Right) * 0.5F, (Top + Height + Bottom) * 0.5F, 1};
  }
  std::array<float, 3> viewportOffset() const {
    return {viewportScale()[0] - Overscan[0], viewportScale()[1] - Overscan[1],
            0};
  }
};

/// Makes a small launch the last part of a large one, by adding to built-ins.
struct LaunchOrigin {
  std::array<uint32_t, 3> Group = {};
  uint32_t Vertex = 0;
  uint32_t Instance = 0;
  /// Along both axes of the window. It is even, so that quads stay whole.
  uint32_t Pixel = 0;
};

struct Scenario {
  std::vector<Buffer> Buffers;
  std::vector<Image> Images;
  std::vector<Sampler> Samplers;
  std::vector<DescriptorBinding> Bindings;
  Bytes PushConstants;
  std::vector<Pointer> Pointers;

  /// Without a draw, this is a dispatch of `Groups`.
  std::optional<Draw> Graphics;
  std::array<uint32_t, 3> Groups = {1, 1, 1};

  /// The most instructions that the subgroups of a software engine may
  /// execute between them.
  uint64_t StepLimit = 200'000'000;

  /// Whether the source is known to keep within its buffers, so that compiled
  /// code must too.
  bool StaysInBounds = false;
  /// Whether the interpreter's bounds take RelaxedPrecision to be ignored.
  bool FullPrecision = false;

  /// Whether no other engine is given it. It may then have state that they
  /// lack, and each of its vertices is shaded just once.
  bool OnlyInterpreted = false;
  /// Zero unless it is `OnlyInterpreted`.
  LaunchOrigin Origin;

  const DescriptorBinding *findBinding(uint32_t Set, uint32_t Binding) const;
  /// The attribute at a location, or nothing if there is no such element.
  /// `Vertex` includes the first vertex.
  std::optional<Word4> fetchAttribute(uint32_t Location, uint32_t Vertex) const;
};

} // namespace nir::exec

#endif // NIR_EXECUTION_SCENARIOS_SCENARIO_H
