// Turns copies that happen all at once into a sequence.

#ifndef NIR_TARGET_MALI_REGALLOC_PARALLELCOPY_H
#define NIR_TARGET_MALI_REGALLOC_PARALLELCOPY_H

#include "nir/Target/Mali/MIR/MachineOperand.h"

namespace nir::mali {

/// Sets a register to a constant or to the register of `Source`.
struct RegisterMove {
  uint8_t Dest;
  Operand Source;
  /// Exchanges the two registers instead.
  bool IsSwap = false;
};

/// The shortest sequence with the effect of doing all of `Copies` at once.
/// Their destinations differ. Registers in `Spare` that are no destination may
/// be overwritten; a cycle is done by swaps only when there is none.
SmallVector<RegisterMove, 8> sequenceCopies(ArrayRef<RegisterMove> Copies,
                                            RegisterMask Spare);

} // namespace nir::mali

#endif // NIR_TARGET_MALI_REGALLOC_PARALLELCOPY_H
