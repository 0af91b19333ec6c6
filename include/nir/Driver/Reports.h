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

/// One line of JSON with the statistics of each program.
void writeCodeReport(raw_ostream &OS, StringRef Name,
                     const valhall::Object &Code, const valhall::Core &Core);

/// A compiled input, and the core that its figures are for.
struct ReportSubject {
  const Input &Source;
  const CompileOptions &Options;
  const Compilation &Result;
  const valhall::Core &Core;
  double Milliseconds = 0;
};

void writeJsonLine(raw_ostream &OS, const ReportSubject &Subject);
void writeTextReport(raw_ostream &OS, const ReportSubject &Subject);
/// In the schema of Arm's malioc.
void writeMaliocReport(raw_ostream &OS, const ReportSubject &Subject);
/// In the lines that the report.py of Mesa's shader-db reads.
void writeShaderDbReport(raw_ostream &OS, const ReportSubject &Subject);
/// One page that needs no other file.
Error writeHtmlReport(raw_ostream &OS, const ReportSubject &Subject);
/// Assembly with source lines and live registers as comments.
void writeAnnotatedAssembly(raw_ostream &OS, const ReportSubject &Subject);

/// Compares two JSON-lines reports, and says what was helped and hurt. Returns
/// whether no figure got worse by more than `ThresholdPercent`.
Expected<bool> compareWithBaseline(raw_ostream &OS, StringRef BaselineName,
                                   StringRef Baseline, StringRef Current,
                                   double ThresholdPercent);

} // namespace nir

#endif // NIR_DRIVER_REPORTS_H
