// Keeps track of the features shown so far, and covers them with few trials.

#include "KeptAttempts.h"

namespace nir::exec {

static size_t countFeaturesBeyond(const Trial &T,
                                  const llvm::BitVector &Known) {
  return llvm::BitVector(T.Facts.Exposed.Shown).reset(Known).count();
}

size_t KeptAttempts::consider(const std::shared_ptr<const Attempt> &New) {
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
  // One sight of what only one pipeline has may be a coincidence.
  constexpr unsigned UnmatchedTries = 4;
  llvm::erase_if(Goals, [&](const Goal &G) {
    return Shown[G.Wanted.Feature] &&
           (!G.Wanted.Unmatched || G.Tries >= UnmatchedTries);
  });
  return Gain;
}

bool KeptAttempts::showEnough() const {
  constexpr double AmpleShare = 0.98;
  return Shown.count() >= AmpleShare * Possible.count();
}

const Goal *KeptAttempts::nextGoal(Random &Source) {
  // A condition may hide any amount of code, and an operand hides little. What
  // only one of two pipelines has is where they are likeliest to differ.
  auto Staleness = [](const Goal *G) {
    const NearMiss &Miss = G->Wanted;
    bool IsMinor = Miss.Of == NearMiss::Operand || Miss.Of == NearMiss::Edge;
    return (G->Tries + 1) * (IsMinor ? 4 : 1) * (Miss.Unmatched ? 1 : 8);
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
  // The same is tried for all goals with the same sources and operands.
  for (Goal &G : Goals)
    G.Tries += G.Wanted.Sources == Chosen->Wanted.Sources &&
               G.Wanted.Compared == Chosen->Wanted.Compared;
  return Chosen;
}

std::vector<Trial>
KeptAttempts::select(ArrayRef<std::shared_ptr<const Attempt>> First,
                     unsigned Limit) const {
  std::vector<Trial> Chosen;
  llvm::BitVector Covered;
  for (const std::shared_ptr<const Attempt> &A : First) {
    Chosen.push_back(A->Result);
    Covered |= A->Result.Facts.Exposed.Shown;
  }
  while (Chosen.size() < Limit && Chosen.front().Fault.empty()) {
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
