// What final Valhall code costs. A word that does not decode counts as a NOP;
// `checkCode` finds those.

#ifndef NIR_TARGET_MALI_VALHALL_MEASUREMENT_H
#define NIR_TARGET_MALI_VALHALL_MEASUREMENT_H

#include "nir/Target/Mali/Object/CodeFacts.h"
#include "nir/Target/Mali/Valhall/Instruction.h"

namespace nir::valhall {

UnitWork workOf(const Instruction &I);

/// See `CodeFacts::Copies`.
unsigned countCopies(ArrayRef<Instruction> Code);

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_MEASUREMENT_H
