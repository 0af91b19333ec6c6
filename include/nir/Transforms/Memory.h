// Passes over variables and memory accesses.

#ifndef NIR_TRANSFORMS_MEMORY_H
#define NIR_TRANSFORMS_MEMORY_H

#include "nir/IR/Editor.h"

namespace nir {

/// `split-aggregates`: turns copies into loads and stores, and gives each
/// member of a local or private structure a variable of its own. With
/// `shared=1`, also of a shared one whose size misaligns the arrays in it.
extern const ShaderPass AggregateSplitting;

/// `vars-to-ssa`: turns locals, and privates that only the entry point uses,
/// into SSA values, or into constant tables. With `selects=0`, those that have
/// dynamic indices are left for a later run.
extern const ShaderPass VariablePromotion;

/// `initialize-shared`: fills workgroup memory that must start as zeros.
extern const ShaderPass SharedInitialization;

/// `forward-tables`: reads a constant table in place of a shared array that is
/// only ever a copy of it.
extern const FunctionPass TableForwarding;

/// `cache-shared`: if each invocation writes only its own elements of a shared
/// array, it reads those from a local. With `lanes=N`, each N invocations in a
/// row are a subgroup, and read one another's. Run `vars-to-ssa` afterwards.
extern const FunctionPass SharedCaching;

/// `unpad-shared`: drops unused elements from the end of each row of a shared
/// array, if rows then start at multiples of 16 bytes.
extern const ShaderPass SharedUnpadding;

/// `lower-explicit-io`: turns derefs of memory into byte offsets. Calls must
/// have been inlined and copies split.
///
/// A 32-bit offset and `base` add modulo 2^32, so the offset alone may be
/// negative. Shared and scratch sizes are multiples of 16.
extern const ShaderPass ExplicitIOLowering;

/// `infer-access`: if no stage writes any buffer or image, marks loads by
/// offset from buffers as reorderable.
extern const FunctionPass AccessInference;

/// `forward-memory`: removes loads of known values and overwritten stores,
/// among accesses by offset, and barriers that repeat the one before.
extern const FunctionPass MemoryForwarding;

/// `vectorize-memory`: merges accesses by offset into the widest aligned ones,
/// of up to 16 bytes.
extern const FunctionPass MemoryVectorization;

} // namespace nir

#endif // NIR_TRANSFORMS_MEMORY_H
