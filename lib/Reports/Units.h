// The units of the shader core, as reports name them.

#ifndef NIR_LIB_REPORTS_UNITS_H
#define NIR_LIB_REPORTS_UNITS_H

#include "nir/Target/Mali/Object/Statistics.h"

namespace nir {

constexpr const char *FiguresNotice =
    "These figures are NIRKit's, for NIRKit's code, and not those of Arm's "
    "driver. They are static counts, not measured on a GPU.";

struct ReportedUnit {
  const char *Column;
  const char *MaliocName;
  const char *Description;
  double mali::Cycles::*Field;
  /// Whether it is a part of arithmetic, and so never the bound itself.
  bool IsPart = false;

  bool bounds(const mali::Cycles &Busy) const {
    return !IsPart && Busy.*Field > 0 && Busy.*Field == Busy.bound();
  }
};

inline constexpr ReportedUnit ReportedUnits[] = {
    {"A", "arith_total", "Arithmetic", &mali::Cycles::Alu},
    {"FMA", "arith_fma", "Arith FMA", &mali::Cycles::Fma, true},
    {"CVT", "arith_cvt", "Arith CVT", &mali::Cycles::Cvt, true},
    {"SFU", "arith_sfu", "Arith SFU", &mali::Cycles::Sfu, true},
    {"LS", "load_store", "Load/Store", &mali::Cycles::Ls},
    {"V", "varying", "Varying", &mali::Cycles::V},
    {"T", "texture", "Texture", &mali::Cycles::T}};

/// Such as "A, LS", or "-" if no unit is busy.
inline std::string boundingUnits(const mali::Cycles &Busy) {
  std::string Names;
  for (const ReportedUnit &Unit : ReportedUnits)
    if (Unit.bounds(Busy))
      Names += (Names.empty() ? "" : ", ") + std::string(Unit.Column);
  return Names.empty() ? "-" : Names;
}

} // namespace nir

#endif // NIR_LIB_REPORTS_UNITS_H
