// Recognises a loop that only fills an array with zeros, which in SPIR-V is one
// store of OpConstantNull.

#ifndef NIR_LIB_SPIRV_EXPORT_ZEROFILLS_H
#define NIR_LIB_SPIRV_EXPORT_ZEROFILLS_H

#include "nir/IR/Function.h"

namespace nir::spirv {

/// The deref of the local or private array, or null. The construct does nothing
/// else, and no value of it is used outside.
Value arrayZeroedBy(const Construct &Loop);

} // namespace nir::spirv

#endif // NIR_LIB_SPIRV_EXPORT_ZEROFILLS_H
