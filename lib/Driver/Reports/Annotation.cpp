// Assembly with its source and its register pressure. It still assembles.

#include "SourceCosts.h"

#include "nir/Driver/Reports.h"
#include "nir/Target/Mali/Valhall/Assembly.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Format.h"

using namespace nir;

void nir::writeAnnotatedAssembly(raw_ostream &OS,
                                 const ReportSubject &Subject) {
  SourceLines Lines(Subject.Result);
  std::vector<uint8_t> Live;
  uint8_t Peak = 0;
  valhall::SourceLine Shown;
  valhall::printObject(
      OS, Subject.Result.Code,
      [&](raw_ostream &Out, const valhall::Program &P, unsigned Index) {
        if (Index == 0) {
          Live = valhall::countLiveRegisters(P);
          Peak = *std::max_element(Live.begin(), Live.end());
          Shown = {};
        }
        valhall::SourceLine Where = lineOf(P, Index);
        if (Where.Line && std::exchange(Shown, Where) != Where)
          Out << "// "
              << StringRef(
                     onOneLine(
                         (Lines.place(Where) + ": " + Lines.text(Where)).str()))
                     .rtrim()
              << '\n';

        llvm::SmallString<128> Code;
        llvm::raw_svector_ostream CodeStream(Code);
        valhall::printCodeLine(CodeStream, P.Code[Index]);
        Out << llvm::left_justify(Code.str().rtrim(), 72)
            << llvm::format(" // %2u live", unsigned(Live[Index]))
            << (Live[Index] == Peak ? " <- peak\n" : "\n");
      });
}
