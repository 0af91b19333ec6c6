// Checks final code against the hardware's rules, without running it.

#ifndef NIR_TARGET_MALI_VALHALL_CODECHECK_H
#define NIR_TARGET_MALI_VALHALL_CODECHECK_H

#include "nir/IR/Support.h"
#include "nir/Target/Mali/Valhall/Instruction.h"
#include "nir/Target/Mali/Valhall/Object.h"

namespace nir::valhall {

/// Checks every path through a program: uniform operands, staging registers,
/// the register allocation, waits, last uses and reconvergence. It shares no
/// logic with the passes that establish these. The error names the instruction.
Error checkCode(const Program &P);

/// Checks each program, and that it reads only uniforms that its table fills.
Error checkCode(const Object &Obj);

/// The rules that concern one instruction of `P` alone; null if it keeps them.
const char *findLocalViolation(const Instruction &I, const Program &P);

/// The first uniform word that `I` reads and `Table` does not fill.
std::optional<unsigned> findUnfilledUniform(const Instruction &I,
                                            ArrayRef<UniformWord> Table);

/// The slots that must have been waited for before `I`, at any earlier time: 6
/// orders depth and stencil between fragments, and 7 their colours.
unsigned orderingSlots(const Instruction &I);

/// Whether `I` is a varying load that overwrites the hidden register which
/// holds the interpolation position.
bool overwritesPosition(const Instruction &I);
/// Whether `I` is a varying load that interpolates.
bool interpolates(const Instruction &I);

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_CODECHECK_H
