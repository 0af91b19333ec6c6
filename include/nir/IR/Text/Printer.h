// Names for the values and blocks of a function, as its text shows them.

#ifndef NIR_IR_TEXT_PRINTER_H
#define NIR_IR_TEXT_PRINTER_H

#include "nir/IR/Function.h"

namespace nir {

/// For analyses and messages that refer to the text. It must not outlive an
/// edit.
class FunctionPrinter {
public:
  explicit FunctionPrinter(const Function &F);
  ~FunctionPrinter();

  /// `%7`, `%uv.y`, or a constant.
  std::string name(Value V) const;
  /// `b3`.
  std::string name(const Block &B) const;
  /// One line, without indentation or newline.
  std::string text(const Inst &I) const;

private:
  struct Names;
  std::unique_ptr<Names> Impl;
};

/// As the text writes it, such as `vec4[3]`.
std::string nameOf(const Type &Ty);
const char *nameOf(BuiltIn Which);
const char *nameOf(Mode M);

} // namespace nir

#endif // NIR_IR_TEXT_PRINTER_H
