// Grants the most frequent wishes for uniform slots first.

#include "UniformSlots.h"

#include "nir/Target/Mali/Valhall/Instruction.h"

#include <numeric>

namespace nir::valhall {

using mali::Operand;

// The keys below are one-to-one, and stirred because a DenseMap goes by their
// lowest bits.

UniformSlots::WordId UniformSlots::wishForWord(Operand Word) {
  auto [Entry, IsNew] = WordIds.try_emplace(
      uint64_t(Word.Payload ^ Word.Payload >> 20) << 1 | Word.isImmediate(),
      Words.size());
  if (IsNew)
    Words.push_back({Word.word()});
  ++Words[Entry->second].Count;
  return Entry->second;
}

UniformSlots::PairId UniformSlots::wishForPair(WordId Low, WordId High,
                                               Order Wanted) {
  if (Wanted == Order::Any &&
      std::pair(Words[High].Word.isImmediate(), Words[High].Word.Payload) <
          std::pair(Words[Low].Word.isImmediate(), Words[Low].Word.Payload))
    std::swap(Low, High);
  auto [Entry, IsNew] = PairIds.try_emplace(
      uint64_t(Low) << 32 | uint32_t(High + Low * 64), Pairs.size());
  if (IsNew)
    Pairs.push_back({Low, High, Wanted});
  PairWish &Pair = Pairs[Entry->second];
  Pair.Wanted = std::max(Pair.Wanted, Wanted);
  ++Pair.Count;
  return Entry->second;
}

bool UniformSlots::isPilotResult(WordId Word) const {
  return Word != NoWord && !Words[Word].Word.isImmediate() &&
         Words[Word].Word.Payload >= unplaced::FirstPilotResult;
}

bool UniformSlots::isWaiting(WordId Word) const {
  return Word != NoWord && Words[Word].Chosen && Words[Word].Slot == NoSlot;
}

unsigned UniformSlots::freeWords() const {
  return MaxUniformWords - NumPlaced - NumWaiting;
}

void UniformSlots::put(WordId Word, unsigned SlotIndex, unsigned Half) {
  if (Word == NoWord)
    return;
  Slots[SlotIndex][Half] = Word;
  ++NumPlaced;
  NumWaiting -= isWaiting(Word);
  if (Words[Word].Slot == NoSlot)
    Words[Word].Slot = SlotIndex;
}

uint8_t UniformSlots::addSlot(WordId Low, WordId High) {
  Slots.push_back({NoWord, NoWord});
  put(Low, Slots.size() - 1, 0);
  put(High, Slots.size() - 1, 1);
  return Slots.size() - 1;
}

/// Constants take the room that uniforms leave.
void UniformSlots::chooseWords() {
  SmallVector<WordId, 64> Constants;
  for (WordId Word = 0; Word != Words.size(); ++Word)
    if (Words[Word].Word.isImmediate())
      Constants.push_back(Word);
  if (Constants.size() > freeWords()) {
    llvm::sort(Constants, [&](WordId A, WordId B) {
      return std::pair(Words[B].Count, A) < std::pair(Words[A].Count, B);
    });
    Constants.resize(freeWords());
  }
  for (WordId Word : Constants)
    Words[Word].Chosen = true;
  NumWaiting += Constants.size();
}

void UniformSlots::placePairs() {
  SmallVector<PairId, 64> ByMerit(Pairs.size());
  std::iota(ByMerit.begin(), ByMerit.end(), 0);
  llvm::sort(ByMerit, [&](PairId A, PairId B) {
    return std::tuple(Pairs[B].Wanted == Order::Required, Pairs[B].Count, A) <
           std::tuple(Pairs[A].Wanted == Order::Required, Pairs[A].Count, B);
  });
  for (PairId Id : ByMerit) {
    PairWish &Pair = Pairs[Id];
    if (uint8_t Old = Words[Pair.Low].Slot;
        Old != NoSlot && Slots[Old][0] == Pair.Low &&
        (Pair.High == NoWord || Slots[Old][1] == Pair.High)) {
      Pair.Slot = Old;
      continue;
    }
    unsigned ExtraWords = !isWaiting(Pair.Low) +
                          (Pair.High != NoWord &&
                           (Pair.High == Pair.Low || !isWaiting(Pair.High)));
    if (ExtraWords <= freeWords() && Slots.size() < MaxUniformWords / 2)
      Pair.Slot = addSlot(Pair.Low, Pair.High);
  }
}

/// The pilot's results come first and in order, so that it can store them four
/// at a time from the registers in which it has loaded them.
void UniformSlots::placeSingles() {
  SmallVector<WordId, 64> Waiting;
  for (WordId Word = 0; Word != Words.size(); ++Word)
    if (isWaiting(Word))
      Waiting.push_back(Word);
  auto Rank = [&](WordId Word) {
    return std::tuple(!isPilotResult(Word), Words[Word].Word.isImmediate(),
                      Words[Word].Word.Payload);
  };
  llvm::sort(Waiting, [&](WordId A, WordId B) { return Rank(A) < Rank(B); });

  for (unsigned Index = 0; Index != Slots.size() && !Waiting.empty(); ++Index)
    if (Slots[Index][1] == NoWord)
      put(Waiting.pop_back_val(), Index, 1);
  for (size_t Index = 0; Index < Waiting.size(); Index += 2)
    addSlot(Waiting[Index],
            Index + 1 < Waiting.size() ? Waiting[Index + 1] : NoWord);
}

/// Slots that the pilot fills go together, so that its stores are wide.
void UniformSlots::numberSlots(unsigned PinnedSlots) {
  SmallVector<uint64_t, 64> Ranks;
  for (unsigned Index = 0; Index != Slots.size(); ++Index) {
    auto [Low, High] = Slots[Index];
    uint64_t Rank = 3 - isPilotResult(Low) - isPilotResult(High);
    Rank = Rank << 32 | (Rank == 1 ? Words[Low].Word.Payload : 0);
    Ranks.push_back((Index < PinnedSlots ? 0 : Rank) << 8 | Index);
  }
  llvm::sort(Ranks);
  Numbers.resize(Slots.size());
  for (unsigned Number = 0; Number != Ranks.size(); ++Number)
    Numbers[uint8_t(Ranks[Number])] = Number;
}

Error UniformSlots::place(unsigned PinnedPushWords) {
  for (unsigned Word = 0; Word < PinnedPushWords; Word += 2) {
    WordId Low = wishForWord(unplaced::pushConstant(Word));
    addSlot(Low, wishForWord(unplaced::pushConstant(Word + 1)));
  }
  unsigned PinnedSlots = Slots.size();
  for (WordWish &Wish : Words)
    if (!Wish.Word.isImmediate() && Wish.Slot == NoSlot) {
      Wish.Chosen = true;
      ++NumWaiting;
    }
  if (NumPlaced + NumWaiting > MaxUniformWords)
    return makeError("it reads " + Twine(NumPlaced + NumWaiting) +
                     " uniform words, and Valhall has " +
                     Twine(MaxUniformWords));
  chooseWords();
  placePairs();
  placeSingles();
  numberSlots(PinnedSlots);
  return Error::success();
}

std::optional<unsigned> UniformSlots::placeOf(WordId Word, PairId Pair) const {
  bool InPair =
      isGranted(Pair) && (Pairs[Pair].Low == Word || Pairs[Pair].High == Word);
  uint8_t Index = InPair ? Pairs[Pair].Slot : Words[Word].Slot;
  if (Index == NoSlot)
    return std::nullopt;
  return 2 * Numbers[Index] + (Slots[Index][0] != Word);
}

static UniformWord describeUniform(Operand Word) {
  if (Word.isImmediate())
    return UniformWord::constant(Word.Payload);
  if (Word.Payload < unplaced::FirstSystemValue)
    return UniformWord::pushConstant(4 * Word.Payload);
  if (Word.Payload >= unplaced::FirstPilotResult)
    return UniformWord::pilotResult();
  uint32_t Index = Word.Payload - unplaced::FirstSystemValue;
  return UniformWord::system(SystemValue(Index / 16), Index % 16);
}

UniformTable UniformSlots::table() const {
  UniformTable Table;
  Table.Words.resize(2 * Slots.size());
  for (unsigned Index = 0; Index != Table.Words.size(); ++Index) {
    WordId Word = Slots[Index / 2][Index % 2];
    if (Word == NoWord)
      continue;
    unsigned Place = 2 * Numbers[Index / 2] + Index % 2;
    Table.Words[Place] = describeUniform(Words[Word].Word);
    if (isPilotResult(Word))
      Table.PilotResults.push_back(
          {Place, Words[Word].Word.Payload - unplaced::FirstPilotResult});
  }
  return Table;
}

} // namespace nir::valhall
