// The ways in which a search changes its choices.

#include "ScenarioChoices.h"

#include "llvm/ADT/SmallSet.h"

#include <cmath>

namespace nir::exec {

static void turnKnob(Setting &S, Random &Source) {
  S.Choice = (S.Choice + 1 + Source.below(S.NumChoices - 1)) % S.NumChoices;
}

void ScenarioChoices::dropNudges(Tag Part) {
  llvm::erase_if(Nudges, [&](const Nudge &N) { return N.Part == Part; });
}

size_t ScenarioChoices::countDistinctIntegers() const {
  llvm::SmallSet<uint8_t, 16> Seen;
  for (const auto &[K, S] : Settings)
    if (K.About == Knob::Integer)
      Seen.insert(S.Choice);
  return Seen.size();
}

bool ScenarioChoices::turnKnobs(const TagSet &Parts, Random &Source) {
  SmallVector<Setting *> Involved;
  for (auto &[K, S] : Settings)
    if (Parts[S.Part])
      Involved.push_back(&S);
  if (Involved.empty())
    return false;
  for (unsigned Turns = 1 + Source.below(1 + Involved.size() / 3); Turns > 0;
       --Turns) {
    Setting &S = *Involved[Source.below(Involved.size())];
    turnKnob(S, Source);
    dropNudges(S.Part);
  }
  return true;
}

bool ScenarioChoices::lowerIntegers(const TagSet &Parts, Random &Source) {
  SmallVector<Setting *> Involved;
  for (auto &[K, S] : Settings)
    if (K.About == Knob::Integer && Parts[S.Part] && S.Choice > 1)
      Involved.push_back(&S);
  // Indices and counts of all kinds are safe among the first few values.
  constexpr unsigned NumSmall = 4;
  for (size_t Turns = (Involved.size() + 1) / 2; Turns > 0; --Turns) {
    Setting &S = *Involved[Source.below(Involved.size())];
    S.Choice =
        1 + Source.below(std::clamp<unsigned>(S.Choice, 2, NumSmall) - 1);
    dropNudges(S.Part);
  }
  return !Involved.empty();
}

void ScenarioChoices::turnKnobsAlike(Random &Source) {
  constexpr Knob::Topic Topics[] = {Knob::Perspective, Knob::SamplerState,
                                    Knob::Attribute,   Knob::ArrayFloats,
                                    Knob::Tone,        Knob::ArrayIntegers,
                                    Knob::ImageSize};
  for (Knob::Topic About : Topics)
    if (uint64_t Choice = Source.next(); Source.below(3) == 0)
      for (auto &[K, S] : Settings)
        S.Choice = K.About == About ? Choice % S.NumChoices : S.Choice;
}

void ScenarioChoices::restyle(Style New) {
  constexpr Knob::Topic Topics[] = {Knob::Float,     Knob::ArrayFloats,
                                    Knob::Attribute, Knob::Tone,
                                    Knob::ImageSize, Knob::Instances};
  UsualStyle = New;
  std::erase_if(Settings, [&](const auto &Entry) {
    return llvm::is_contained(Topics, Entry.first.About);
  });
}

/// Where an operand that is now `From` should go, to meet or to pass `To`.
static double aimAt(double From, double To, bool IsInteger, Random &Source) {
  double Onwards = To < From ? -1 : 1;
  if (IsInteger)
    return To + Onwards * std::array{0, 0, 1, -1}[Source.below(4)];
  double Scale = std::abs(To != 0 ? To : From != 0 ? From : 1);
  return To + Onwards * Scale * Source.between(0.5, 1.5) *
                  std::array{0.0, -0.05, 0.05, 0.05, 0.5, 0.5}[Source.below(6)];
}

bool ScenarioChoices::closeGap(const Standoff &Gap, Random &Source) {
  SmallVector<std::pair<unsigned, Tag>> Candidates;
  for (unsigned Side : {0, 1})
    for (size_t Part = NumLaunchTags; Part < TagSet().size(); ++Part)
      if (Gap.Sources[Side][Part])
        Candidates.emplace_back(Side, Part);
  if (Candidates.empty() || !std::isfinite(Gap.Values[0] - Gap.Values[1]))
    return false;
  auto [Side, Part] = Candidates[Source.below(Candidates.size())];
  double From = Gap.Values[Side];
  double To = aimAt(From, Gap.Values[1 - Side], Gap.OfIntegers, Source);
  // The operand may be the input itself, a multiple of it, or a sum with it.
  Nudge New = {Part, 0xFF, 1, To - From};
  if (unsigned Guess = Source.below(8); Guess < 2)
    New = {Part, 0xFF, 0, To};
  else if (Guess < 5 && From != 0)
    New = {Part, 0xFF, To / From, 0};
  else if (Guess == 7)
    New.Offset = From - To;
  if (Source.below(4) == 0)
    New.Positions = Source.next();
  Nudges.push_back(New);
  return true;
}

void ScenarioChoices::addGroups(const TagSet &Parts, Random &Source) {
  // Sizes that reach past a workgroup, and are no strain on a kernel's loops.
  constexpr double Sizes[] = {70, 131, 259, 520, 1030, 2053};
  double Size = Sizes[Source.below(std::size(Sizes))];
  for (auto &[K, S] : Settings)
    if (K.About == Knob::Groups && Parts[S.Part])
      S.Choice = 1 + Source.below(S.NumChoices - 1);
    else if (K.About == Knob::Integer && Parts[S.Part] && Source.below(2))
      Nudges.push_back({S.Part, 0xFF, 0, Size});
}

} // namespace nir::exec
