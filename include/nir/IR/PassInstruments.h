// Checking, printing, timing and bisection around each pass.

#ifndef NIR_IR_PASSINSTRUMENTS_H
#define NIR_IR_PASSINSTRUMENTS_H

#include "nir/IR/Pass.h"

#include <functional>
#include <map>
#include <vector>

namespace nir {

struct InstrumentOptions {
  /// After each pass: verify the IR, compare each analysis still held valid
  /// with a fresh one, and compare a fingerprint with the change record.
  bool Verify = false;
  /// Count the passes that edit a unit and leave it as it was, or fail them.
  /// Either prints the unit around each pass, which is slow.
  bool CountIdleEdits = false;
  bool RejectIdleEdits = false;
  /// Drop every cached analysis after each pass, to measure what caching saves.
  bool DiscardAnalyses = false;
  std::vector<std::string> PrintBefore;
  std::vector<std::string> PrintAfter;
  bool PrintAfterAll = false;
  bool PrintChanged = false;
  bool Remarks = false;
  /// Optional passes after this many are skipped. Negative means no limit.
  int BisectLimit = -1;
  std::vector<std::string> Skip;
  std::string StopAfter;
};

/// Watches the passes of one thread. Everything it prints goes to `Log`.
class PassInstruments {
public:
  struct PassTotals {
    unsigned Runs = 0;
    unsigned Changes = 0;
    unsigned IdleEdits = 0;
    /// Without the passes that it ran in turn, and without checking.
    double Seconds = 0;
  };

  struct AnalysisTotals {
    unsigned Computations = 0;
    unsigned Reuses = 0;
  };

  PassInstruments(InstrumentOptions Options, raw_ostream &Log)
      : Options(std::move(Options)), Log(Log) {}

  const InstrumentOptions &options() const { return Options; }
  raw_ostream &log() const { return Log; }
  /// Sets a further check, for after each pass that changed something.
  void checkAfterChange(std::function<Error()> Check) {
    CheckAfterChange = std::move(Check);
  }

  const std::map<std::string, PassTotals> &passTotals() const { return Passes; }
  const std::map<std::string, AnalysisTotals> &analysisTotals() const {
    return Analyses;
  }
  /// Fails, and suggests one that did, if no pass of that name has run.
  Error checkThatPassRan(StringRef Name) const;
  void printTimes(raw_ostream &OS) const;
  void printStatistics(raw_ostream &OS) const;

private:
  friend class PassRunner;

  /// Runs `Body`, which returns false if it failed, and checks the result.
  Error observe(const PassInfo &Info, const IRUnit &Unit,
                function_ref<bool()> Body);
  bool isBisectedAway(const PassInfo &Info, const IRUnit &Unit);
  void dump(StringRef When, const PassInfo &Info, const IRUnit &Unit);
  Error noteIdleEdit(const IRUnit &Unit, PassTotals &Totals) const;
  void collectAnalysisTotals(const IRUnit &Unit);

  InstrumentOptions Options;
  raw_ostream &Log;
  std::function<Error()> CheckAfterChange;
  std::map<std::string, PassTotals> Passes;
  std::map<std::string, AnalysisTotals> Analyses;
  double NestedSeconds = 0;
  int OptionalPassesSeen = 0;
};

} // namespace nir

#endif // NIR_IR_PASSINSTRUMENTS_H
