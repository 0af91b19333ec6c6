// Ties final code back to the source: the text of lines, and what each costs.

#ifndef NIR_LIB_REPORTS_SOURCECOSTS_H
#define NIR_LIB_REPORTS_SOURCECOSTS_H

#include "nir/Driver/Compiler.h"
#include "nir/Target/Mali/Object/Statistics.h"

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
  std::string place(mali::SourceLine Where) const;
  /// `file:line: text`, on one line of moderate length.
  std::string quote(mali::SourceLine Where) const;

private:
  const mali::Object &Code;
  std::vector<SmallVector<StringRef, 0>> Files;
};

inline mali::SourceLine lineOf(const mali::Program &P, size_t Index) {
  return P.Lines.empty() ? mali::SourceLine() : P.Lines[Index];
}

struct LineCost {
  mali::SourceLine Where;
  unsigned Instructions = 0;
  mali::Cycles Busy;
};

/// In the order of files and lines. Code without a line is under line 0. The
/// cycles add up to the program's.
std::vector<LineCost> costsByLine(const mali::Program &P, const Target &Cpu);

} // namespace nir

#endif // NIR_LIB_REPORTS_SOURCECOSTS_H
