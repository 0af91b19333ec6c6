// Keeps track of the features shown so far, and covers them with few trials.

#include "Findings.h"

namespace nir::exec {

static size_t countFeaturesBeyond(const Trial &T,
                                  const llvm::BitVector &Known) {
  return llvm::BitVector(T.Facts.Exposed.Shown).reset(Known).count();
}

size_t Findings::consider(const std::shared_ptr<const Attempt> &New) {
  const Trial &T = New->Result;
  size_t Gain = T.Fault.empty() && T.Tally.Checked > 0
                    ? countFeaturesBeyond(T, Shown)
                    : 0;
  if (Gain == 0)
    return 0;
  Kept.push_back(New);
  Possible |= T.Facts.Exposed.Possible;
  Shown |= T.Facts.Exposed.Shown;
  Aimed.resize(Shown.size());
  for (const NearMiss &Miss : T.Facts.Exposed.NearMisses)
    if (!Aimed[Miss.Feature] && Miss.Sources.any()) {
      Aimed.set(Miss.Feature);
      Goals.push_back({Miss, New});
    }
  llvm::erase_if(Goals, [&](const Goal &G) { return Shown[G.Wanted.Feature]; });
  return Gain;
}

bool Findings::areAmple() const {
  constexpr double AmpleShare = 0.98;
  return Shown.count() >= AmpleShare * Possible.count();
}

const Goal *Findings::nextGoal(Random &Source) {
  // A condition may hide any amount of code, and an operand hides little.
  auto Staleness = [](const Goal *G) {
    return (G->Tries + 1) * (G->Wanted.OfCondition ? 1 : 4);
  };
  Goal *Chosen = nullptr;
  unsigned NumLikeIt = 0;
  for (Goal &G : Goals) {
    if (Chosen && Staleness(&G) > Staleness(Chosen))
      continue;
    NumLikeIt =
        Chosen && Staleness(&G) == Staleness(Chosen) ? NumLikeIt + 1 : 1;
    if (Source.below(NumLikeIt) == 0)
      Chosen = &G;
  }
  // The same knobs are turned for all goals with the same sources.
  for (Goal &G : Goals)
    G.Tries += G.Wanted.Sources == Chosen->Wanted.Sources;
  return Chosen;
}

std::vector<Trial> Findings::select(const Trial &First, unsigned Limit) const {
  std::vector<Trial> Chosen = {First};
  llvm::BitVector Covered = First.Facts.Exposed.Shown;
  while (Chosen.size() < Limit && First.Fault.empty()) {
    const Trial *Next = nullptr;
    size_t MostGain = 0;
    for (const std::shared_ptr<const Attempt> &A : Kept) {
      size_t Gain = countFeaturesBeyond(A->Result, Covered);
      if (Gain > MostGain) {
        Next = &A->Result;
        MostGain = Gain;
      }
    }
    if (!Next)
      break;
    Covered |= Next->Facts.Exposed.Shown;
    Chosen.push_back(*Next);
  }
  return Chosen;
}

} // namespace nir::exec
