// Reads the arguments of one directive; a mapper for Directives.h.

#ifndef NIR_LIB_TARGET_MALI_OBJECT_DIRECTIVEREADER_H
#define NIR_LIB_TARGET_MALI_OBJECT_DIRECTIVEREADER_H

#include "Tables.h"

#include <string>

namespace nir::mali {

/// Remembers the first problem, which `finish` reports.
class DirectiveReader {
public:
  explicit DirectiveReader(StringRef Line);

  StringRef name() const { return Name; }
  bool empty() const { return Arguments.empty(); }

  void number(StringRef Key, uint32_t &Value,
              std::optional<uint32_t> Default = std::nullopt);
  void hex(uint32_t &Value) { number("", Value); }
  void doubleWord(uint64_t &Value);
  template <typename T>
  void choice(StringRef Key, T &Value, StringRef Spellings) {
    Value = T(readChoice(Key, Spellings));
  }
  void flag(StringRef Key, bool &Value);
  void text(std::string &Value);
  void preloads(StringRef Key, uint32_t &Mask);

  /// Fails at the directive's name unless `Holds`.
  bool require(bool Holds, const Twine &Message);
  Error finish(const AssemblyFile &File);

private:
  std::optional<StringRef> take(StringRef Key, bool Required);
  unsigned readChoice(StringRef Key, StringRef Spellings);
  void fail(StringRef At, const Twine &Message);

  StringRef Name;
  SmallVector<StringRef, 8> Arguments; ///< Those not yet read, last first.
  StringRef ProblemAt;
  std::string Problem;
};

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_OBJECT_DIRECTIVEREADER_H
