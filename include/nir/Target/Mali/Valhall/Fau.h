// The limits on what one instruction may take from the fast-access uniform
// (FAU) memory.

#ifndef NIR_TARGET_MALI_VALHALL_FAU_H
#define NIR_TARGET_MALI_VALHALL_FAU_H

#include "nir/Target/Mali/Valhall/Instruction.h"

#include <cstdint>

namespace nir::valhall {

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
