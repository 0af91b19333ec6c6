#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"

#include <bit>
#include <charconv>
#include <cmath>

using namespace nir;
using namespace nir::text;

static bool isLineEnd(char C) { return C == '\n' || C == '\r'; }

Lexer::Lexer(StringRef Text, StringRef FileName)
    : Text(Text), FileName(FileName) {
  rewind(Text.begin());
}

void Lexer::rewind(const char *Position) {
  if (failed())
    return;
  Current.Text = StringRef(Position, 0);
  advance();
}

/// Letters belong to it too: `32x4`, `0xff`, `2d`, `1e-05`.
const char *Lexer::endOfNumber(const char *Start) const {
  const char *At = Start + 1;
  auto IsPoint = [&] { return *At == '.' && !llvm::isAlpha(At[1]); };
  auto IsExponentSign = [&] {
    return (*At == '-' || *At == '+') && At[-1] == 'e' && llvm::isDigit(At[1]);
  };
  while (At != Text.end() &&
         (isIdentifierCharacter(*At) ||
          (At + 1 != Text.end() && (IsPoint() || IsExponentSign()))))
    ++At;
  return At;
}

void Lexer::advance() {
  const char *At = Current.Text.end(), *End = Text.end();
  auto Next = [&] { return At + 1 != End ? At[1] : '\0'; };
  for (;; At = std::find_if(At, End, isLineEnd)) {
    while (At != End && (*At == ' ' || (*At < ' ' && llvm::isSpace(*At))))
      ++At;
    if (At == End || *At != '/' || Next() != '/')
      break;
  }

  auto Found = [&](Token::Category Kind, const char *Stop) {
    Current = {Kind, StringRef(At, Stop - At)};
  };
  if (At == End)
    return Found(Token::End, At);
  if (llvm::isDigit(*At) || (*At == '-' && llvm::isDigit(Next())))
    return Found(Token::Number, endOfNumber(At));
  if (isIdentifierCharacter(*At)) {
    const char *Stop = At + 1;
    while (Stop != End && isIdentifierCharacter(*Stop))
      ++Stop;
    return Found(Token::Word, Stop);
  }
  if (*At != '"')
    return Found(Token::Punctuation, At + 1 + (*At == '-' && Next() == '>'));

  const char *Close = std::find_if(
      At + 1, End, [](char C) { return C == '"' || isLineEnd(C); });
  if (Close == End || *Close != '"')
    return fail(At, "the string does not end on this line");
  Found(Token::String, Close + 1);
}

void Lexer::skipToClosingBrace() {
  // Only strings and comments can hide a brace, so the rest needs no lexing.
  auto Matters = [](char C) {
    return C == '{' || C == '}' || C == '"' || C == '/';
  };
  for (size_t Depth = 1; Depth && !atEnd(); advance()) {
    rewind(std::find_if(position(), Text.end(), Matters));
    Depth += at("{");
    Depth -= at("}");
  }
}

StringRef Lexer::takeWord(StringRef What) {
  if (Current.Kind != Token::Word && Current.Kind != Token::Number)
    expected(What);
  return take().Text;
}

int64_t Lexer::takeInteger(int64_t Least, int64_t Most) {
  int64_t Number = 0;
  if (Current.Kind != Token::Number || Current.Text.getAsInteger(10, Number))
    expected("a whole number");
  else if (Number < Least || Number > Most)
    expected("a number from " + Twine(Least) + " to " + Twine(Most));
  take();
  return failed() ? Least : Number;
}

std::string Lexer::takeName() {
  if (Current.Kind != Token::Word && Current.Kind != Token::String)
    expected("a name");
  Token Taken = take();
  if (Taken.Kind != Token::String)
    return Taken.Text.str();

  std::string Name;
  StringRef Rest = Taken.Text.drop_front().drop_back();
  while (!Rest.empty()) {
    uint8_t Byte = Rest.front();
    size_t Length = 1;
    if (Rest.take_front(2) == "\\\\") {
      Length = 2;
    } else if (Byte == '\\') {
      Length = 3;
      if (Rest.size() < 3 || Rest.substr(1, 2).getAsInteger(16, Byte))
        fail(Rest.data(), "expected '\\' or two hex digits after '\\'");
    }
    Name += char(Byte);
    Rest = Rest.substr(Length);
  }
  return Name;
}

SymbolName Lexer::takeSymbol() {
  SymbolName Symbol{"", "", position()};
  if (!at("#"))
    Symbol.Name = takeName();
  Symbol.Key = Symbol.Name;
  // A suffix touches its name, and no name is written with a zero byte in it.
  if (at("#") &&
      (Symbol.Position == position() || !llvm::isSpace(position()[-1]))) {
    take();
    Symbol.Key += '\0' + std::to_string(takeInteger());
  }
  return Symbol;
}

uint64_t Lexer::valueOf(Token Literal, LiteralContext Where) {
  StringRef Digits = Literal.Text;
  if (Digits == "true" || Digits == "false")
    return Digits == "true";
  unsigned Size = Where.BitSize;
  bool Negative = Digits.consume_front("-");
  bool Hex = Digits.consume_front("0x");
  uint64_t Bits = 0;
  if ((Hex || Where.ReadAs != LiteralContext::Float) &&
      !Digits.getAsInteger(Hex ? 16 : 10, Bits)) {
    if (Bits > (Negative ? maskOfSize(Size) / 2 + 1 : maskOfSize(Size)))
      fail(Literal.position(), "it does not fit in " + Twine(Size) + " bits");
    return (Negative ? -Bits : Bits) & maskOfSize(Size);
  }

  float Number = 0;
  auto Parsed =
      std::from_chars(Literal.Text.begin(), Literal.Text.end(), Number);
  if (Parsed.ptr != Literal.Text.end() || Parsed.ec != std::errc())
    fail(Literal.position(), "expected a value");
  else if (Size != 16 && Size != 32)
    fail(Literal.position(), "a float has 16 or 32 bits, not " + Twine(Size));
  return failed() ? 0 : encodeFloat(Number, Size);
}

int64_t Lexer::takeFieldValue(const FieldFormat &Format) {
  if (Format.Kind == FieldKind::Switch)
    return 1;
  expect("=");
  const char *Start = position();
  if (Format.Kind == FieldKind::Number)
    return takeInteger(INT32_MIN);
  if (Format.Kind == FieldKind::PowerOfTwo) {
    auto Number = uint32_t(takeInteger(1, 256));
    if (!std::has_single_bit(Number))
      fail(Start, "expected a power of two");
    return std::countr_zero(Number);
  }

  int64_t Result = 0;
  do {
    Token Word = take();
    if (std::optional<int64_t> Known = Format.valueOf(Word.Text))
      Result |= *Known;
    else
      fail(Word.position(), "unknown " + Twine(Format.Name) + " '" + Word.Text +
                                (*Format.Words ? "'; known are: " : "'") +
                                Format.Words);
  } while (Format.Kind == FieldKind::Set && accept("|"));
  return Result;
}

void Lexer::takeList(function_ref<void()> TakeItem) {
  if (!accept("(") || accept(")"))
    return;
  do
    TakeItem();
  while (accept(","));
  expect(")");
}

[[gnu::noinline]] void Lexer::fail(const char *Position, const Twine &Cause) {
  if (failed())
    return;
  Problem = Position;
  Message = Cause.str();
  Current = {Token::End, StringRef(Text.end(), 0)};
}

[[gnu::noinline]] void Lexer::expected(const Twine &What) {
  fail(position(), "expected " + What + (atEnd() ? " before the end" : ""));
}

Error Lexer::takeError() const {
  return failed() ? makeErrorAt(FileName, Text, Problem, Message)
                  : Error::success();
}
