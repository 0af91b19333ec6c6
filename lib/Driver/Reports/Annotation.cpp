// Assembly with its source and its register pressure. It still assembles.

#include "SourceCosts.h"

#include "nir/Driver/Reports.h"
#include "nir/Target/Mali/Valhall/Assembly.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Format.h"

using namespace nir;

static void writeAnnotatedCode(raw_ostream &OS, const valhall::Program &P,
                               const SourceLines &Lines) {
  std::vector<uint8_t> Live = valhall::countLiveRegisters(P);
  auto Peak = std::max_element(Live.begin(), Live.end());
  valhall::SourceLine Shown;
  for (size_t Index = 0; Index != P.Code.size(); ++Index) {
    valhall::SourceLine Where = lineOf(P, Index);
    if (Where.Line && std::exchange(Shown, Where) != Where)
      OS << "// " << Lines.quote(Where) << '\n';

    llvm::SmallString<128> Code;
    llvm::raw_svector_ostream CodeStream(Code);
    valhall::printCodeLine(CodeStream, P.Code[Index]);
    OS << llvm::left_justify(Code.str().rtrim(), 72)
       << llvm::format(" // %2u live", unsigned(Live[Index]))
       << (Live[Index] == *Peak ? " <- peak\n" : "\n");
  }
}

void nir::writeAnnotatedAssembly(raw_ostream &OS,
                                 const ReportSubject &Subject) {
  SourceLines Lines(Subject.Result);
  valhall::printObject(OS, Subject.Result.Code, [&](const valhall::Program &P) {
    writeAnnotatedCode(OS, P, Lines);
  });
}
