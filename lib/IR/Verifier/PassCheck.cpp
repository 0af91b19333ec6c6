#include "PassCheck.h"

#include "nir/IR/Verifier/Fingerprint.h"

using namespace nir;

void nir::forEachUnit(const IRUnit &Root,
                      function_ref<void(const IRUnit &)> Visit) {
  Visit(Root);
  Root.forEachChild([&](const IRUnit &Child) { forEachUnit(Child, Visit); });
}

void PassCheck::takeFingerprint(const IRUnit &Unit) {
  Unit.Checked.Stamp = Unit.changes().stamp();
  Unit.Checked.Fingerprint = Unit.fingerprintOwnPart();
}

/// The stamp counts too: it moves when something around the unit changes.
uint64_t PassCheck::ownState(const IRUnit &Unit) {
  Fingerprint State;
  State.add(Unit.Checked.Stamp, Unit.Checked.Fingerprint);
  return State.value();
}

uint64_t PassCheck::wholeState(const IRUnit &Unit) {
  uint64_t Sum = 0;
  forEachUnit(Unit, [&](const IRUnit &Part) { Sum += ownState(Part); });
  return Sum;
}

PassCheck::PassCheck(const IRUnit &Root) : Root(Root) {
  forEachUnit(Root, [&](const IRUnit &Unit) {
    if (Unit.Checked.Stamp != Unit.changes().stamp())
      takeFingerprint(Unit);
    Before.push_back({&Unit, Unit.Checked.Stamp, Unit.Checked.Fingerprint});
  });
  llvm::sort(Before, [](const Sighting &A, const Sighting &B) {
    return std::less()(A.Unit, B.Unit);
  });
}

Error PassCheck::verify(const IRUnit &Unit) {
  uint64_t State = wholeState(Unit);
  if (State == Unit.Checked.VerifiedState)
    return Error::success();
  if (Error Invalid = Unit.verifyOwnPart())
    return Invalid;
  Unit.Checked.VerifiedState = State;
  return Error::success();
}

Error PassCheck::checkRecord(const IRUnit &Unit) const {
  if (const char *Stale = std::exchange(Unit.Checked.StaleAnalysis, nullptr))
    return makeError(Unit.label() + ": a snapshot of analysis '" + Stale +
                     "' was " + Unit.Checked.StaleUse);
  const Sighting *Old = llvm::partition_point(
      Before, [&](const Sighting &S) { return std::less()(S.Unit, &Unit); });
  if (Old != Before.end() && Old->Unit == &Unit &&
      Old->Stamp == Unit.Checked.Stamp &&
      Old->Fingerprint != Unit.Checked.Fingerprint)
    return makeError(Unit.label() + " changed, but no change was recorded");
  return Error::success();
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

Error PassCheck::checkAnalyses(const IRUnit &Unit, uint64_t Surroundings) {
  const bool OthersChanged =
      std::exchange(Unit.Checked.Surroundings, Surroundings) != Surroundings;
  auto IsInDoubt = [&](const IRUnit::CachedAnalysis &Entry) {
    return Unit.isValid(Entry) &&
           (OthersChanged || Entry.KnownRightAt != Unit.Checked.Stamp);
  };
  if (llvm::none_of(Unit.Cache, IsInDoubt))
    return Error::success();

  // Recomputing touches the cache; the statistics should not show that.
  auto Saved = Unit.Cache;
  std::string Problem;
  for (IRUnit::CachedAnalysis &Entry : Saved) {
    if (!IsInDoubt(Entry))
      continue;
    auto TextOf = [&](const void *Result) {
      return printedText(
          [&](raw_ostream &OS) { Entry.Info->Print(Result, OS, Unit); });
    };
    std::string Cached = TextOf(Entry.Result.get());
    std::string Fresh = TextOf(Entry.Info->Compute(Unit).get());
    if (Cached != Fresh) {
      Problem = Unit.label() + ": analysis '" + Entry.Info->Name +
                "' is held valid but differs from a fresh one" +
                firstDifference(Cached, Fresh);
      break;
    }
    Entry.KnownRightAt = Unit.Checked.Stamp;
  }
  Unit.Cache = std::move(Saved);
  return Problem.empty() ? Error::success() : makeError(Problem);
}

Error PassCheck::finish() const {
  SmallVector<const IRUnit *, 8> Units;
  forEachUnit(Root, [&](const IRUnit &Unit) {
    takeFingerprint(Unit);
    Units.push_back(&Unit);
  });
  for (const IRUnit *Unit : Units)
    if (Error Invalid = verify(*Unit))
      return Invalid;
  const uint64_t Whole = wholeState(Root);
  for (const IRUnit *Unit : Units) {
    if (Error Hidden = checkRecord(*Unit))
      return Hidden;
    if (Error Stale = checkAnalyses(*Unit, Whole - ownState(*Unit)))
      return Stale;
  }
  return Error::success();
}
