// Constant folding and rewrite rules, applied to an instruction that is about
// to be built or is being swept.

#ifndef NIR_IR_FOLD_FOLDER_H
#define NIR_IR_FOLD_FOLDER_H

#include "nir/IR/Builder.h"

namespace nir {

struct Rule;

/// The constant that an ALU instruction with constant operands gives, or null.
/// Undefined operands count as zeros.
Value foldConstants(FunctionEditor &Editor, const InstDesc &Desc,
                    ArrayRef<Value> Operands);

/// A simpler value for an ALU instruction, built at the cursor if need be, or
/// null.
Value fold(Builder &B, const InstDesc &Desc, ArrayRef<Value> Operands);

/// The same for one that exists, which the builder may be left standing in for.
/// Its operands' uses are then known, so the rules that pay only when an
/// operand dies apply too.
Value fold(Builder &B, const Inst &I);

/// Reads a component of an input through the whole vector, so that it is one
/// value however the source named it. Null for any other `load_deref`.
Value loadThroughVector(Builder &B, InstDesc Load, Value Deref);

/// What one rule makes of an ALU instruction, or null.
Value applyRule(Builder &B, const Rule &R, const Inst &I);

} // namespace nir

#endif // NIR_IR_FOLD_FOLDER_H
