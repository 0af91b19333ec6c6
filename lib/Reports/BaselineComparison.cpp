// Compares today's figures with those of an earlier report.

#include "Json.h"
#include "OneLine.h"

#include "nir/Reports/Reports.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

#include <map>
#include <set>

using namespace nir;

namespace {

struct Metric {
  const char *Name;
  bool HigherIsBetter = false;
};

/// A loop of unknown trips counts as one trip, which makes its program look
/// cheap. So having more of them is a regression in itself.
constexpr Metric Metrics[] = {{"cycles"},        {"instrs"},
                              {"spills"},        {"fills"},
                              {"threads", true}, {"uncounted_loops"}};

using MetricValues = std::array<double, std::size(Metrics)>;

struct ProgramFigures {
  /// The defaults are for a program that only the other report has.
  MetricValues Static = {0, 0, 0, 0, 2, 0};
  /// With known trips multiplied out. Some reports count no trips.
  std::optional<MetricValues> AllTrips = Static;
};

struct ReportFigures {
  /// By pipeline, then by executable.
  std::map<std::string, std::map<std::string, ProgramFigures>> Pipelines;
  std::set<std::string> Cores;
};

struct MetricTotal {
  double Old = 0, New = 0;
  unsigned Helped = 0, Hurt = 0;
};

class BaselineComparison {
public:
  BaselineComparison(raw_ostream &OS, double Threshold)
      : OS(OS), Threshold(Threshold) {}

  void add(const std::string &Name, const MetricValues &Old,
           const MetricValues &New, bool IsPilot);
  /// Returns whether nothing regressed.
  bool finish();

private:
  void writeChange(double Old, double New);

  raw_ostream &OS;
  double Threshold;
  std::array<MetricTotal, std::size(Metrics)> Totals;
  unsigned NumRegressions = 0;
};

} // namespace

static bool readProgramFigures(Json &Executable, ProgramFigures &Figures) {
  Json AllTrips = Executable["all_trips"];
  const bool CountsTrips = AllTrips.is_object();
  Executable["uncounted_loops"] = 0;
  for (size_t Index = 0; Index != std::size(Metrics); ++Index) {
    const char *Name = Metrics[Index].Name;
    const Json &Figure = Executable[Name];
    if (!Figure.is_number())
      return false;
    Figures.Static[Index] = Figure;
    (*Figures.AllTrips)[Index] =
        CountsTrips && AllTrips[Name].is_number() ? AllTrips[Name] : Figure;
  }
  if (!CountsTrips && Executable["loops"].is_number() &&
      Executable["loops"] != 0)
    Figures.AllTrips.reset();
  return true;
}

static bool readReportLine(StringRef Line, ReportFigures &Figures) {
  Json Row = Json::parse(Line.begin(), Line.end(), nullptr,
                         /*allow_exceptions=*/false);
  if (!Row.is_object() || !Row["pipeline"].is_string() ||
      !Row["executables"].is_array())
    return false;
  // `a/` and `./a` are the same pipeline as `a`.
  llvm::SmallString<128> Name(Row["pipeline"].get<std::string>());
  llvm::sys::path::remove_dots(Name);
  if (Row["core"].is_string())
    Figures.Cores.insert(Row["core"].get<std::string>());
  auto &Executables = Figures.Pipelines[Name.str().rtrim('/').str()];
  for (Json &Executable : Row["executables"])
    if (!Executable.is_object() || !Executable["name"].is_string() ||
        !readProgramFigures(Executable, Executables[Executable["name"]] = {}))
      return false;
  return true;
}

static Expected<ReportFigures> readReport(StringRef Text, StringRef FileName) {
  ReportFigures Figures;
  for (unsigned Number = 1; !Text.empty(); ++Number) {
    StringRef Line;
    std::tie(Line, Text) = Text.split('\n');
    if (!Line.trim().empty() && !readReportLine(Line, Figures))
      return makeError(FileName + ":" + Twine(Number) +
                       ": not a line of nllc -report=jsonl");
  }
  return Figures;
}

void BaselineComparison::writeChange(double Old, double New) {
  OS << llvm::format("%g -> %g", Old, New);
  if (Old != 0)
    OS << llvm::format(" (%+.1f%%)", 100 * (New - Old) / Old);
}

void BaselineComparison::add(const std::string &Name, const MetricValues &Old,
                             const MetricValues &New, bool IsPilot) {
  for (size_t Index = 0; Index != Old.size(); ++Index) {
    double Loss =
        (New[Index] - Old[Index]) * (Metrics[Index].HigherIsBetter ? -1 : 1);
    // A pilot runs once, so work that moves into it is no regression.
    bool Regressed = !IsPilot && Loss > Old[Index] * Threshold / 100;
    if (!IsPilot) {
      MetricTotal &Total = Totals[Index];
      Total.Old += Old[Index];
      Total.New += New[Index];
      Total.Helped += Loss < 0;
      Total.Hurt += Loss > 0;
      NumRegressions += Regressed;
    }
    if (Loss == 0)
      continue;
    OS << (Regressed  ? "REGRESSED "
           : Loss > 0 ? "hurt      "
                      : "helped    ")
       << Name << ": " << Metrics[Index].Name << ' ';
    writeChange(Old[Index], New[Index]);
    OS << '\n';
  }
}

bool BaselineComparison::finish() {
  for (size_t Index = 0; Index != Totals.size(); ++Index) {
    const MetricTotal &Total = Totals[Index];
    OS << "total " << Metrics[Index].Name << ": ";
    writeChange(Total.Old, Total.New);
    OS << ", " << Total.Helped << " helped, " << Total.Hurt << " hurt\n";
  }
  OS << NumRegressions << llvm::format(" regressions beyond %g%%\n", Threshold);
  return NumRegressions == 0;
}

Expected<bool> nir::compareWithBaseline(raw_ostream &OS, StringRef BaselineName,
                                        StringRef Baseline, StringRef Current,
                                        double ThresholdPercent) {
  ReportFigures Earlier, Today;
  if (Error Failure = readReport(Baseline, BaselineName).moveInto(Earlier))
    return Failure;
  if (Error Failure = readReport(Current, "<report>").moveInto(Today))
    return Failure;
  for (const std::string &Cpu : Earlier.Cores)
    if (!Today.Cores.count(Cpu))
      return makeError(BaselineName +
                       ": it was made with -mcpu=" + onOneLine(Cpu) +
                       ", and the cycles of different cores do not compare");
  auto &Old = Earlier.Pipelines, &New = Today.Pipelines;
  if (llvm::none_of(New, [&](const auto &Row) { return Old.count(Row.first); }))
    return makeError(BaselineName + ": it has none of these pipelines; name "
                                    "them as they were named when it was made");

  for (const auto &Row : Old)
    if (!New.count(Row.first))
      OS << "missing   " << onOneLine(Row.first) << '\n';
  BaselineComparison Comparison(OS, ThresholdPercent);
  for (auto &[Pipeline, Executables] : New) {
    auto Before = Old.find(Pipeline);
    if (Before == Old.end()) {
      OS << "new       " << onOneLine(Pipeline) << '\n';
      continue;
    }
    for (const auto &Program : Before->second)
      Executables.try_emplace(Program.first);
    for (const auto &[Name, Now] : Executables) {
      const ProgramFigures &Then = Before->second[Name];
      const std::string Label = onOneLine(Twine(Pipeline) + " " + Name);
      const bool CountsTrips = Then.AllTrips && Now.AllTrips;
      if (!CountsTrips)
        OS << "note      " << Label
           << ": the baseline counts no trips, so each loop counts once\n";
      Comparison.add(Label, CountsTrips ? *Then.AllTrips : Then.Static,
                     CountsTrips ? *Now.AllTrips : Now.Static,
                     StringRef(Name).contains("pilot"));
    }
  }
  return Comparison.finish();
}
