// The part of the text report that the HTML page repeats.

#ifndef NIR_LIB_REPORTS_TEXT_H
#define NIR_LIB_REPORTS_TEXT_H

#include "SourceCosts.h"

namespace nir {

void writeProgramSummary(raw_ostream &OS, const mali::CompiledShader &S,
                         const mali::Program &P, const Target &Cpu,
                         const SourceLines &Lines);

} // namespace nir

#endif // NIR_LIB_REPORTS_TEXT_H
