#include "nir/IR/PassInstruments.h"

#include "Verifier/PassCheck.h"

#include "llvm/Support/Format.h"

#include <chrono>
#include <optional>

using namespace nir;

static double secondsNow() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

Error PassInstruments::noteIdleEdit(const IRUnit &Unit,
                                    PassTotals &Totals) const {
  ++Totals.IdleEdits;
  if (Options.RejectIdleEdits)
    return makeError(Unit.label() + " was edited, but is the same as before");
  return Error::success();
}

void PassInstruments::collectAnalysisTotals(const IRUnit &Unit) {
  forEachUnit(Unit, [&](const IRUnit &U) {
    for (IRUnit::CachedAnalysis &Entry : U.Cache) {
      if (!Entry.Computations && !Entry.Reuses)
        continue;
      AnalysisTotals &Totals = Analyses[Entry.Info->Name];
      Totals.Computations += std::exchange(Entry.Computations, 0);
      Totals.Reuses += std::exchange(Entry.Reuses, 0);
    }
    if (Options.DiscardAnalyses)
      U.Cache.clear();
  });
}

bool PassInstruments::isBisectedAway(const PassInfo &Info, const IRUnit &Unit) {
  if (Options.BisectLimit < 0 || Info.Required)
    return false;
  bool Skip = ++OptionalPassesSeen > Options.BisectLimit;
  Log << "BISECT: " << (Skip ? "NOT running" : "running") << " pass ("
      << OptionalPassesSeen << ") " << Info.Name << " on " << Unit.label()
      << '\n';
  return Skip;
}

void PassInstruments::dump(StringRef When, const PassInfo &Info,
                           const IRUnit &Unit) {
  Log << "// *** " << When << ' ' << Info.Name << " on " << Unit.label()
      << " ***\n";
  Unit.print(Log);
}

Error PassInstruments::observe(const PassInfo &Info, const IRUnit &Unit,
                               function_ref<bool()> Body) {
  if (llvm::is_contained(Options.Skip, Info.Name)) {
    Passes.try_emplace(Info.Name);
    return Info.Required ? makeError(Twine(Info.Name) + " cannot be skipped")
                         : Error::success();
  }
  if (isBisectedAway(Info, Unit))
    return Error::success();
  double Entered = secondsNow();
  if (llvm::is_contained(Options.PrintBefore, Info.Name))
    dump("Before", Info, Unit);

  std::optional<PassCheck> Check;
  if (Options.Verify)
    Check.emplace(Unit);
  std::optional<std::string> TextBefore;
  if (Options.CountIdleEdits || Options.RejectIdleEdits)
    TextBefore = Unit.text();

  uint64_t ChangesBefore = Unit.totalChanges();
  double OuterNested = std::exchange(NestedSeconds, 0);
  double Started = secondsNow();
  bool Succeeded = Body();
  PassTotals &Totals = Passes[Info.Name];
  Totals.Seconds += secondsNow() - Started - NestedSeconds;
  if (!Succeeded)
    return Error::success();

  bool Changed = Unit.totalChanges() != ChangesBefore;
  ++Totals.Runs;
  Totals.Changes += Changed;
  if (Options.PrintAfterAll || (Options.PrintChanged && Changed) ||
      llvm::is_contained(Options.PrintAfter, Info.Name))
    dump("After", Info, Unit);

  Error Result = Check ? Check->finish() : Error::success();
  if (!Result && Changed && TextBefore && *TextBefore == Unit.text())
    Result = noteIdleEdit(Unit, Totals);
  if (!Result && Changed && CheckAfterChange)
    Result = CheckAfterChange();
  collectAnalysisTotals(Unit);
  NestedSeconds = OuterNested + secondsNow() - Entered;
  return within(Twine("after pass '") + Info.Name + "'", std::move(Result));
}

Error PassInstruments::checkThatPassRan(StringRef Name) const {
  SmallVector<StringRef, 64> Names(llvm::make_first_range(Passes));
  if (llvm::is_contained(Names, Name))
    return Error::success();
  return makeError("no pass named '" + Name + "' ran" +
                   suggestion(Name, Names));
}

void PassInstruments::printTimes(raw_ostream &OS) const {
  std::vector<std::pair<double, StringRef>> Rows;
  double Total = 0;
  for (const auto &[Name, Totals] : Passes) {
    Rows.emplace_back(Totals.Seconds, Name);
    Total += Totals.Seconds;
  }
  llvm::sort(Rows, std::greater<>());
  Rows.emplace_back(Total, "total");
  OS << "        ms  share  pass\n";
  for (const auto &[Seconds, Name] : Rows)
    OS << llvm::format("%10.3f %5.1f%%  ", Seconds * 1000,
                       Total > 0 ? 100 * Seconds / Total : 0)
       << Name << '\n';
}

void PassInstruments::printStatistics(raw_ostream &OS) const {
  OS << "    runs  changed     idle  pass\n";
  for (const auto &[Name, Totals] : Passes)
    OS << llvm::format("%8u %8u %8u  ", Totals.Runs, Totals.Changes,
                       Totals.IdleEdits)
       << Name << '\n';
  OS << "computed   reused  analysis\n";
  for (const auto &[Name, Totals] : Analyses)
    OS << llvm::format("%8u %8u  ", Totals.Computations, Totals.Reuses) << Name
       << '\n';
}
