#ifndef NIR_LIB_TARGET_MALI_REGALLOC_ALLOCATIONCHECKER_H
#define NIR_LIB_TARGET_MALI_REGALLOC_ALLOCATIONCHECKER_H

#include "nir/Target/Mali/MIR/MachineIR.h"

namespace nir::mali {

/// Proves that every operand of a well-formed function in `Form::Allocated`
/// finds the word that it names, on every path.
Error checkAllocation(const MachineFunction &F);

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_REGALLOC_ALLOCATIONCHECKER_H
