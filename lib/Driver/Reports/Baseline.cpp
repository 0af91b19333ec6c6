// Compares today's figures with those of an earlier report.

#include "Json.h"
#include "OneLine.h"

#include "nir/Driver/Reports.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace nir;

namespace {

struct Metric {
  const char *Name;
  bool HigherIsBetter = false;
};

constexpr Metric Metrics[] = {
    {"cycles"}, {"instrs"}, {"spills"}, {"fills"}, {"threads", true}};

using MetricValues = std::array<double, std::size(Metrics)>;
/// By pipeline, then by executable.
using ReportFigures =
    std::map<std::string, std::map<std::string, MetricValues>>;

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

static bool readReportLine(StringRef Line, ReportFigures &Figures) {
  Json Row = Json::parse(Line.begin(), Line.end(), nullptr,
                         /*allow_exceptions=*/false);
  if (!Row.is_object() || !Row["pipeline"].is_string() ||
      !Row["executables"].is_array())
    return false;
  // `a/` and `./a` are the same pipeline as `a`.
  llvm::SmallString<128> Name(Row["pipeline"].get<std::string>());
  llvm::sys::path::remove_dots(Name);
  auto &Executables = Figures[Name.str().rtrim('/').str()];
  for (Json &Executable : Row["executables"]) {
    if (!Executable.is_object() || !Executable["name"].is_string())
      return false;
    MetricValues &Values = Executables[Executable["name"]];
    for (size_t Index = 0; Index != Values.size(); ++Index) {
      const Json &Figure = Executable[Metrics[Index].Name];
      if (!Figure.is_number())
        return false;
      Values[Index] = Figure;
    }
  }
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
  ReportFigures Old, New;
  if (Error Failure = readReport(Baseline, BaselineName).moveInto(Old))
    return Failure;
  if (Error Failure = readReport(Current, "<report>").moveInto(New))
    return Failure;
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
    // A program that only one side has costs nothing on the other.
    constexpr MetricValues Absent = {0, 0, 0, 0, 2};
    for (const auto &Program : Before->second)
      Executables.try_emplace(Program.first, Absent);
    for (const auto &[Name, Values] : Executables)
      Comparison.add(onOneLine(Twine(Pipeline) + " " + Name),
                     Before->second.try_emplace(Name, Absent).first->second,
                     Values, StringRef(Name).contains("pilot"));
  }
  return Comparison.finish();
}
