#include "nir/IR/IRUnit.h"

#include "llvm/Support/ErrorHandling.h"

using namespace nir;

IRUnit::~IRUnit() = default;

std::string IRUnit::text() const {
  return printedText([&](raw_ostream &OS) { print(OS); });
}

uint64_t IRUnit::totalChanges() const {
  uint64_t Total = Changes.stamp();
  forEachChild([&](const IRUnit &Child) { Total += Child.totalChanges(); });
  return Total;
}

Error IRUnit::verify() const {
  Error Result = verifyOwnPart();
  forEachChild([&](const IRUnit &Child) {
    if (!Result)
      Result = Child.verify();
  });
  return Result;
}

std::shared_ptr<const void> IRUnit::lookUp(const AnalysisInfo &Info) const {
  size_t Index = 0;
  while (Index != Cache.size() && Cache[Index].Info != &Info)
    ++Index;
  if (Index == Cache.size())
    Cache.emplace_back().Info = &Info;

  if (isValid(Cache[Index])) {
    ++Cache[Index].Reuses;
    return Cache[Index].Result;
  }
  // Computing may ask for other analyses, and so move the entries.
  std::shared_ptr<const void> Result = Info.Compute(*this);
  CachedAnalysis &Entry = Cache[Index];
  Entry.Result = Result;
  Entry.Stamp = Changes.stamp(Info.Reads);
  Entry.KnownRightAt = Changes.stamp();
  ++Entry.Computations;
  return Result;
}

void nir::reportStaleAnalysis(const AnalysisInfo &Info, const IRUnit &Unit) {
  llvm::report_fatal_error(Twine("analysis '") + Info.Name + "' of " +
                               Unit.label() +
                               " was used after a change that spoils it",
                           /*gen_crash_diag=*/false);
}
