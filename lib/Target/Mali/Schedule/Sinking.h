// The part of `reduce-pressure` that looks beyond one block.

#ifndef NIR_LIB_TARGET_MALI_SCHEDULE_SINKING_H
#define NIR_LIB_TARGET_MALI_SCHEDULE_SINKING_H

#include "nir/Target/Mali/MIR/MachineEditor.h"

namespace nir::mali {

/// Delays instructions until just before their first use, wherever that keeps
/// no more values alive than it spares. The function is in SSA form.
void sinkInstructions(MachineEditor &Editor);

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_SCHEDULE_SINKING_H
