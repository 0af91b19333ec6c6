// The reports that scripts read: a line of JSON for each pipeline.

#include "nir/Driver/Reports.h"

#include "Json.h"

#include "nir/Target/Mali/Valhall/Statistics.h"

#include "llvm/Support/Format.h"

using namespace nir;

void nir::writeJsonString(raw_ostream &OS, StringRef Text) {
  OS << toText(Text.str());
}

static void writeInputCounts(raw_ostream &OS, StringRef Of,
                             InputCounts Counts) {
  OS << ", \"" << Of << R"(_inputs": {"slots": )" << Counts.Slots
     << R"(, "components": )" << Counts.Components << '}';
}

void nir::writeInputsReport(raw_ostream &OS, StringRef Name,
                            const Pipeline &P) {
  writeJsonString(OS << R"({"pipeline": )", Name);
  for (Stage S : {Stage::TessControl, Stage::TessEval, Stage::Geometry})
    if (const Shader *Consumer = P.find(S))
      writeInputCounts(OS, nameOf(S), countInputs(*Consumer));
  if (const Shader *Consumer = P.find(Stage::TessEval))
    writeInputCounts(OS, "patch", countInputs(*Consumer, /*Patch=*/true));
  const Shader *Fragment = P.find(Stage::Fragment);
  writeInputCounts(OS, "fragment",
                   Fragment ? countInputs(*Fragment) : InputCounts());

  if (const Shader *Vertex = P.find(Stage::Vertex)) {
    OS << R"(, "unused_attributes": [)";
    llvm::interleaveComma(unusedInputs(*Vertex), OS, [&](const Variable *Var) {
      OS << Var->Decor.Location;
    });
    OS << ']';
  }
  OS << "}\n";
}

void nir::writeJsonLine(raw_ostream &OS, const ReportSubject &Subject) {
  writeJsonString(OS << R"({"pipeline": )", Subject.Source.Name);
  OS << llvm::format(R"(, "compile_ms": %.4f)", Subject.Milliseconds);
  writeInputCounts(OS, "fragment",
                   Subject.Result.FragmentInputs.value_or(InputCounts()));
  valhall::writeExecutablesJson(OS << R"(, "executables": )",
                                Subject.Result.Code, Subject.Core);
  OS << "}\n";
}
