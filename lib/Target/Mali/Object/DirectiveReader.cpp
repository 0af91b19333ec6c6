// Splits a directive into arguments, and converts them.

#include "DirectiveReader.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace nir::mali {

DirectiveReader::DirectiveReader(StringRef Line)
    : Name(Line.take_until(llvm::isSpace)) {
  for (Line = Line.drop_front(Name.size()); !(Line = Line.ltrim()).empty();) {
    // A quote within a string is escaped as \22, so the next one ends it.
    size_t Quoted =
        Line.front() == '"' ? std::min(Line.find('"', 1), Line.size()) : 0;
    Arguments.push_back(Line.substr(0, Line.find_if(llvm::isSpace, Quoted)));
    Line = Line.drop_front(Arguments.back().size());
  }
  std::reverse(Arguments.begin(), Arguments.end());
}

void DirectiveReader::fail(StringRef At, const Twine &Message) {
  if (!Problem.empty())
    return;
  ProblemAt = At;
  Problem = Message.str();
}

bool DirectiveReader::require(bool Holds, const Twine &Message) {
  if (!Holds)
    fail(Name, Message);
  return Problem.empty();
}

std::optional<StringRef> DirectiveReader::take(StringRef Key, bool Required) {
  if (Key.empty() && !Arguments.empty())
    return Arguments.pop_back_val();
  for (StringRef &Argument : Arguments)
    if (StringRef Rest = Argument;
        Rest.consume_front(Key) && Rest.consume_front("=")) {
      Arguments.erase(&Argument);
      return Rest;
    }
  if (Required && Key.empty())
    fail(Name, Name + " lacks an argument");
  else if (Required)
    fail(Name, Name + " needs '" + Key + "='");
  return std::nullopt;
}

void DirectiveReader::number(StringRef Key, uint32_t &Value,
                             std::optional<uint32_t> Default) {
  Value = Default.value_or(0);
  if (auto Text = take(Key, !Default); Text && Text->getAsInteger(0, Value))
    fail(*Text, "expected an unsigned 32-bit number");
}

void DirectiveReader::doubleWord(uint64_t &Value) {
  if (auto Text = take("", true); Text && Text->getAsInteger(0, Value))
    fail(*Text, "expected an unsigned 64-bit number");
}

unsigned DirectiveReader::readChoice(StringRef Key, StringRef Spellings) {
  std::optional<StringRef> Text = take(Key, Key.empty());
  if (!Text)
    return 0;
  std::optional<unsigned> Value = findSpelling(Spellings, *Text);
  if (!Value)
    fail(*Text, "expected one of " + Spellings.ltrim('|'));
  return Value.value_or(0);
}

void DirectiveReader::flag(StringRef Key, bool &Value) {
  auto *Found = llvm::find(Arguments, Key);
  Value = Found != Arguments.end();
  if (Value)
    Arguments.erase(Found);
}

void DirectiveReader::text(std::string &Value) {
  std::optional<StringRef> Text = take("", true);
  if (!Text)
    return;
  StringRef Rest = *Text;
  if (!Rest.consume_front("\"") || !Rest.consume_back("\""))
    return fail(*Text, "expected a string in quotes");
  while (!Rest.empty()) {
    uint8_t Byte;
    if (Rest.consume_front("\\\\")) {
      Value += '\\';
    } else if (!Rest.consume_front("\\")) {
      Value += Rest.front();
      Rest = Rest.drop_front();
    } else if (Rest.size() >= 2 && !Rest.take_front(2).getAsInteger(16, Byte)) {
      Value += char(Byte);
      Rest = Rest.drop_front(2);
    } else {
      return fail(Rest, "expected a backslash or two hexadecimal digits");
    }
  }
}

void DirectiveReader::preloads(StringRef Key, uint32_t &Mask) {
  SmallVector<StringRef, 8> Names;
  if (std::optional<StringRef> Text = take(Key, false))
    Text->split(Names, ',');
  for (StringRef Register : Names) {
    unsigned Number;
    if (StringRef Rest = Register;
        !Rest.consume_front("r") || Rest.getAsInteger(10, Number) ||
        Number < FirstPreloadRegister || Number >= NumRegisters)
      return fail(Register, "only r48 to r63 can be preloaded");
    Mask |= 1u << (Number - FirstPreloadRegister);
  }
}

Error DirectiveReader::finish(const AssemblyFile &File) {
  if (!Arguments.empty())
    fail(Arguments.back(), "unexpected argument '" + Arguments.back() + "'");
  return Problem.empty() ? Error::success() : File.error(ProblemAt, Problem);
}

} // namespace nir::mali
