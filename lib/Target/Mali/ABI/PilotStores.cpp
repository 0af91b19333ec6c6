// A store takes up to two slots. The two halves of a row go together. Any other
// slot can lead a store if the registers above its own are free, and follow if
// those below are.

#include "PilotStores.h"

#include "nir/IR/Function.h"

#include <bit>

namespace nir::mali {
namespace {

/// A guarded load reaches its store through phis.
Value producerOf(Value Stored) {
  return Stored.op() == Op::Phi && !Stored->operand(0)->isFloating()
             ? Stored->operand(0)
             : Stored;
}

/// When a value is made and read for the last time, and which result it is.
struct ValueHistory {
  uint32_t Made = 0;
  uint32_t LastRead = 0;
  ResultId Result = NoResult;
};

void describeRow(const Inst &Load, IdMap<ValueHistory> &Histories,
                 MutableArrayRef<ResultOrigin> Origins) {
  unsigned Used = 0;
  for (unsigned Lane = 0; Lane != Load.numComponents(); ++Lane)
    Used |= unsigned(Load.numUses(Lane) != 0) << Lane;
  if (std::has_single_bit(Used))
    return;
  for (unsigned Lane = 0; Lane != Load.numComponents(); ++Lane) {
    ResultId Result = Histories[Load.result(Lane)].Result;
    if (Result == NoResult)
      continue;
    ResultOrigin &Origin = Origins[Result];
    Origin.Row = Load.id();
    Origin.Lane = Lane;
    Origin.HasTwoPairs = (Used & 3) && Used >> 2;
    if (Used >> (Lane ^ 1)) {
      const ValueHistory &Other = Histories[Load.result(Lane ^ 1)];
      Origin.Sibling = Other.Result;
      Origin.SiblingFree = std::max(Other.LastRead, Origin.Made + 1);
    }
  }
}

class StoreLayout {
public:
  StoreLayout(ArrayRef<SlotResults> Slots, const ResultOrigins &Origins,
              unsigned FirstSlot)
      : Slots(Slots), Origins(Origins), FirstSlot(FirstSlot) {}

  PilotLayout run();

private:
  static constexpr uint8_t NoSlot = 0xFF;
  using SlotList = SmallVector<uint8_t, 64>;

  const ResultOrigin *anchorOf(unsigned Slot) const;
  const ResultOrigin *strayOf(unsigned Slot) const;
  bool isFull(unsigned Slot) const {
    return !llvm::is_contained(Slots[Slot], NoResult);
  }
  void addStore(unsigned Leader, unsigned Follower = NoSlot);
  void joinRows(SlotList &Rest);
  void joinLists(SlotList &Leaders, SlotList &Followers);

  ArrayRef<SlotResults> Slots;
  const ResultOrigins &Origins;
  const unsigned FirstSlot;
  PilotLayout Layout;
};

/// The word of a row whose registers a slot is stored from. Null if the slot
/// can be gathered anywhere.
const ResultOrigin *StoreLayout::anchorOf(unsigned Slot) const {
  for (unsigned Half = 0; Half != 2; ++Half) {
    ResultId Own = Slots[Slot][Half], Other = Slots[Slot][!Half];
    if (Own != NoResult && Origins[Own].isInRow() &&
        Origins[Own].Lane % 2 == Half &&
        (Other == NoResult || Origins[Own].Sibling == NoResult ||
         Origins[Own].Sibling == Other))
      return &Origins[Own];
  }
  return nullptr;
}

/// A word of a row that must be copied into a slot, or null.
const ResultOrigin *StoreLayout::strayOf(unsigned Slot) const {
  const ResultOrigin *Anchor = anchorOf(Slot);
  for (ResultId Result : Slots[Slot])
    if (const ResultOrigin &Origin = Origins[Result];
        Origin.isInRow() && (!Anchor || Anchor->Row != Origin.Row))
      return &Origin;
  return nullptr;
}

void StoreLayout::addStore(unsigned Leader, unsigned Follower) {
  PilotStore Store = {uint8_t(2 * (FirstSlot + Layout.Order.size())), 0, {}};
  Store.FirstWord += Slots[Leader][0] == NoResult;
  for (unsigned Slot : {Leader, Follower}) {
    if (Slot == NoSlot)
      continue;
    Layout.Order.push_back(Slot);
    for (ResultId Result : Slots[Slot])
      if (Result != NoResult)
        Store.Results[Store.Length++] = Result;
  }
  Layout.Stores.push_back(Store);
}

/// Leaves the slots that it has not joined in `Rest`.
void StoreLayout::joinRows(SlotList &Rest) {
  SmallVector<std::tuple<uint32_t, uint8_t, uint8_t>, 64> Halves;
  for (unsigned Slot = 0; Slot != Slots.size(); ++Slot) {
    if (Slots[Slot] == SlotResults{NoResult, NoResult})
      continue;
    if (const ResultOrigin *Anchor = anchorOf(Slot);
        Anchor && Anchor->HasTwoPairs)
      Halves.push_back({Anchor->Row, Anchor->Lane / 2, Slot});
    else
      Rest.push_back(Slot);
  }
  llvm::sort(Halves);
  for (size_t Index = 0; Index != Halves.size(); ++Index) {
    auto [Row, IsUpper, Slot] = Halves[Index];
    if (!IsUpper && Index + 1 != Halves.size() && isFull(Slot)) {
      auto [NextRow, NextIsUpper, Next] = Halves[Index + 1];
      if (NextRow == Row && NextIsUpper && Slots[Next][0] != NoResult) {
        addStore(Slot, Next);
        ++Index;
        continue;
      }
    }
    Rest.push_back(Slot);
  }
}

/// If both are the same list, its slots join one another.
void StoreLayout::joinLists(SlotList &Leaders, SlotList &Followers) {
  while (!Leaders.empty() && Followers.size() > (&Leaders == &Followers)) {
    unsigned Leader = Leaders.pop_back_val();
    addStore(Leader, Followers.pop_back_val());
  }
}

PilotLayout StoreLayout::run() {
  SlotList Rest, Leaders, Followers, Either, Alone;
  joinRows(Rest);
  // Slots that are ready together go together. A store may spread over the
  // upper words of a row, if those have gone first.
  auto Rank = [&](unsigned Slot) {
    const ResultOrigin *Stray = strayOf(Slot);
    uint32_t Made =
        std::max(Origins[Slots[Slot][0]].Made, Origins[Slots[Slot][1]].Made);
    return std::tuple(Made, Stray ? Stray->Row : 0,
                      Stray ? Stray->Lane ^ 2 : 0);
  };
  llvm::stable_sort(Rest,
                    [&](unsigned A, unsigned B) { return Rank(A) < Rank(B); });
  for (unsigned Slot : llvm::reverse(Rest)) {
    const ResultOrigin *Anchor = anchorOf(Slot);
    bool IsHalf = Anchor && Anchor->HasTwoPairs;
    bool CanLead = isFull(Slot) && !(IsHalf && Anchor->Lane < 2);
    bool CanFollow =
        Slots[Slot][0] != NoResult && !(IsHalf && Anchor->Lane >= 2);
    (CanLead ? (CanFollow ? Either : Leaders) : (CanFollow ? Followers : Alone))
        .push_back(Slot);
  }
  joinLists(Leaders, Followers);
  joinLists(Leaders, Either);
  joinLists(Either, Followers);
  joinLists(Either, Either);
  for (const SlotList *List : {&Leaders, &Followers, &Either, &Alone})
    for (unsigned Slot : *List)
      addStore(Slot);
  return std::move(Layout);
}

} // namespace

ResultOrigins::ResultOrigins(const Function &Pilot) {
  // Hand-written text may number its results sparsely.
  constexpr ResultId MaxResults = 1024;
  IdMap<ValueHistory> Histories(Pilot.numIds());
  SmallVector<const Inst *, 32> Rows;
  uint32_t Position = 0;
  for (const Inst &I : Pilot.instructions()) {
    if (!I.is(Op::StorePreamble)) {
      Histories[I].Made = ++Position;
      for (Value Operand : I.operands())
        Histories[Operand].LastRead = Position;
      if (I.numComponents() > 1 && I.bitSize() == 32)
        Rows.push_back(&I);
      continue;
    }
    ResultId Result = I.get(attr::Index) / 2;
    if (Result >= MaxResults || I.numOperands() != 1)
      continue;
    Value Stored = producerOf(I.operand(0));
    if (Origins.size() <= Result)
      Origins.resize(Result + 1);
    Origins[Result].Made = Histories[Stored.def()].Made;
    Histories[Stored].Result = Result;
  }
  for (const Inst *Row : Rows)
    describeRow(*Row, Histories, Origins);
}

PilotLayout layOutPilotStores(ArrayRef<SlotResults> Slots,
                              const ResultOrigins &Origins,
                              unsigned FirstSlot) {
  return StoreLayout(Slots, Origins, FirstSlot).run();
}

} // namespace nir::mali
