// What the IR carries from import to export without understanding it: an
// operation, a type, a decoration or an execution mode.

#ifndef NIR_IR_FOREIGN_H
#define NIR_IR_FOREIGN_H

#include "nir/IR/Support/Support.h"

namespace nir {

struct Type;

/// Only operations have any but literals. An instruction's operands are those
/// that these ask for, in order.
struct ForeignOperand {
  enum Passing : uint8_t {
    Literal,  ///< `Word`, which takes no operand.
    Scalars,  ///< The components of the scalar or vector `Ty`.
    Pointer,  ///< A deref, through which it may read and write.
    Contents, ///< A deref of any other value, such as a matrix or a descriptor.
    Result,   ///< A deref that gets a result which is no scalar or vector.
  };

  Passing Is = Literal;
  uint32_t Word = 0;
  const Type *Ty = nullptr;
};

/// Made by a Context.
struct Foreign {
  /// SPIR-V's name and number for it. The name serves only people.
  StringRef Name;
  uint32_t Number = 0;
  ArrayRef<ForeignOperand> Operands = {};
  /// Of an operation that gives a scalar or vector.
  const Type *ResultType = nullptr;
  /// Decorations and modes form lists.
  const Foreign *Next = nullptr;
};

} // namespace nir

#endif // NIR_IR_FOREIGN_H
