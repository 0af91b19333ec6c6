// Gives each message a slot, and waits for it as late as the rules allow.
//
// A wait rides on the instruction before the one that needs it. What is pending
// flows along the edges, so a load may stay in flight across branches; a block
// is visited again only if a back edge adds to what is pending at its start.

#include "LatePasses.h"
#include "nir/Target/Mali/MIR/MachineTarget.h"
#include "nir/Target/Mali/MIR/RegisterMasks.h"

#include <array>

using namespace nir;
using namespace nir::valhall;

namespace {

/// A set of scoreboard slots, a bit each.
using SlotSet = unsigned;
constexpr SlotSet GeneralSlots = (1 << NumGeneralSlots) - 1;

/// A set of `MemorySpace`s, a bit each.
using SpaceSet = uint8_t;

/// What the messages in one slot have yet to do.
struct PendingWork {
  RegisterMask Writes = 0;
  RegisterMask Reads = 0;
  /// The spaces of accesses whose addresses are no longer known.
  SpaceSet Loads = 0;
  SpaceSet Stores = 0;
  bool HasVarying = false;
  bool HasStore = false;

  /// Returns whether that added anything.
  bool include(const PendingWork &Other) {
    PendingWork Old = *this;
    Writes |= Other.Writes;
    Reads |= Other.Reads;
    Loads |= Other.Loads;
    Stores |= Other.Stores;
    HasVarying |= Other.HasVarying;
    HasStore |= Other.HasStore;
    return !(*this == Old);
  }
  bool operator==(const PendingWork &) const = default;
};

using SlotStates = std::array<PendingWork, NumGeneralSlots>;

class Scoreboard {
public:
  explicit Scoreboard(MachineEditor &Editor)
      : Editor(Editor), F(Editor.function()), Blocks(F.numBlocks()) {}

  void run();

private:
  struct BlockState {
    SlotStates AtEntry;
    bool Visited = false;
    bool Stale = true;
  };
  struct RecentAccess {
    const MachineInstr *Access;
    unsigned Slot;
  };
  /// Each new access is compared with all of these.
  static constexpr unsigned MaxRecentAccesses = 16;

  template <typename Predicate> SlotSet slotsWhere(Predicate Test) const {
    SlotSet Result = 0;
    for (unsigned Slot = 0; Slot != NumGeneralSlots; ++Slot)
      Result |= SlotSet(Test(Pending[Slot]) != 0) << Slot;
    return Result;
  }
  SlotSet varyingSlots() const {
    return slotsWhere([](const PendingWork &Work) { return Work.HasVarying; });
  }
  SlotSet registerHazards(const MachineInstr &I) const;
  SlotSet memoryHazards(const MachineInstr &I) const;
  SlotSet messageHazards(const MachineInstr &I) const;
  SlotSet hazardsAhead(const MachineBlock &B) const;

  void complete(SlotSet Slots);
  void waitAfter(const MachineInstr &I, SlotSet Slots);
  void waitBefore(const MachineInstr &I, SlotSet Slots);
  void forgetAddresses();
  void fence();
  unsigned chooseSlot(const MachineInstr &I);
  void issue(const MachineInstr &I, bool FirstVisit);
  void keepStagingAlive(const MachineInstr &I);
  void visit(const MachineBlock &B);

  MachineEditor &Editor;
  const MachineFunction &F;
  SmallVector<BlockState, 8> Blocks;
  SmallVector<const MachineInstr *, 4> Fences;
  bool StoresPositionAfterEntry = false;

  SlotStates Pending;
  /// The unions over the slots.
  RegisterMask AllWrites = 0;
  RegisterMask AllReads = 0;
  /// The pending accesses of this block, whose addresses can be compared.
  SmallVector<RecentAccess, MaxRecentAccesses> Recent;
  unsigned LatestSlot = NumGeneralSlots - 1;
};

} // namespace

static SpaceSet spacesOf(const MachineInstr &I) {
  if (!I.touchesMutableMemory())
    return 0;
  return I.space() == MemorySpace::Any ? 0xFF : 1 << unsigned(I.space());
}

static bool storesPosition(const MachineInstr &I) {
  const OpInfo &Info = infoOf(I);
  return Info.RunsOn == Unit::VT ||
         (Info.RunsOn == Unit::V && Info.has(field::Update) &&
          modifiersOf(I).get(field::Update) != UpdateMode::Retrieve);
}

SlotSet Scoreboard::registerHazards(const MachineInstr &I) const {
  RegisterMask Touched = AllWrites ? registersOf(I.operands()) & AllWrites : 0;
  if (!Touched)
    return 0;
  return slotsWhere(
      [&](const PendingWork &Work) { return Work.Writes & Touched; });
}

SlotSet Scoreboard::memoryHazards(const MachineInstr &I) const {
  SpaceSet Spaces = spacesOf(I);
  if (!Spaces)
    return 0;
  bool Writes = I.has(HasEffect);
  // Nothing shows that two stores may be in flight, even to different bytes.
  SlotSet Slots = slotsWhere([&](const PendingWork &Work) {
    return (Work.HasStore && I.has(WritesMemory)) ||
           ((Work.Stores | (Writes ? Work.Loads : 0)) & Spaces);
  });
  for (auto [Earlier, Slot] : Recent)
    if (!(Slots >> Slot & 1) && (spacesOf(*Earlier) & Spaces) &&
        (Writes || Earlier->has(HasEffect)) &&
        !F.target().areDisjoint(*Earlier, I))
      Slots |= 1 << Slot;
  return Slots;
}

SlotSet Scoreboard::messageHazards(const MachineInstr &I) const {
  switch (infoOf(I).Class) {
  case OpClass::Barrier:
    return slotsWhere(
        [](const PendingWork &Work) { return Work != PendingWork(); });
  case OpClass::Coverage:
    return waitedSlots(Flow::Wait0126);
  case OpClass::Tile:
    return waitedSlots(Flow::Wait);
  default:
    return storesPosition(I) ? varyingSlots() : memoryHazards(I);
  }
}

/// What to wait for before a block's last instruction, because the first one of
/// a successor would otherwise need a NOP to carry the wait.
SlotSet Scoreboard::hazardsAhead(const MachineBlock &B) const {
  SlotSet Slots = 0;
  for (BlockId Successor : B.successors())
    if (const MachineInstr *First = F.block(Successor).first())
      Slots |= registerHazards(*First) | memoryHazards(*First) |
               (First->is(Opcode::BARRIER) ? messageHazards(*First) : 0);
  return Slots;
}

void Scoreboard::complete(SlotSet Slots) {
  AllWrites = AllReads = 0;
  for (unsigned Slot = 0; Slot != NumGeneralSlots; ++Slot) {
    if (Slots >> Slot & 1)
      Pending[Slot] = {};
    AllWrites |= Pending[Slot].Writes;
    AllReads |= Pending[Slot].Reads;
  }
  llvm::erase_if(Recent, [&](RecentAccess R) { return Slots >> R.Slot & 1; });
}

void Scoreboard::waitAfter(const MachineInstr &I, SlotSet Slots) {
  Slots |= waitedSlots(flowOf(I));
  Flow Wait = Slots >> BarrierSlot    ? Flow::Wait
              : Slots & ~GeneralSlots ? Flow::Wait0126
                                      : Flow(Slots);
  setFlow(Editor, I, Wait);
  complete(Slots);
}

void Scoreboard::waitBefore(const MachineInstr &I, SlotSet Slots) {
  const MachineInstr *Carrier = I.previous();
  while (Carrier && Carrier->is(Generic::Fence))
    Carrier = Carrier->previous();
  if (!Carrier)
    Carrier = &MachineBuilder(Editor, I).build(Opcode::NOP, {}, {});
  waitAfter(*Carrier, Slots);
}

void Scoreboard::forgetAddresses() {
  for (auto [Access, Slot] : Recent)
    (Access->has(HasEffect) ? Pending[Slot].Stores : Pending[Slot].Loads) |=
        spacesOf(*Access);
  Recent.clear();
}

/// Makes the pending accesses conflict with every later one.
void Scoreboard::fence() {
  forgetAddresses();
  for (PendingWork &Work : Pending)
    if (Work.Loads | Work.Stores)
      Work.Stores = 0xFF;
}

/// The next slot in turn that no result is awaited from. Failing that, sharing
/// with the latest message delays the fewest instructions.
unsigned Scoreboard::chooseSlot(const MachineInstr &I) {
  if (infoOf(I).Class == OpClass::Coverage)
    return 0;
  for (unsigned Step = 1; Step <= NumGeneralSlots; ++Step)
    if (unsigned Slot = (LatestSlot + Step) % NumGeneralSlots;
        !Pending[Slot].Writes)
      return LatestSlot = Slot;
  return LatestSlot;
}

void Scoreboard::issue(const MachineInstr &I, bool FirstVisit) {
  const OpInfo &Info = infoOf(I);
  bool IsBarrier = Info.Class == OpClass::Barrier;
  if (FirstVisit && Info.HasSlot)
    Editor.setModifiers(
        I, modifiersOf(I)
               .with(field::Slot, IsBarrier ? BarrierSlot : chooseSlot(I))
               .Bits);
  if (IsBarrier)
    return waitAfter(I, waitedSlots(Flow::Wait));

  unsigned Slot = Info.HasSlot ? modifiersOf(I).get(field::Slot) : 0;
  PendingWork &Work = Pending[Slot];
  AllWrites |= Work.Writes |= registersOf(I.dests());
  AllReads |= Work.Reads |= registersOf(stagingOf(I));
  Work.HasVarying |= Info.RunsOn == Unit::V || Info.RunsOn == Unit::VT;
  Work.HasStore |= I.has(WritesMemory);
  if (spacesOf(I)) {
    if (Recent.size() == MaxRecentAccesses)
      forgetAddresses();
    Recent.push_back({&I, Slot});
  }
  if (I.is(Opcode::ATEST))
    waitAfter(I, 1 << Slot);
}

void Scoreboard::keepStagingAlive(const MachineInstr &I) {
  ArrayRef<Operand> Sources = I.sources();
  unsigned LastUses = lastUsesOf(I);
  for (size_t First = 0, Length; First != Sources.size(); First += Length) {
    Length = runAt(Sources, First).size();
    if (registersOf(Sources.slice(First, Length)) & AllReads)
      LastUses &= ~registerMask(First, Length);
  }
  setLastUses(Editor, I, LastUses);
}

void Scoreboard::visit(const MachineBlock &B) {
  bool FirstVisit = !std::exchange(Blocks[B.id()].Visited, true);
  Pending = Blocks[B.id()].AtEntry;
  complete(0);
  const MachineInstr *Last = nullptr;
  for (const MachineInstr &I : B) {
    if (I.is(Generic::Fence)) {
      if (FirstVisit)
        Fences.push_back(&I);
      fence();
      continue;
    }
    SlotSet Slots = registerHazards(I);
    if (I.has(Message))
      Slots |= messageHazards(I);
    // Branches cannot carry a wait, since they reconverge.
    bool AfterBranch = Last && Last->is(Opcode::BRANCHZ);
    if (!AfterBranch && (I.is(Opcode::BRANCHZ) || !I.next())) {
      if (Last)
        Slots |= hazardsAhead(B);
      // The sides of a branch count as consecutive for the stored position.
      if (StoresPositionAfterEntry && !B.successors().empty())
        Slots |= varyingSlots();
    }
    if (Slots)
      waitBefore(I, Slots);
    if (lastUsesOf(I) && AllReads && (registersOf(I.sources()) & AllReads))
      keepStagingAlive(I);
    if (I.has(Message))
      issue(I, FirstVisit);
    if (flowOf(I) != Flow::None)
      complete(waitedSlots(flowOf(I)));
    Last = &I;
  }
  if (Last && StoresPositionAfterEntry && !B.successors().empty() &&
      varyingSlots())
    waitAfter(*Last, varyingSlots());
  forgetAddresses();
}

void Scoreboard::run() {
  if (F.properties().HasHelperLanes)
    for (const MachineBlock &B : F.blocks().drop_front())
      for (const MachineInstr &I : B)
        StoresPositionAfterEntry |= I.has(Message) && storesPosition(I);

  for (bool Again = true; std::exchange(Again, false);)
    for (const MachineBlock &B : F.blocks()) {
      if (!std::exchange(Blocks[B.id()].Stale, false))
        continue;
      visit(B);
      for (BlockId Successor : B.successors())
        for (unsigned Slot = 0; Slot != NumGeneralSlots; ++Slot)
          if (Blocks[Successor].AtEntry[Slot].include(Pending[Slot])) {
            Blocks[Successor].Stale = true;
            Again |= Successor <= B.id();
          }
    }
  for (const MachineInstr *Fence : Fences)
    Editor.erase(*Fence);
}

constinit const MachinePass valhall::Scoreboarding{
    {"scoreboard", "Assign slots to messages and insert waits", "",
     /*Required=*/true},
    [](MachineEditor &Editor, PassContext &Context) {
      if (requireForm(Editor, Context, Form::Final))
        Scoreboard(Editor).run();
    }};
