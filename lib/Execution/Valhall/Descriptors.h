// The resource tables that a driver would build from a shader's ABI tables.

#ifndef NIR_LIB_EXECUTION_VALHALL_DESCRIPTORS_H
#define NIR_LIB_EXECUTION_VALHALL_DESCRIPTORS_H

#include "Warp.h"

namespace nir::valhall::sim {

inline constexpr unsigned DescriptorBytes = 32;

struct Handle {
  uint32_t Table = 0;
  uint32_t Index = 0;

  static Handle of(uint32_t Bits) { return {Bits >> 24, Bits & 0xFFFFFF}; }
};

/// What one descriptor refers to. The two descriptors of a combined texture are
/// a `Texture` and a `Sampler`, and so is the dummy sampler.
struct BoundResource {
  ResourceKind Kind;
  uint32_t Buffer = exec::NoResource; ///< For an image, that of its texels.
  const exec::Image *Image = nullptr;
  exec::Sampler Sampler = {};

  bool isBuffer() const { return Kind <= ResourceKind::StorageBuffer; }
  bool isTexelBuffer() const {
    return Image && Image->Shape == exec::ImageShape::TexelBuffer;
  }
  bool isImage() const { return Image && !isTexelBuffer(); }
  bool isSampler() const { return Kind == ResourceKind::Sampler; }
};

Expected<BoundResource> findResource(const Launch &L, Handle H);

/// As above, but it must be of the kind that `Is` accepts and `What` names.
Expected<BoundResource> findResource(const Launch &L, Handle H,
                                     bool (BoundResource::*Is)() const,
                                     const char *What);

/// The handle in source `Number`, which must be the same in all lanes.
Expected<Handle> readHandle(Step &S, unsigned Number);

/// The bytes that bounds checks allow. A driver rounds a uniform buffer up to
/// 16 bytes, and a storage buffer to 4.
size_t accessibleBytes(const Launch &L, const BoundResource &R);

/// The descriptor as a shader reads it, with the fields that are published.
std::array<uint32_t, DescriptorBytes / 4>
encodeDescriptor(const Launch &L, const BoundResource &R);

/// The format that a conversion descriptor stands for; null if it is none.
const exec::Format *findConversion(const Launch &L, uint32_t Conversion);

} // namespace nir::valhall::sim

#endif // NIR_LIB_EXECUTION_VALHALL_DESCRIPTORS_H
