// The part of `reduce-pressure` that repeats instructions.

#ifndef NIR_LIB_TARGET_MALI_SPILL_RECOMPUTATION_H
#define NIR_LIB_TARGET_MALI_SPILL_RECOMPUTATION_H

#include "nir/Target/Mali/MIR/MachineEditor.h"

namespace nir::mali {

/// Computes a value again where it would otherwise wait, unread, through a
/// block whose `Pressure` is above `Goal`, if that takes one instruction whose
/// sources are live anyway. It does nothing unless that brings all blocks to
/// `Acceptable`. The function is in SSA form.
void recomputeAcrossPeaks(MachineEditor &Editor, ArrayRef<unsigned> Pressure,
                          unsigned Goal, unsigned Acceptable);

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_SPILL_RECOMPUTATION_H
