// Ties final code back to the source: the text of lines, and what each costs.

#ifndef NIR_LIB_DRIVER_REPORTS_SOURCECOSTS_H
#define NIR_LIB_DRIVER_REPORTS_SOURCECOSTS_H

#include "nir/Driver/Compiler.h"
#include "nir/Target/Mali/Valhall/Statistics.h"

namespace nir {

constexpr const char *NoLinesNotice =
    "The input has no source lines to give the costs to. Give GLSL, or SPIR-V "
    "that was built with -g; spirv-cross --vulkan-semantics recovers GLSL.";

/// The lines of each source file that the input embeds.
class SourceLines {
public:
  explicit SourceLines(const Compilation &Result);

  ArrayRef<StringRef> of(uint32_t File) const { return Files[File]; }
  /// `file:line`.
  std::string place(valhall::SourceLine Where) const;
  /// `file:line: text`, on one line of moderate length.
  std::string quote(valhall::SourceLine Where) const;

private:
  const valhall::Object &Code;
  std::vector<SmallVector<StringRef, 0>> Files;
};

inline valhall::SourceLine lineOf(const valhall::Program &P, size_t Index) {
  return P.Lines.empty() ? valhall::SourceLine() : P.Lines[Index];
}

struct LineCost {
  valhall::SourceLine Where;
  unsigned Instructions = 0;
  valhall::Cycles Busy;
};

/// In the order of files and lines. Code without a line is under line 0. The
/// cycles add up to the program's.
std::vector<LineCost> costsByLine(const valhall::Program &P,
                                  const valhall::Core &Core);

} // namespace nir

#endif // NIR_LIB_DRIVER_REPORTS_SOURCECOSTS_H
