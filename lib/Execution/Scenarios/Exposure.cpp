// Combining and summing up the features of runs.

#include "nir/Execution/Scenarios/Exposure.h"

#include "llvm/ADT/Hashing.h"

#include <bit>
#include <unordered_map>

namespace nir::exec {

/// Alike for the misses of instructions that two pipelines have in common.
static size_t fingerprint(const NearMiss &Miss) {
  auto [A, B] = Miss.Compared ? Miss.Compared->Values : std::array{0.0, 0.0};
  return llvm::hash_combine(
      Miss.Feature % feature::PerSite, std::hash<TagSet>()(Miss.Sources),
      std::bit_cast<uint64_t>(A), std::bit_cast<uint64_t>(B));
}

Exposure combine(const Exposure &First, const Exposure &Second) {
  llvm::BitVector None(2 * std::max(First.Shown.size(), Second.Shown.size()));
  Exposure Both = {None, None, {}, First.Read | Second.Read, First.Blamed};
  std::unordered_map<size_t, int> Surplus;
  for (const NearMiss &Miss : First.NearMisses)
    ++Surplus[fingerprint(Miss)];
  for (const NearMiss &Miss : Second.NearMisses)
    --Surplus[fingerprint(Miss)];

  for (bool IsSecond : {false, true}) {
    const Exposure &Own = IsSecond ? Second : First;
    auto Renumber = [&](uint32_t Feature) {
      return Feature +
             (Feature / feature::PerSite + IsSecond) * feature::PerSite;
    };
    for (uint32_t Feature : Own.Possible.set_bits())
      Both.Possible.set(Renumber(Feature));
    for (uint32_t Feature : Own.Shown.set_bits())
      Both.Shown.set(Renumber(Feature));
    for (NearMiss Miss : Own.NearMisses) {
      int Count = Surplus[fingerprint(Miss)];
      Miss.Unmatched = IsSecond ? Count < 0 : Count > 0;
      Miss.Feature = Renumber(Miss.Feature);
      if (Miss.Unmatched || !IsSecond)
        Both.NearMisses.push_back(Miss);
    }
  }
  return Both;
}

Blindness countBlindSpots(const llvm::BitVector &Possible,
                          const llvm::BitVector &Shown) {
  Blindness Count;
  for (uint32_t Site = 0; Site < Possible.size() / feature::PerSite; ++Site) {
    bool Ran = false;
    bool Showed = false;
    for (unsigned Index = 0; Index < feature::NumOperands; ++Index) {
      Ran |= Possible[feature::ofOperand(Site, Index)];
      Showed |= Shown[feature::ofOperand(Site, Index)];
    }
    auto Lacks = [&](feature::Outcome Way) {
      return Possible[feature::ofOutcome(Site, Way)] &&
             !Shown[feature::ofOutcome(Site, Way)];
    };
    Count.Hidden += Ran && !Showed;
    Count.OneSided +=
        Showed && (Lacks(feature::OneWay) || Lacks(feature::OtherWay));
  }
  return Count;
}

} // namespace nir::exec
