// Finds the stores to a shared array that nobody reads before a later barrier.

#ifndef NIR_LIB_TRANSFORMS_MEMORY_STORERUNS_H
#define NIR_LIB_TRANSFORMS_MEMORY_STORERUNS_H

#include "nir/IR/Function.h"

namespace nir {

/// Every path from one of the stores reaches the barrier before any load from
/// the array. And just before the barrier, an invocation may write its own
/// element whether or not it has changed it.
struct StoreRun {
  SmallVector<const Inst *, 4> Stores;
  const Inst *Barrier = nullptr;
};

/// The runs that would execute more than one store, in program order. Each
/// invocation must store only to its own element.
SmallVector<StoreRun, 2> findStoreRuns(const Function &F,
                                       const Variable &Array);

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_MEMORY_STORERUNS_H
