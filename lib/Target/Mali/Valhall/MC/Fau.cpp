#include "nir/Target/Mali/Valhall/Fau.h"

namespace nir::valhall {

const char *describe(FauRule Rule) {
  static constexpr const char *Texts[] = {
      "the uniform operands are legal",
      "uniform and special sources must lie in one page",
      "uniform and special sources must lie in one 64-bit slot",
      "at most two different words may be uniforms, specials or immediates",
      "a message may read three words, of two slots, of which one is special",
      "a message cannot read warp_id or a special value of page 3"};
  return Texts[unsigned(Rule)];
}

FauBudget::FauBudget(Opcode Op)
    : IsMessage(opInfo(Op).isMessage()),
      HasAluLimits(!IsMessage || Op == Opcode::ATEST || Op == Opcode::BLEND) {}

FauRule FauBudget::add(Source S, unsigned Words) {
  if (S.isRegister() || (S.Kind == SourceKind::Immediate && !HasAluLimits))
    return FauRule::Satisfied;
  FauBudget Grown = *this;
  FauRule Broken = Grown.count(S, Words);
  if (Broken == FauRule::Satisfied)
    *this = Grown;
  return Broken;
}

FauRule FauBudget::count(Source S, unsigned Words) {
  bool HasSlot = S.Kind != SourceKind::Immediate;
  bool IsSpecial = S.Kind == SourceKind::Special;
  if (HasSlot) {
    if (Page != NoPage && Page != S.page())
      return FauRule::OnePage;
    Page = S.page();
  }
  if (IsMessage && IsSpecial &&
      (S.page() == 3 || S.specialValue() == SpecialValue::WarpId))
    return FauRule::MessageSpecial;

  for (unsigned Word = 0; Word < (HasSlot ? Words : 1); ++Word) {
    uint16_t Key = 256 * unsigned(S.Kind) + S.Index + Word;
    bool NewWord = true, NewSlot = HasSlot;
    for (unsigned I = 0; I < NumWords; ++I) {
      NewWord &= Seen[I] != Key;
      NewSlot &= Seen[I] / 2 != Key / 2;
    }
    if (NewWord)
      Seen[NumWords++] = Key;
    NumSlots += NewSlot;
    NumSpecialSlots += NewSlot && IsSpecial;
  }

  if (!HasAluLimits)
    return NumSlots > 2 || NumSpecialSlots > 1 || NumWords > 3
               ? FauRule::MessageLimit
               : FauRule::Satisfied;
  if (NumSlots > 1)
    return FauRule::OneSlot;
  return NumWords > 2 ? FauRule::TwoWords : FauRule::Satisfied;
}

FauRule checkFau(const Instruction &I) {
  const OpInfo &Info = I.info();
  FauBudget Budget(I.Op);
  for (unsigned S = 0; S < Info.NumSources; ++S)
    if (FauRule Broken = Budget.add(I.Sources[S], Info.Sources[S].Words);
        Broken != FauRule::Satisfied)
      return Broken;
  return FauRule::Satisfied;
}

} // namespace nir::valhall
