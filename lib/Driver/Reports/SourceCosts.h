// Ties final code back to the source: the text of lines, and what each costs.

#ifndef NIR_LIB_DRIVER_REPORTS_SOURCECOSTS_H
#define NIR_LIB_DRIVER_REPORTS_SOURCECOSTS_H

#include "nir/Driver/Compiler.h"
#include "nir/Target/Mali/Valhall/Statistics.h"

namespace nir {

constexpr const char *FiguresNotice =
    "These figures are NIRKit's, for NIRKit's code, and not those of Arm's "
    "driver. They are static counts, not measured on a GPU.";

/// The lines of each source file that the input embeds.
class SourceLines {
public:
  explicit SourceLines(const Compilation &Result);

  ArrayRef<StringRef> of(uint32_t File) const { return Files[File]; }
  /// Without indentation; empty if it is not known.
  StringRef text(valhall::SourceLine Where) const;
  /// `file:line`.
  std::string place(valhall::SourceLine Where) const;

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

/// In the order of files and lines. Code without a line is under line 0.
std::vector<LineCost> costsByLine(const valhall::Program &P,
                                  const valhall::Core &Core);

/// A unit of the shader core, as reports name it.
struct ReportedUnit {
  const char *Column;
  const char *MaliocName;
  const char *Description;
  double valhall::Cycles::*Field;
  /// Whether it is a part of arithmetic, and so never the bound itself.
  bool IsPart = false;

  bool bounds(const valhall::Cycles &Busy) const {
    return !IsPart && Busy.*Field > 0 && Busy.*Field == Busy.bound();
  }
};

inline constexpr ReportedUnit ReportedUnits[] = {
    {"A", "arith_total", "Arithmetic", &valhall::Cycles::Alu},
    {"FMA", "arith_fma", "Arith FMA", &valhall::Cycles::Fma, true},
    {"CVT", "arith_cvt", "Arith CVT", &valhall::Cycles::Cvt, true},
    {"SFU", "arith_sfu", "Arith SFU", &valhall::Cycles::Sfu, true},
    {"LS", "load_store", "Load/Store", &valhall::Cycles::Ls},
    {"V", "varying", "Varying", &valhall::Cycles::V},
    {"T", "texture", "Texture", &valhall::Cycles::T}};

/// Such as "A, LS", or "-" if no unit is busy.
std::string boundingUnits(const valhall::Cycles &Busy);

/// Makes a user's text safe for one line of a comment or a terminal.
std::string onOneLine(StringRef Text);

/// The part of `-report=text` that concerns one program.
void writeProgramSummary(raw_ostream &OS, const valhall::Shader &S,
                         const valhall::Program &P, const valhall::Core &Core,
                         const SourceLines &Lines);

} // namespace nir

#endif // NIR_LIB_DRIVER_REPORTS_SOURCECOSTS_H
