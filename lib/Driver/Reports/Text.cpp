// The report that people read.

#include "Text.h"

#include "OneLine.h"
#include "Units.h"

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

static void writePressurePeak(raw_ostream &OS, const valhall::Program &P,
                              const SourceLines &Lines) {
  std::vector<uint8_t> Live = valhall::countLiveRegisters(P);
  if (Live.empty())
    return;
  auto Peak = std::max_element(Live.begin(), Live.end());
  OS << "  Live at the peak:  " << unsigned(*Peak);
  // The instruction at the peak may be a copy or a fill, which has no line.
  for (size_t Index = Peak - Live.begin(); Index != Live.size(); ++Index)
    if (valhall::SourceLine Where = lineOf(P, Index); Where.Line) {
      OS << ", at " << Lines.quote(Where);
      break;
    }
  OS << '\n';
}

void nir::writeProgramSummary(raw_ostream &OS, const valhall::Shader &S,
                              const valhall::Program &P,
                              const valhall::Core &Core,
                              const SourceLines &Lines) {
  valhall::Statistics Stats = valhall::computeStatistics(P, Core);
  OS << "  Instructions:      " << Stats.Instructions << '\n'
     << "  Work registers:    " << Stats.Registers << " of " << P.Registers
     << " (" << 50 * Stats.Threads << "% occupancy)\n";
  writePressurePeak(OS, P, Lines);
  OS << "  Uniform registers: " << 2 * Stats.Uniforms << '\n'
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
  for (const LineCost &Cost : ArrayRef<LineCost>(Costs).take_front(8)) {
    double Cycles = Cost.Busy.*Bound->Field;
    OS << llvm::format("  %7.2f %3.0f%%  ", Cycles,
                       100 * Cycles / Total.bound())
       << Lines.quote(Cost.Where) << '\n';
  }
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
  if (Subject.Result.Code.Files.empty())
    OS << '\n' << NoLinesNotice << '\n';
  OS << "\nA = arithmetic (FMA, CVT and SFU), LS = load/store, V = varying, "
        "T = texture\n"
     << FiguresNotice << "\n\n";
}
