// The part of the text report that the HTML page repeats.

#ifndef NIR_LIB_DRIVER_REPORTS_TEXT_H
#define NIR_LIB_DRIVER_REPORTS_TEXT_H

#include "SourceCosts.h"

namespace nir {

void writeProgramSummary(raw_ostream &OS, const valhall::Shader &S,
                         const valhall::Program &P, const valhall::Core &Core,
                         const SourceLines &Lines);

} // namespace nir

#endif // NIR_LIB_DRIVER_REPORTS_TEXT_H
