// Passes over arithmetic and control flow.

#ifndef NIR_TRANSFORMS_SCALAR_H
#define NIR_TRANSFORMS_SCALAR_H

#include "nir/IR/Editor.h"

namespace nir {

/// `inline`: inlines every call, and erases the functions that were called.
extern const ShaderPass Inlining;

/// `propagate-invariance`: marks all float arithmetic that an Invariant output
/// or the position depends on as exact. The position depends only on its own
/// formula, whatever else is live or linked, so this must come before any pass
/// that changes rounding or control flow.
extern const ShaderPass InvariancePropagation;
/// Whether any output, or any member of one, is Invariant.
bool hasInvariantOutput(const Shader &S);
/// Asks the same of a driver or back end, by decorating the position.
void declarePositionInvariant(ShaderEditor Editor);

/// `dce`: erases the instructions, constructs and locals that no side effect
/// depends on.
extern const FunctionPass DeadCodeElimination;

/// `dead-variables`: erases private, constant and shared variables that nothing
/// names. The shader's interface stays as it is.
extern const ShaderPass DeadVariableElimination;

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

/// `simplify-cf`: turns jumps into nested ifs, merges ifs, and removes the
/// constructs that this leaves idle.
extern const FunctionPass ControlFlowSimplification;

/// `if-convert`: runs both branches of an if that costs at most `limit`, and
/// selects their results.
extern const FunctionPass IfConversion;

/// `unroll`: replaces a loop that repeats at most `max-trips` times by copies
/// of its body, if they cost at most `budget` together.
extern const FunctionPass LoopUnrolling;

/// A setting for `PassRunner::provide`.
struct UnrollOptions {
  /// Whether `unroll=always` stretches the limits. If not, the hint stays on a
  /// loop beyond them, for whoever compiles the result.
  bool FollowsHints = true;
};

/// `rotate-loops`: moves the exit test of an innermost loop to its bottom.
extern const FunctionPass LoopRotation;

/// `licm`: hoists invariant instructions out of loops, while no more than
/// `registers` are live, or half that if the function needs no more so far.
extern const FunctionPass InvariantHoisting;

/// `reduce-strength`: gives linear functions of a loop's counter their own.
extern const FunctionPass StrengthReduction;

/// `sink`: moves pure instructions down to the blocks that need them.
extern const FunctionPass Sinking;

/// `flatten-pressure`: moves instructions past one another, and past whole
/// constructs, until no more than `registers` are live or no move helps.
extern const FunctionPass PressureFlattening;

} // namespace nir

#endif // NIR_TRANSFORMS_SCALAR_H
