#include "OperandParser.h"

#include "llvm/ADT/StringExtras.h"

using namespace nir;
using namespace nir::text;

/// Null until it is defined.
Value &OperandParser::valueNamed(StringRef Name) {
  constexpr size_t MostDigits = 9;
  if (Name.size() > MostDigits || (Name.size() > 1 && Name[0] == '0'))
    return ByName[Name];
  uint32_t Number = 0;
  for (char Digit : Name) {
    if (!llvm::isDigit(Digit))
      return ByName[Name];
    Number = Number * 10 + (Digit - '0');
  }
  return ByNumber[Number];
}

WrittenOperand OperandParser::parse() {
  WrittenOperand Operand;
  Operand.IsLiteral = !Lex.accept("%");
  Operand.Text = Lex.peek();
  Lex.takeWord("a value");
  if (!Operand.IsLiteral && Lex.accept("."))
    Operand.Swizzle = Lex.takeWord("components");
  if (Operand.IsLiteral && Lex.accept(":"))
    Operand.BitSize = Known.parseBitSize(Lex.take());
  return Operand;
}

WrittenOperands OperandParser::parseList() {
  WrittenOperands Operands;
  do
    Operands.push_back(parse());
  while (Lex.accept(","));
  return Operands;
}

/// A vector's name stands for all its components.
void OperandParser::resolveName(const WrittenOperand &Operand,
                                SmallVectorImpl<Value> &Into) {
  Value Named = valueNamed(Operand.Text.Text);
  if (!Named)
    return Lex.fail(Operand.Text.position(),
                    "'%" + Operand.Text.Text + "' is not defined before here");
  if (Operand.Swizzle.empty())
    for (unsigned Component = 0; Component != Named->numComponents();
         ++Component)
      Into.push_back(Named->result(Component));
  for (const char &Letter : Operand.Swizzle) {
    size_t Component = StringRef("xyzw").find(Letter);
    if (Component >= Named->numComponents())
      return Lex.fail(&Letter, "'%" + Operand.Text.Text +
                                   "' has no component " + Twine(Letter));
    Into.push_back(Named->result(Component));
  }
}

Value OperandParser::resolveLiteral(const WrittenOperand &Operand,
                                    LiteralContext Where) {
  StringRef Text = Operand.Text.Text;
  if (Text == "true" || Text == "false")
    Where.BitSize = 1;
  if (Operand.BitSize)
    Where.BitSize = Operand.BitSize;
  return Text == "undef"
             ? Editor.undef(Where.BitSize)
             : Editor.constant(Where.BitSize, Lex.valueOf(Operand.Text, Where));
}

Value OperandParser::resolveScalar(const WrittenOperand &Operand,
                                   LiteralContext Where) {
  if (Operand.IsLiteral)
    return resolveLiteral(Operand, Where);
  ValueVector Components;
  resolveName(Operand, Components);
  if (Components.size() == 1)
    return Components.front();
  Lex.fail(Operand.Text.position(), "expected one component");
  return Editor.undef(Where.BitSize);
}

SmallVector<Value, 8>
OperandParser::resolve(const InstDesc &Desc,
                       ArrayRef<WrittenOperand> Operands) {
  SmallVector<Value, 8> Resolved;
  SmallVector<std::pair<size_t, const WrittenOperand *>, 4> Literals;
  for (const WrittenOperand &Operand : Operands) {
    if (Operand.IsLiteral) {
      Literals.emplace_back(Resolved.size(), &Operand);
      Resolved.emplace_back();
    } else {
      resolveName(Operand, Resolved);
    }
  }
  for (auto [Index, Literal] : Literals)
    Resolved[Index] = resolveLiteral(
        *Literal, LiteralContext::of(Editor.function(), Desc, Resolved, Index));
  return Resolved;
}
