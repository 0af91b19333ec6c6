// Reads the values of specialization constants, each by its constant's type.

#include "nir/Inputs/SpecSettings.h"
#include "nir/IR/Fold/Evaluate.h"

#include <bit>
#include <charconv>
#include <cmath>

using namespace nir;

/// Sets the members that describe the number.
static bool parseSpecNumber(StringRef Text, SpecSetting &Setting) {
  using Form = SpecSetting::Form;
  if (Text.equals_insensitive("true") || Text.equals_insensitive("false")) {
    Setting.Written = Form::Boolean;
    Setting.Magnitude = Text.equals_insensitive("true");
    return true;
  }
  Setting.IsNegative = Text.consume_front("-");
  if (!Setting.IsNegative)
    Text.consume_front("+");
  if (Text.consume_front_insensitive("0x")) {
    Setting.Written = Form::Hexadecimal;
    return !Text.getAsInteger(16, Setting.Magnitude);
  }
  if (!Text.getAsInteger(10, Setting.Magnitude))
    return true;
  Setting.Written = Form::Real;
  auto Parsed = std::from_chars(Text.begin(), Text.end(), Setting.Real);
  return Parsed.ec == std::errc() && Parsed.ptr == Text.end() &&
         !std::signbit(Setting.Real) &&
         Text.find_first_of(".eE") != StringRef::npos;
}

Expected<SpecSetting> nir::parseSpecSetting(StringRef Text,
                                            const Twine &Place) {
  auto [Id, Given] = Text.split('=');
  SpecSetting Result{.Place = Place.str()};
  if (!Text.contains('=') || Id.trim().getAsInteger(10, Result.Id))
    return makeError("expected ID=VALUE, such as 0=16");
  if (!parseSpecNumber(Given.trim(), Result))
    return makeError("'" + Given.trim() +
                     "' is not a whole number, a float, true or false");
  return Result;
}

Expected<std::vector<SpecSetting>> nir::parseSpecFile(StringRef Text,
                                                      StringRef FileName) {
  Text = withoutByteOrderMark(Text);
  std::vector<SpecSetting> Settings;
  unsigned Number = 0;
  for (StringRef Rest = Text; !Rest.empty();) {
    StringRef Line = Rest.take_front(Rest.find_first_of("\r\n"));
    Rest = Rest.substr(Line.size());
    if (!Rest.consume_front("\r\n"))
      Rest = Rest.substr(1);
    ++Number;
    Line = Line.split('#').first.trim();
    if (Line.empty())
      continue;
    if (Error Failure = parseSpecSetting(Line, FileName + ":" + Twine(Number))
                            .moveInto(Settings.emplace_back()))
      return makeErrorAt(FileName, Text, Line.data(),
                         llvm::toString(std::move(Failure)));
  }
  return Settings;
}

static Expected<uint64_t> floatBitsOf(const SpecSetting &Given, unsigned Size) {
  using Form = SpecSetting::Form;
  if (Given.Written == Form::Real) {
    const double Number = Given.IsNegative ? -Given.Real : Given.Real;
    if (Size == 64)
      return std::bit_cast<uint64_t>(Number);
    const uint64_t Bits = encodeFloat(Number, Size);
    if (std::isinf(decodeFloat(Bits, Size)))
      return makeError("the value is too large");
    return Bits;
  }
  // As bits, a small whole number is a denormal, which nobody means.
  const unsigned FractionBits = Size == 16 ? 10 : Size == 32 ? 23 : 52;
  const bool IsTiny = Given.Magnitude && !(Given.Magnitude >> FractionBits);
  if (IsTiny && Given.Written != Form::Hexadecimal)
    return makeError("write the number with a point, as in 2.0, or its bits in "
                     "hexadecimal");
  return Given.IsNegative ? -Given.Magnitude : Given.Magnitude;
}

Expected<uint64_t> SpecSetting::bitsFor(const SpecConstant &Constant) const {
  const unsigned Size = Constant.BitSize;
  auto Refuse = [&](const Twine &Cause) {
    std::string Type =
        Size == 1 ? "a boolean"
                  : (Twine(Size == 8 ? "an " : "a ") + Twine(Size) + "-bit " +
                     (Constant.IsFloat ? "float" : "integer"))
                        .str();
    return makeError(Place + ": constant " + Twine(Id) + " is " + Type + ": " +
                     Cause);
  };
  const bool IsNumber = Constant.IsFloat && Written == Form::Real;
  uint64_t Whole = Magnitude;
  if (!IsNumber && Written == Form::Real) {
    if (Real != std::floor(Real) || Real > 0x1p53)
      return Refuse("the value is not a whole number");
    Whole = uint64_t(Real);
  }
  if (Size == 1)
    return Whole != 0;
  // Bits may be written as a signed or an unsigned number.
  if (Whole > (IsNegative ? uint64_t(1) << (Size - 1) : maskOfSize(Size)))
    return Refuse("the value does not fit");
  Expected<uint64_t> Bits = Constant.IsFloat ? floatBitsOf(*this, Size)
                            : IsNegative     ? -Whole
                                             : Whole;
  if (!Bits)
    return Refuse(llvm::toString(Bits.takeError()));
  return *Bits & maskOfSize(Size);
}
