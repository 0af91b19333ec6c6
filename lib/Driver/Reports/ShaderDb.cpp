// The report in the lines that the report.py of Mesa's shader-db reads.

#include "OneLine.h"

#include "nir/Driver/Reports.h"
#include "nir/Target/Mali/Valhall/Statistics.h"

#include "llvm/Support/Format.h"

using namespace nir;

static std::string shaderDbStage(const valhall::Shader &S,
                                 const valhall::Program &P) {
  if (P.Kind == valhall::ProgramKind::Position)
    return "MESA_SHADER_POSITION";
  if (P.Kind == valhall::ProgramKind::PointPosition)
    return "MESA_SHADER_POINT_POSITION";
  StringRef Name = valhall::executableName(S.Stage, P.Kind);
  return (P.Kind == valhall::ProgramKind::Pilot ? "PILOT_" : "MESA_SHADER_") +
         Name.substr(Name.rfind(' ') + 1).upper();
}

void nir::writeShaderDbReport(raw_ostream &OS, const ReportSubject &Subject) {
  // report.py takes the name to end at the first space.
  std::string Name = onOneLine(Subject.Source.Name);
  std::replace(Name.begin(), Name.end(), ' ', '+');
  for (const valhall::Shader &S : Subject.Result.Code.Shaders)
    for (const valhall::Program &P : S.Programs) {
      valhall::Statistics Stats = valhall::computeStatistics(P, Subject.Core);
      const valhall::Cycles &Busy = Stats.Total;
      OS << Name << " - " << shaderDbStage(S, P)
         << " shader: " << Stats.Instructions << " inst, "
         << llvm::format(
                "%f cycles, %f fma, %f cvt, %f sfu, %f v, %f t, %f ls, ",
                Busy.bound(), Busy.Fma, Busy.Cvt, Busy.Sfu, Busy.V, Busy.T,
                Busy.Ls)
         << Stats.CodeSize / 16 << " quadwords, " << Stats.Threads
         << " threads, " << Stats.Loops << " loops, " << Stats.Spills << ':'
         << Stats.Fills << " spills:fills\n";
    }
}
