// Reads operands, and finds the values that they stand for.

#ifndef NIR_LIB_IR_TEXT_OPERANDPARSER_H
#define NIR_LIB_IR_TEXT_OPERANDPARSER_H

#include "Declarations.h"

namespace nir::text {

/// An operand as written. What it means may depend on the others, or, in a phi,
/// on text that comes later.
struct WrittenOperand {
  /// The name after `%`, or the literal.
  Token Text;
  bool IsLiteral = false;
  StringRef Swizzle;
  /// From a literal's suffix, or 0.
  unsigned BitSize = 0;
};

using WrittenOperands = SmallVector<WrittenOperand, 8>;

class OperandParser {
public:
  OperandParser(Lexer &Lex, Declarations &Known, FunctionEditor Editor)
      : Lex(Lex), Known(Known), Editor(Editor) {}

  /// Returns false if the name is taken.
  bool define(StringRef Name, Value Result) {
    return !std::exchange(valueNamed(Name), Result);
  }

  WrittenOperand parse();
  /// One or more, with commas between them.
  WrittenOperands parseList();

  Value resolveLiteral(const WrittenOperand &Operand, LiteralContext Where);
  Value resolveScalar(const WrittenOperand &Operand, LiteralContext Where);
  Value parseScalar(LiteralContext Where) {
    return resolveScalar(parse(), Where);
  }
  /// All those of an instruction.
  SmallVector<Value, 8> resolve(const InstDesc &Desc,
                                ArrayRef<WrittenOperand> Operands);

private:
  Value &valueNamed(StringRef Name);
  void resolveName(const WrittenOperand &Operand, SmallVectorImpl<Value> &Into);

  Lexer &Lex;
  Declarations &Known;
  FunctionEditor Editor;
  /// Most names are numbers, which are quicker to look up as such.
  llvm::DenseMap<uint32_t, Value> ByNumber;
  llvm::StringMap<Value> ByName;
};

} // namespace nir::text

#endif // NIR_LIB_IR_TEXT_OPERANDPARSER_H
