// Parses the values of specialization constants.

#include "nir/Driver/Input.h"

#include <bit>
#include <charconv>

using namespace nir;

static std::optional<uint64_t> parseSpecBits(StringRef Text) {
  if (Text == "true" || Text == "false")
    return Text == "true";
  StringRef Digits = Text;
  bool Negative = Digits.consume_front("-");
  unsigned Radix = Digits.consume_front("0x") ? 16 : 10;
  if (uint64_t Bits = 0; !Digits.getAsInteger(Radix, Bits))
    return Negative ? -Bits : Bits;

  float Number = 0;
  auto Parsed = std::from_chars(Text.begin(), Text.end(), Number);
  if (Parsed.ec != std::errc() || Parsed.ptr != Text.end() ||
      Text.find_first_of(".eE") == StringRef::npos)
    return std::nullopt;
  return std::bit_cast<uint32_t>(Number);
}

Expected<SpecValue> nir::parseSpecValue(StringRef Text) {
  auto [Id, Given] = Text.split('=');
  SpecValue Result{};
  if (!Text.contains('=') || Id.trim().getAsInteger(10, Result.Id))
    return makeError("expected ID=VALUE, such as 0=16");
  std::optional<uint64_t> Bits = parseSpecBits(Given.trim());
  if (!Bits)
    return makeError("'" + Given.trim() +
                     "' is not a whole number, a float, true or false");
  Result.Value = *Bits;
  return Result;
}

Expected<std::vector<SpecValue>> nir::parseSpecFile(StringRef Text,
                                                    StringRef FileName) {
  Text = withoutByteOrderMark(Text);
  std::vector<SpecValue> Values;
  for (StringRef Rest = Text; !Rest.empty();) {
    StringRef Line = Rest.take_front(Rest.find_first_of("\r\n"));
    Rest = Rest.substr(Line.size() + 1);
    Line = Line.split('#').first.trim();
    if (Line.empty())
      continue;
    Expected<SpecValue> Parsed = parseSpecValue(Line);
    if (!Parsed)
      return makeErrorAt(FileName, Text, Line.data(),
                         llvm::toString(Parsed.takeError()));
    Values.push_back(*Parsed);
  }
  return Values;
}
