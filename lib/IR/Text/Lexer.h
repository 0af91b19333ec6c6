// Splits NIR text into tokens, and keeps the first error.

#ifndef NIR_LIB_IR_TEXT_LEXER_H
#define NIR_LIB_IR_TEXT_LEXER_H

#include "Spelling.h"

namespace nir::text {

struct Token {
  enum Category : uint8_t { End, Word, Number, String, Punctuation };

  Category Kind = End;
  /// As written, quotes included.
  StringRef Text;

  const char *position() const { return Text.data(); }
};

/// A name with its optional `#n` suffix.
struct SymbolName {
  std::string Name;
  /// What tells it from others of that name.
  std::string Key;
  const char *Position;
};

/// After an error it only yields `End`, so parsers need few checks.
class Lexer {
public:
  Lexer(StringRef Text, StringRef FileName);

  const Token &peek() const { return Current; }
  const char *position() const { return Current.position(); }
  bool atEnd() const { return Current.Kind == Token::End; }
  bool at(StringRef Text) const { return Current.Text == Text; }
  Token take() {
    Token Taken = Current;
    advance();
    return Taken;
  }
  /// Takes the token if it has that text.
  bool accept(StringRef Text) { return at(Text) && (take(), true); }
  void expect(StringRef Text) {
    if (!accept(Text))
      expected("'" + Text + "'");
  }
  /// Moves past the `}` that matches a `{` which has been taken.
  void skipToClosingBrace();
  /// Goes on from a position that `position` gave.
  void rewind(const char *Position);

  StringRef takeWord(StringRef What);
  int64_t takeInteger(int64_t Least = 0, int64_t Most = UINT32_MAX);
  /// An identifier, or a string with its escapes undone.
  std::string takeName();
  SymbolName takeSymbol();
  /// The bits of a literal without a size suffix.
  uint64_t valueOf(Token Literal, LiteralContext Where);

  /// Parses `(a, b=1)` into `Into`, if it is there. `Other` is tried first on
  /// each name, and returns whether it took the entry.
  template <typename Owner>
  void takeFields(Owner &Into, function_ref<bool(StringRef)> Other = nullptr) {
    takeList([&] {
      Token Name = take();
      if (Other && Other(Name.Text))
        return;
      for (const Field<Owner> &F : fieldsOf(Into)) {
        if (Name.Text != F.Format.Name || !applies(F, Into))
          continue;
        int64_t Given = takeFieldValue(F.Format);
        F.Set(Into, Given);
        if (F.Get(Into) != Given)
          fail(Name.position(), "'" + Name.Text + "' is out of range");
        return;
      }
      fail(Name.position(), "'" + Name.Text + "' does not apply here");
    });
  }
  /// Parses `(item, ...)`, if it is there.
  void takeList(function_ref<void()> TakeItem);

  [[gnu::cold]] void fail(const char *Position, const Twine &Message);
  /// "expected What" at the next token.
  [[gnu::cold]] void expected(const Twine &What);
  bool failed() const { return Problem; }
  Error takeError() const;

private:
  void advance();
  const char *endOfNumber(const char *Start) const;
  int64_t takeFieldValue(const FieldFormat &Format);

  StringRef Text;
  StringRef FileName;
  Token Current;
  const char *Problem = nullptr;
  std::string Message;
};

} // namespace nir::text

#endif // NIR_LIB_IR_TEXT_LEXER_H
