#include "nir/IR/PassInstruments.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/xxhash.h"

#include <chrono>

using namespace nir;

uint64_t nir::totalChanges(const IRUnit &Unit) {
  uint64_t Total = Unit.changes().stamp();
  Unit.forEachChild([&](const IRUnit &Child) { Total += totalChanges(Child); });
  return Total;
}

static void forEachUnit(const IRUnit &Root,
                        function_ref<void(const IRUnit &)> Visit) {
  Visit(Root);
  Root.forEachChild([&](const IRUnit &Child) { forEachUnit(Child, Visit); });
}

/// Hashing the text covers every field that the printer shows, and no address.
uint64_t PassInstruments::structuralHash(const IRUnit &Unit) {
  llvm::SmallString<0> Text;
  llvm::raw_svector_ostream OS(Text);
  Unit.printOwnPart(OS);
  Unit.CheckedStamp = Unit.changes().stamp();
  return Unit.CheckedHash = llvm::xxHash64(Text.str());
}

static double secondsNow() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

static std::string firstDifference(StringRef Cached, StringRef Fresh) {
  while (!Cached.empty() || !Fresh.empty()) {
    auto CachedLines = Cached.split('\n');
    auto FreshLines = Fresh.split('\n');
    if (CachedLines.first != FreshLines.first)
      return ("\n  cached: " + CachedLines.first +
              "\n  fresh:  " + FreshLines.first)
          .str();
    Cached = CachedLines.second;
    Fresh = FreshLines.second;
  }
  return "";
}

Error PassInstruments::checkAnalyses(const IRUnit &Unit) {
  // Recomputing touches the cache; the statistics should not show that.
  auto Saved = Unit.Cache;
  std::string Problem;
  for (const IRUnit::CachedAnalysis &Entry : Saved) {
    if (!Unit.isValid(Entry))
      continue;
    auto TextOf = [&](const void *Result) {
      std::string Text;
      llvm::raw_string_ostream OS(Text);
      Entry.Info->Print(Result, OS, Unit);
      return Text;
    };
    std::string Difference = firstDifference(
        TextOf(Entry.Result.get()), TextOf(Entry.Info->Compute(Unit).get()));
    if (Difference.empty())
      continue;
    Problem = Unit.label() + ": analysis '" + Entry.Info->Name +
              "' is held valid but differs from a fresh one" + Difference;
    break;
  }
  Unit.Cache = std::move(Saved);
  return Problem.empty() ? Error::success() : makeError(Problem);
}

Error PassInstruments::check(const IRUnit &Unit, ArrayRef<Fingerprint> Before,
                             PassTotals &Totals) const {
  if (Error Invalid = Unit.verify())
    return Invalid;

  llvm::SmallVector<const IRUnit *, 8> Units;
  forEachUnit(Unit, [&](const IRUnit &U) { Units.push_back(&U); });
  bool Edited = false;
  bool Differs = Units.size() != Before.size();
  for (const IRUnit *U : Units) {
    const auto *Old = llvm::partition_point(
        Before, [&](const Fingerprint &F) { return std::less()(F.Unit, U); });
    if (Old == Before.end() || Old->Unit != U) {
      Differs = true;
      continue;
    }
    bool Recorded = U->changes().stamp() != Old->Stamp;
    bool Same = structuralHash(*U) == Old->Hash;
    if (!Same && !Recorded)
      return makeError(U->label() + " changed, but no change was recorded");
    Edited |= Recorded;
    Differs |= !Same;
    if (Error Stale = checkAnalyses(*U))
      return Stale;
  }

  if (Edited && !Differs) {
    ++Totals.IdleEdits;
    if (Options.RejectIdleEdits)
      return makeError(Unit.label() + " was edited, but is the same as before");
  }
  return Error::success();
}

void PassInstruments::collectAnalysisTotals(const IRUnit &Unit) {
  forEachUnit(Unit, [&](const IRUnit &U) {
    for (IRUnit::CachedAnalysis &Entry : U.Cache) {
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

  std::vector<Fingerprint> Before;
  if (Options.Verify) {
    forEachUnit(Unit, [&](const IRUnit &U) {
      uint64_t Stamp = U.changes().stamp();
      Before.push_back(
          {&U, Stamp,
           Stamp == U.CheckedStamp ? U.CheckedHash : structuralHash(U)});
    });
    llvm::sort(Before, [](const Fingerprint &A, const Fingerprint &B) {
      return std::less()(A.Unit, B.Unit);
    });
  }

  uint64_t ChangesBefore = totalChanges(Unit);
  double OuterNested = std::exchange(NestedSeconds, 0);
  double Started = secondsNow();
  bool Succeeded = Body();
  PassTotals &Totals = Passes[Info.Name];
  Totals.Seconds += secondsNow() - Started - NestedSeconds;
  if (!Succeeded)
    return Error::success();

  bool Changed = totalChanges(Unit) != ChangesBefore;
  ++Totals.Runs;
  Totals.Changes += Changed;
  if (Options.PrintAfterAll || (Options.PrintChanged && Changed) ||
      llvm::is_contained(Options.PrintAfter, Info.Name))
    dump("After", Info, Unit);

  Error Result =
      Options.Verify ? check(Unit, Before, Totals) : Error::success();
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
