// The report that people read.

#include "Text.h"

#include "OneLine.h"
#include "Units.h"

#include "nir/Reports/Reports.h"

#include "llvm/Support/Format.h"

using namespace nir;

static void writeCyclesHeading(raw_ostream &OS) {
  OS.indent(26);
  for (const ReportedUnit &Unit : ReportedUnits)
    OS << llvm::right_justify(Unit.Column, 8);
  OS << "  Bound\n";
}

static void writeCyclesRow(raw_ostream &OS, const Twine &Title,
                           const mali::Cycles &Busy, StringRef Note = "") {
  OS << "  " << llvm::left_justify(Title.str(), 24);
  for (const ReportedUnit &Unit : ReportedUnits)
    OS << llvm::format(" %7.2f", Busy.*Unit.Field);
  OS << "  " << boundingUnits(Busy) << Note << '\n';
}

static void writePressurePeak(raw_ostream &OS, const mali::Program &P,
                              const Target &Cpu, const SourceLines &Lines) {
  std::vector<uint8_t> Live = Cpu.Code->countLiveRegisters(P);
  if (Live.empty())
    return;
  auto Peak = std::max_element(Live.begin(), Live.end());
  OS << "  Live at the peak:  " << unsigned(*Peak);
  // The instruction at the peak may be a copy or a fill, which has no line.
  for (size_t Index = Peak - Live.begin(); Index != Live.size(); ++Index)
    if (mali::SourceLine Where = lineOf(P, Index); Where.Line) {
      OS << ", at " << Lines.quote(Where);
      break;
    }
  OS << '\n';
}

void nir::writeProgramSummary(raw_ostream &OS, const mali::CompiledShader &S,
                              const mali::Program &P, const Target &Cpu,
                              const SourceLines &Lines) {
  mali::Statistics Stats = mali::computeStatistics(P, Cpu);
  OS << "  Instructions:      " << Stats.Instructions << '\n'
     << "  Work registers:    " << Stats.Registers << " of " << P.Registers
     << " (" << 50 * Stats.Threads << "% occupancy)\n";
  writePressurePeak(OS, P, Cpu, Lines);
  OS << "  Uniform registers: " << 2 * Stats.Uniforms << '\n'
     << "  Spills:            " << Stats.Spills << " stores, " << Stats.Fills
     << " loads, " << P.ThreadLocalBytes - P.PrivateBytes << " bytes\n";
  if (P.PrivateBytes)
    OS << "  Private arrays:    " << P.PrivateBytes << " bytes\n";
  if (P.Kind == mali::ProgramKind::Compute)
    OS << "  Shared memory:     " << S.SharedBytes << " bytes\n";
  OS << llvm::format("  16-bit arithmetic: %.0f%%\n\n",
                     100 * Stats.NarrowShare);

  mali::PathCosts Paths = mali::computePathCosts(P, Cpu);
  writeCyclesHeading(OS);
  writeCyclesRow(OS, "Total cycles", Stats.Total);
  writeCyclesRow(OS, "Shortest path", Paths.Shortest);
  writeCyclesRow(OS, "Longest path", Paths.Longest,
                 Paths.Loops.empty() ? "" : "  (each loop once)");
  for (const mali::LoopCost &Loop : Paths.Loops) {
    std::string Where = "  (instructions " + std::to_string(Loop.First) +
                        " to " + std::to_string(Loop.Last);
    if (mali::SourceLine Line = lineOf(P, Loop.Last); Line.Line)
      Where += ", " + onOneLine(Lines.place(Line));
    writeCyclesRow(
        OS, std::string(std::min(Loop.Depth, 4U), ' ') + "Loop, per iteration",
        Loop.Iteration, Where + ")");
  }
}

/// The lines that give most work to the unit that bounds the program.
static void writeCostliestLines(raw_ostream &OS, const mali::Program &P,
                                const Target &Cpu, const SourceLines &Lines) {
  mali::Cycles Total = mali::computeStatistics(P, Cpu).Total;
  const ReportedUnit *Bound = llvm::find_if(
      ReportedUnits, [&](const ReportedUnit &U) { return U.bounds(Total); });
  if (P.Lines.empty() || Bound == std::end(ReportedUnits))
    return;
  std::vector<LineCost> Costs = costsByLine(P, Cpu);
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
  OS << onOneLine(Subject.Source.Name) << " on " << Subject.cpu().Product
     << '\n';
  if (std::optional<InputCounts> Inputs = Subject.Result.FragmentInputs)
    OS << "Fragment inputs: " << Inputs->Components << " components in "
       << Inputs->Slots << " slots\n";
  for (const mali::CompiledShader &S : Subject.Result.Code.Shaders)
    for (const mali::Program &P : S.Programs) {
      OS << '\n' << mali::executableName(S.Stage, P.Kind);
      if (P.Kind == mali::ProgramKind::Pilot)
        OS << " (runs once per draw or dispatch)";
      writeProgramSummary(OS << '\n', S, P, Subject.cpu(), Lines);
      writeCostliestLines(OS, P, Subject.cpu(), Lines);
    }
  if (Subject.Result.Code.Files.empty())
    OS << '\n' << NoLinesNotice << '\n';
  OS << "\nA = arithmetic (FMA, CVT and SFU), LS = load/store, V = varying, "
        "T = texture\n"
     << FiguresNotice << "\n\n";
}
