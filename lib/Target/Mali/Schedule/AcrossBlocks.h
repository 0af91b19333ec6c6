// The parts of `reduce-pressure` that look beyond one block.

#ifndef NIR_LIB_TARGET_MALI_SCHEDULE_ACROSSBLOCKS_H
#define NIR_LIB_TARGET_MALI_SCHEDULE_ACROSSBLOCKS_H

#include "nir/Target/Mali/MIR/MachineEditor.h"

namespace nir::mali {

/// Computes a value again where it would otherwise wait, unread, through a
/// block whose `Pressure` is above `Goal`, if that takes one instruction whose
/// sources are live anyway. It does nothing unless that brings all blocks to
/// `Acceptable`. The function is in SSA form.
void recomputeAcrossPeaks(MachineEditor &Editor, ArrayRef<unsigned> Pressure,
                          unsigned Goal, unsigned Acceptable);

/// Delays instructions until just before their first use, wherever that keeps
/// no more values alive than it spares. The function is in SSA form.
void sinkInstructions(MachineEditor &Editor);

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_SCHEDULE_ACROSSBLOCKS_H
