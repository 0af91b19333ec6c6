// The report that people read, and the one-line form for Mesa's shader-db.

#include "SourceCosts.h"

#include "nir/Driver/Reports.h"

#include "llvm/Support/Format.h"

using namespace nir;

static void writeCyclesHeading(raw_ostream &OS) {
  OS.indent(26);
  for (const ReportedUnit &Unit : ReportedUnits)
    OS << llvm::right_justify(Unit.Column, 8);
  OS << "  Bound\n";
}

static void writeCyclesRow(raw_ostream &OS, const Twine &Title,
                           const valhall::Cycles &Busy, StringRef Note = "") {
  OS << "  " << llvm::left_justify(Title.str(), 24);
  for (const ReportedUnit &Unit : ReportedUnits)
    OS << llvm::format(" %7.2f", Busy.*Unit.Field);
  OS << "  " << boundingUnits(Busy) << Note << '\n';
}

void nir::writeProgramSummary(raw_ostream &OS, const valhall::Shader &S,
                              const valhall::Program &P,
                              const valhall::Core &Core,
                              const SourceLines &Lines) {
  valhall::Statistics Stats = valhall::computeStatistics(P, Core);
  OS << "  Instructions:      " << Stats.Instructions << '\n'
     << "  Work registers:    " << Stats.Registers << " of " << P.Registers
     << " (" << 50 * Stats.Threads << "% occupancy)\n"
     << "  Uniform registers: " << 2 * Stats.Uniforms << '\n'
     << "  Spills:            " << Stats.Spills << " stores, " << Stats.Fills
     << " loads, " << P.ThreadLocalBytes - P.PrivateBytes << " bytes\n";
  if (P.PrivateBytes)
    OS << "  Private arrays:    " << P.PrivateBytes << " bytes\n";
  if (P.Kind == valhall::ProgramKind::Compute)
    OS << "  Shared memory:     " << S.SharedBytes << " bytes\n";
  OS << llvm::format("  16-bit arithmetic: %.0f%%\n\n",
                     100 * Stats.NarrowShare);

  valhall::PathCosts Paths = valhall::computePathCosts(P, Core);
  writeCyclesHeading(OS);
  writeCyclesRow(OS, "Total cycles", Stats.Total);
  writeCyclesRow(OS, "Shortest path", Paths.Shortest);
  writeCyclesRow(OS, "Longest path", Paths.Longest,
                 Paths.Loops.empty() ? "" : "  (each loop once)");
  for (const valhall::LoopCost &Loop : Paths.Loops) {
    std::string Where = "  (instructions " + std::to_string(Loop.First) +
                        " to " + std::to_string(Loop.Last);
    if (valhall::SourceLine Line = lineOf(P, Loop.Last); Line.Line)
      Where += ", " + onOneLine(Lines.place(Line));
    writeCyclesRow(
        OS, std::string(std::min(Loop.Depth, 4U), ' ') + "Loop, per iteration",
        Loop.Iteration, Where + ")");
  }
}

/// The lines that give most work to the unit that bounds the program.
static void writeCostliestLines(raw_ostream &OS, const valhall::Program &P,
                                const valhall::Core &Core,
                                const SourceLines &Lines) {
  valhall::Cycles Total = valhall::computeStatistics(P, Core).Total;
  const ReportedUnit *Bound = llvm::find_if(
      ReportedUnits, [&](const ReportedUnit &U) { return U.bounds(Total); });
  if (P.Lines.empty() || Bound == std::end(ReportedUnits))
    return;
  std::vector<LineCost> Costs = costsByLine(P, Core);
  llvm::erase_if(Costs,
                 [&](const LineCost &C) { return C.Busy.*Bound->Field == 0; });
  llvm::stable_sort(Costs, [&](const LineCost &A, const LineCost &B) {
    return A.Busy.*Bound->Field > B.Busy.*Bound->Field;
  });
  OS << "\n  Lines with the most " << Bound->Column << " cycles:\n";
  for (const LineCost &Cost : ArrayRef<LineCost>(Costs).take_front(5))
    OS << llvm::format("  %7.2f  ", Cost.Busy.*Bound->Field)
       << onOneLine(
              (Lines.place(Cost.Where) + "  " + Lines.text(Cost.Where)).str())
       << '\n';
}

void nir::writeTextReport(raw_ostream &OS, const ReportSubject &Subject) {
  SourceLines Lines(Subject.Result);
  OS << onOneLine(Subject.Source.Name) << " on " << Subject.Core.Product
     << '\n';
  if (std::optional<InputCounts> Inputs = Subject.Result.FragmentInputs)
    OS << "Fragment inputs: " << Inputs->Components << " components in "
       << Inputs->Slots << " slots\n";
  for (const valhall::Shader &S : Subject.Result.Code.Shaders)
    for (const valhall::Program &P : S.Programs) {
      OS << '\n' << valhall::executableName(S.Stage, P.Kind);
      if (P.Kind == valhall::ProgramKind::Pilot)
        OS << " (runs once per draw or dispatch)";
      writeProgramSummary(OS << '\n', S, P, Subject.Core, Lines);
      writeCostliestLines(OS, P, Subject.Core, Lines);
    }
  OS << "\nA = arithmetic (FMA, CVT and SFU), LS = load/store, V = varying, "
        "T = texture\n"
     << FiguresNotice << "\n\n";
}

static std::string shaderDbStage(const valhall::Shader &S,
                                 const valhall::Program &P) {
  if (P.Kind == valhall::ProgramKind::Position)
    return "MESA_SHADER_POSITION";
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
