// The ways in which a search changes a recipe.

#include "Recipe.h"

#include "llvm/ADT/SmallSet.h"

namespace nir::exec {

static void turnKnob(Setting &S, Random &Source) {
  S.Choice = (S.Choice + 1 + Source.below(S.NumChoices - 1)) % S.NumChoices;
}

size_t Recipe::countDistinctIntegers() const {
  llvm::SmallSet<uint8_t, 16> Seen;
  for (const auto &[K, S] : Settings)
    if (K.About == Knob::Integer)
      Seen.insert(S.Choice);
  return Seen.size();
}

bool Recipe::turnKnobs(const TagSet &Parts, Random &Source) {
  SmallVector<Setting *> Involved;
  for (auto &[K, S] : Settings)
    if (Parts[S.Part])
      Involved.push_back(&S);
  if (Involved.empty())
    return false;
  for (unsigned Turns = 1 + Source.below(1 + Involved.size() / 3); Turns > 0;
       --Turns)
    turnKnob(*Involved[Source.below(Involved.size())], Source);
  return true;
}

bool Recipe::lowerIntegers(const TagSet &Parts, Random &Source) {
  SmallVector<Setting *> Involved;
  for (auto &[K, S] : Settings)
    if (K.About == Knob::Integer && Parts[S.Part] && S.Choice > 1)
      Involved.push_back(&S);
  // Indices and counts of all kinds are safe among the first few values.
  constexpr unsigned NumSmall = 4;
  for (size_t Turns = (Involved.size() + 1) / 2; Turns > 0; --Turns) {
    uint8_t &Choice = Involved[Source.below(Involved.size())]->Choice;
    Choice = 1 + Source.below(std::clamp<unsigned>(Choice, 2, NumSmall) - 1);
  }
  return !Involved.empty();
}

void Recipe::turnKnobsAlike(Random &Source) {
  constexpr Knob::Topic Topics[] = {Knob::Perspective, Knob::SamplerState,
                                    Knob::Attribute,   Knob::ArrayFloats,
                                    Knob::Tone,        Knob::ArrayIntegers,
                                    Knob::ImageSize};
  for (Knob::Topic About : Topics)
    if (uint64_t Choice = Source.next(); Source.below(3) == 0)
      for (auto &[K, S] : Settings)
        S.Choice = K.About == About ? Choice % S.NumChoices : S.Choice;
}

} // namespace nir::exec
