// Uniform words: their names during selection, and their places afterwards.
//
// Selection may give any instruction any number of constants, and names each
// uniform by what it holds. Only when all programs of a shader are known are
// the words placed, so that those which are read together share a slot.

#ifndef NIR_LIB_TARGET_MALI_VALHALL_ABI_UNIFORMS_H
#define NIR_LIB_TARGET_MALI_VALHALL_ABI_UNIFORMS_H

#include "PilotStores.h"
#include "nir/Target/Mali/MIR/MachineEditor.h"
#include "nir/Target/Mali/Object/Object.h"
#include "nir/Target/Mali/Valhall/Modifiers.h"

namespace nir::valhall {

/// The names of uniform words that have no place yet.
namespace unplaced {
constexpr uint32_t FirstSystemValue = MaxPushConstantBytes / 4;
constexpr uint32_t FirstPilotResult = FirstSystemValue + 16 * 16;

constexpr mali::Operand pushConstant(unsigned Word) {
  return mali::Operand::uniform(Word);
}
constexpr mali::Operand systemValue(uint32_t Index) {
  return mali::Operand::uniform(FirstSystemValue + Index);
}
constexpr mali::Operand systemValue(SystemValue Which, unsigned Word) {
  return systemValue(systemValueIndex(Which, Word));
}
constexpr mali::Operand pilotResult(unsigned Word) {
  return mali::Operand::uniform(FirstPilotResult + Word);
}
} // namespace unplaced

struct UniformTable {
  std::vector<UniformWord> Words;
  SmallVector<PilotStore, 32> PilotStores;
};

/// Places the uniforms that the programs read, and makes their constant
/// operands legal: each becomes an entry of the immediate table, a uniform word
/// or a register. The first `PinnedPushWords` words of the push constants keep
/// their own positions, for loads with a dynamic offset. `Pilot` is the
/// function whose results they read, or null.
Expected<UniformTable>
placeUniforms(MutableArrayRef<mali::MachineEditor> Programs,
              unsigned PinnedPushWords, const Function *Pilot);

} // namespace nir::valhall

#endif // NIR_LIB_TARGET_MALI_VALHALL_ABI_UNIFORMS_H
