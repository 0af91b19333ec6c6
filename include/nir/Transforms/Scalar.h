// Passes that simplify, erase and reorder instructions.

#ifndef NIR_TRANSFORMS_SCALAR_H
#define NIR_TRANSFORMS_SCALAR_H

#include "nir/IR/Editor.h"

namespace nir {

/// `simplify`: the next four in one sweep, in which branches on known
/// conditions are folded and unused instructions erased too.
extern const FunctionPass Simplification;
/// All of that sweep that keeps the formulas and branches as they are written.
void numberValues(FunctionEditor &Editor);
/// `constant-fold`
extern const FunctionPass ConstantFolding;
/// `algebraic`
extern const FunctionPass AlgebraicSimplification;
/// `copy-prop`
extern const FunctionPass CopyPropagation;
/// `gvn`
extern const FunctionPass ValueNumbering;

/// `fold-ranges`: simplifies integer arithmetic by ranges and known bits.
extern const FunctionPass RangeFolding;

/// `fold-conditions`: decides integer comparisons by the ifs that lead to them.
extern const FunctionPass ConditionFolding;

/// `dce`: erases the instructions, constructs and locals that no side effect
/// depends on.
extern const FunctionPass DeadCodeElimination;

/// `dead-variables`: erases private, constant and shared variables that nothing
/// names. The shader's interface stays as it is.
extern const ShaderPass DeadVariableElimination;

/// `sink`: moves pure instructions down to the blocks that need them.
extern const FunctionPass Sinking;

/// `flatten-pressure`: moves instructions past one another, and past whole
/// constructs, until no more than `registers` are live or no move helps.
extern const FunctionPass PressureFlattening;

} // namespace nir

#endif // NIR_TRANSFORMS_SCALAR_H
