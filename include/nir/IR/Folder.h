// Constant folding and rewrite rules, applied to an instruction that is about
// to be built or is being swept.

#ifndef NIR_IR_FOLDER_H
#define NIR_IR_FOLDER_H

#include "nir/IR/Builder.h"

namespace nir {

/// The constant that an ALU instruction with constant operands gives, or null.
Value foldConstants(FunctionEditor &Editor, const InstDesc &Desc,
                    ArrayRef<Value> Operands);

/// A simpler value for an ALU instruction, built at the cursor if need be, or
/// null.
Value fold(Builder &B, const InstDesc &Desc, ArrayRef<Value> Operands);

} // namespace nir

#endif // NIR_IR_FOLDER_H
