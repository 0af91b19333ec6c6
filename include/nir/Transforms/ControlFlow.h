// Passes over calls, jumps and ifs.

#ifndef NIR_TRANSFORMS_CONTROLFLOW_H
#define NIR_TRANSFORMS_CONTROLFLOW_H

#include "nir/IR/Editor.h"

namespace nir {

/// `inline`: inlines every call, and erases the functions that were called.
extern const ShaderPass Inlining;

/// `simplify-cf`: turns jumps into nested ifs, merges ifs, and removes the
/// constructs that this leaves idle.
extern const FunctionPass ControlFlowSimplification;

/// `if-convert`: runs both branches of an if that costs at most `limit`, and
/// selects their results.
extern const FunctionPass IfConversion;

} // namespace nir

#endif // NIR_TRANSFORMS_CONTROLFLOW_H
