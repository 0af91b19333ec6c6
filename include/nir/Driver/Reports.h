// What the tools say of a pipeline in place of its code.

#ifndef NIR_DRIVER_REPORTS_H
#define NIR_DRIVER_REPORTS_H

#include "nir/Driver/Compiler.h"
#include "nir/Target/Mali/Valhall/Cores.h"

namespace nir {

/// A JSON string. Bytes that are not UTF-8 become U+FFFD.
void writeJsonString(raw_ostream &OS, StringRef Text);

/// One line of JSON with the inputs that each stage reads.
void writeInputsReport(raw_ostream &OS, StringRef Name, const Pipeline &P);

/// A compiled input, and the core that its figures are for.
struct ReportSubject {
  const Input &Source;
  const Compilation &Result;
  const valhall::Core &Core;
  double Milliseconds = 0;
};

void writeJsonLine(raw_ostream &OS, const ReportSubject &Subject);

} // namespace nir

#endif // NIR_DRIVER_REPORTS_H
