// The formats of texels and vertex attributes.

#ifndef NIR_EXECUTION_FIXEDFUNCTION_FORMAT_H
#define NIR_EXECUTION_FIXEDFUNCTION_FORMAT_H

#include "nir/Execution/Word.h"
#include "nir/IR/Support/Support.h"

#include <optional>

namespace nir::exec {

enum class Numeric : uint8_t { Float, UFloat, UNorm, SNorm, UInt, SInt };

struct Format {
  /// As in a GLSL layout qualifier, such as "rgba8" or "r32ui"; also "d32f".
  const char *Name;
  /// Its VkFormat.
  uint32_t VulkanFormat;
  Numeric Kind;
  /// Channels are packed from the lowest bit up. An absent one has no bits.
  std::array<uint8_t, 4> ChannelBits;

  static const Format *named(StringRef Name);
  /// One to four 32-bit channels of Float, UInt or SInt.
  static const Format &ofWords(Numeric Kind, unsigned Channels = 4);
  static const Format &depth();

  /// As `PipelineState` spells it, such as "R8G8_UNORM". Not for depth.
  std::string vulkanName() const;
  unsigned bytes() const;
  unsigned numChannels() const;
  bool isInteger() const {
    return Kind == Numeric::UInt || Kind == Numeric::SInt;
  }

  /// Converts a texel to fp32 or integers, filling up with (0, 0, 0, 1).
  Word4 decode(const uint8_t *Texel) const;
  void encode(const Word4 &Value, uint8_t *Texel) const;
};

} // namespace nir::exec

#endif // NIR_EXECUTION_FIXEDFUNCTION_FORMAT_H
