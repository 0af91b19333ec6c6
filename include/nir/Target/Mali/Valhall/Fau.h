// Sources that are not registers: the immediate table, and the limits on what
// one instruction may take from the fast-access uniform (FAU) memory.

#ifndef NIR_TARGET_MALI_VALHALL_FAU_H
#define NIR_TARGET_MALI_VALHALL_FAU_H

#include "nir/Target/Mali/Valhall/Instruction.h"

#include <cstdint>
#include <optional>

namespace nir::valhall {

inline constexpr uint32_t ImmediateTable[32] = {
    0x00000000, 0xFFFFFFFF, 0x7FFFFFFF, 0xFAFCFDFE, 0x01000000, 0x80002000,
    0x70605030, 0xC0B0A090, 0x03020100, 0x07060504, 0x0B0A0908, 0x0F0E0D0C,
    0x13121110, 0x17161514, 0x1B1A1918, 0x1F1E1D1C, 0x3F800000, 0x3DCCCCCD,
    0x3EA2F983, 0x3F317218, 0x40490FDB, 0x00000000, 0x477FFF00, 0x5C005BF8,
    0x2E660000, 0x34000000, 0x38000000, 0x3C000000, 0x40000000, 0x44000000,
    0x48000000, 0x42480000};

/// A table entry, with a swizzle, `.neg` or `.not` if need be, that the source
/// described by `Info` reads as `Value`. Of a source that is one half, one byte
/// or a shift amount, only those low bits of `Value` count. A 64-bit source
/// gets `Value` extended as `Info.Signed` says.
std::optional<Source> findImmediate(uint32_t Value, const SourceInfo &Info);

enum class FauRule : uint8_t {
  Satisfied,
  OnePage,       ///< F1
  OneSlot,       ///< F2
  TwoWords,      ///< F3
  MessageLimit,  ///< F4
  MessageSpecial ///< F5
};

/// The rule in words, for diagnostics.
const char *describe(FauRule Rule);

/// Admits an instruction's sources one by one, as long as the rules allow.
class FauBudget {
public:
  explicit FauBudget(Opcode Op);

  /// Counts `S`, which is `Words` wide, unless that would break a rule.
  FauRule add(Source S, unsigned Words = 1);
  bool tryAdd(Source S, unsigned Words = 1) {
    return add(S, Words) == FauRule::Satisfied;
  }

private:
  FauRule count(Source S, unsigned Words);

  static constexpr uint8_t NoPage = 0xFF;
  bool IsMessage;
  bool HasAluLimits;
  uint8_t Page = NoPage;
  uint8_t NumWords = 0;
  uint8_t NumSlots = 0;
  uint8_t NumSpecialSlots = 0;
  uint16_t Seen[5] = {}; ///< 256 x kind + index, for each word.
};

/// The first rule that `I` breaks.
FauRule checkFau(const Instruction &I);

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_FAU_H
