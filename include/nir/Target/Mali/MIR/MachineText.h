// Reads the text that `MachineFunction::print` writes.

#ifndef NIR_TARGET_MALI_MIR_MACHINETEXT_H
#define NIR_TARGET_MALI_MIR_MACHINETEXT_H

#include "nir/Target/Mali/MIR/MachineIR.h"

#include <memory>
#include <vector>

namespace nir::mali {

/// The operand flags that are written like swizzles.
inline constexpr std::pair<Operand::Flag, const char *> OperandFlagNames[] = {
    {Operand::Abs, "abs"},
    {Operand::Neg, "neg"},
    {Operand::Not, "not"},
    {Operand::Tied, "tied"},
    {Operand::Even, "even"}};

/// Parses and verifies every function in `Text`.
Expected<std::vector<std::unique_ptr<MachineFunction>>>
parseMachineFunctions(const MachineTarget &Target, StringRef FileName,
                      StringRef Text);

} // namespace nir::mali

#endif // NIR_TARGET_MALI_MIR_MACHINETEXT_H
