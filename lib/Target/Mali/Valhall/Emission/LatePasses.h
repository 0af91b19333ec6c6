// Valhall's passes around and after register allocation, and what they share.

#ifndef NIR_LIB_TARGET_MALI_VALHALL_EMISSION_LATEPASSES_H
#define NIR_LIB_TARGET_MALI_VALHALL_EMISSION_LATEPASSES_H

#include "nir/Target/Mali/Passes.h"
#include "nir/Target/Mali/Valhall/Instruction.h"

namespace nir::valhall {

extern const mali::MachinePass HelperLaneSkipping;
extern const mali::MachinePass InterpolationReuse;
extern const mali::MachinePass GenericLowering;
extern const mali::MachinePass LastUseMarking;
extern const mali::MachinePass Scoreboarding;
extern const mali::MachinePass Reconvergence;
extern const mali::MachinePass HelperLaneEnding;

/// The opcode of an instruction that is not generic.
inline Opcode opcodeOf(const mali::MachineInstr &I) {
  return I.opcode().as<Opcode>();
}

/// Generic instructions count as NOPs.
inline const OpInfo &infoOf(const mali::MachineInstr &I) {
  return opInfo(I.opcode().isGeneric() ? Opcode::NOP : opcodeOf(I));
}

/// A machine instruction keeps its slot among its modifiers.
inline Modifiers modifiersOf(const mali::MachineInstr &I) {
  return {I.modifiers()};
}

/// An annotation holds the flow and, above it, a bit for each word of the
/// sources that is read for the last time. Encoded sources have at most 12
/// words.
constexpr unsigned FlowBits = 4, FlowMask = (1 << FlowBits) - 1;
constexpr unsigned MaxLastUses = 16 - FlowBits;

inline Flow flowOf(const mali::MachineInstr &I) {
  return Flow(I.annotation() & FlowMask);
}
inline unsigned lastUsesOf(const mali::MachineInstr &I) {
  return I.annotation() >> FlowBits;
}
inline void setFlow(mali::MachineEditor &Editor, const mali::MachineInstr &I,
                    Flow After) {
  Editor.setAnnotation(I, lastUsesOf(I) << FlowBits | unsigned(After));
}
inline void setLastUses(mali::MachineEditor &Editor,
                        const mali::MachineInstr &I, unsigned Words) {
  Editor.setAnnotation(I, Words << FlowBits | unsigned(flowOf(I)));
}

/// The words of `I.sources()` that are staging input.
inline ArrayRef<mali::Operand> stagingOf(const mali::MachineInstr &I) {
  return infoOf(I).readsStaging() ? mali::runAt(I.sources(), 0)
                                  : ArrayRef<mali::Operand>();
}

/// An operand that has no register yet gets r0.
Instruction toInstruction(const mali::MachineInstr &I);

/// Checks that `toInstruction` gives something that can be encoded.
Error verifyEncodable(const mali::MachineInstr &I, mali::Form Stage);

} // namespace nir::valhall

#endif // NIR_LIB_TARGET_MALI_VALHALL_EMISSION_LATEPASSES_H
