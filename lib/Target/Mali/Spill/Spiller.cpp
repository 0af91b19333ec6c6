// Lowers register pressure to the limit, after Braun and Hack (2009).
//
// Blocks are visited in order. Each starts with a chosen set of values in
// registers and evicts by next use from there (WorkingSet); the edges into a
// join then load whatever it expects and they lack. A phi that is not chosen
// stays in memory, where it usually shares its home with its sources and costs
// nothing. A fill defines the same value again, so there is no SSA to repair.

#include "RegisterDemand.h"
#include "WorkingSet.h"
#include "nir/Target/Mali/MIR/MachineTarget.h"
#include "nir/Target/Mali/MIR/RegisterMasks.h"
#include "nir/Target/Mali/Passes.h"

using namespace nir;
using namespace nir::mali;

namespace {

class Spiller {
public:
  Spiller(MachineEditor &Editor, const Liveness &Live, const LoopNest &Loops);

  /// Returns whether some definitions may have become unused.
  bool run();

private:
  using Home = SpillArea::Home;

  /// A value that could start a block in a register.
  struct Candidate {
    ValueId Value;
    uint32_t Distance;
    const MachineInstr *Phi;
    uint64_t Score = 0;
  };
  /// Stores a word into the home of a phi.
  struct EdgeStore {
    Home To;
    Operand Word;
  };

  void connectPhiWebs();
  void findLoopPressures();

  void chooseForJoin(const MachineBlock &B, SmallVectorImpl<Candidate> &Chosen);
  void chooseForLoop(const MachineBlock &B, SmallVectorImpl<Candidate> &Chosen);
  void chooseEntryValues(const MachineBlock &B);
  void enter(const MachineBlock &B);
  void placePhis(const MachineBlock &B);
  void walkBlock(const MachineBlock &B);

  SmallVector<EdgeStore, 8> findEdgeStores(const MachineBlock &From,
                                           const MachineBlock &To);
  void buildEdgeStores(BlockId From, MutableArrayRef<EdgeStore> Stores);
  void mendEdge(const MachineBlock &From, const MachineBlock &To);

  bool isJoin(const MachineBlock &B) const {
    return B.predecessors().size() > 1 || (!B.empty() && B.first()->isPhi());
  }
  void forgetNextUses(ArrayRef<ValueId> Values) {
    for (ValueId V : Values)
      Set.nextUses()[V] = NextUses::Never;
  }

  MachineEditor &Editor;
  const MachineFunction &F;
  const Liveness &Live;
  const LoopNest &Loops;
  const NextUses Uses;
  SpillArea Area;
  /// The pressure in each block or, for a header, in its whole loop: with and
  /// without the values that are cheap to recompute.
  std::vector<unsigned> Pressure;
  std::vector<unsigned> FirmPressure;
  WorkingSet Set;
  /// What is in registers at the start and at the end of each block.
  std::vector<SmallVector<ValueId, 0>> AtEntry, AtExit;
  /// By value, and zero between uses.
  std::vector<uint32_t> Tally;
};

} // namespace

static unsigned excessOver(unsigned Pressure, unsigned Limit) {
  return Pressure - std::min(Pressure, Limit);
}

Spiller::Spiller(MachineEditor &Editor, const Liveness &Live,
                 const LoopNest &Loops)
    : Editor(Editor), F(Editor.function()), Live(Live), Loops(Loops),
      Uses(F, Live, Loops), Area(Editor, Loops),
      FirmPressure(pressureWithoutRecomputable(F, Live)),
      Set(Editor, Live, Area,
          excessOver(
              *std::max_element(FirmPressure.begin(), FirmPressure.end()),
              countOf(F.properties().Registers))),
      AtEntry(F.numBlocks()), AtExit(F.numBlocks()), Tally(F.numValues()) {
  connectPhiWebs();
  findLoopPressures();
}

/// Connects each phi to those of its sources that are its alone.
void Spiller::connectPhiWebs() {
  std::vector<BlockId> TakenIn(F.numValues(), NoBlock);
  for (const MachineBlock &B : F.blocks()) {
    if (!isJoin(B))
      continue;
    for (ValueId V : Live.liveIn(B.id()))
      TakenIn[V] = B.id();
    for (const MachineInstr &Phi : B.phis())
      TakenIn[Phi.dest().id()] = B.id();
    for (const MachineInstr &Phi : B.phis())
      for (const Operand &Source : Phi.sources())
        if (Source.isValue() &&
            std::exchange(TakenIn[Source.id()], B.id()) != B.id() &&
            !isCheapToRecompute(*F.definition(Source.id())))
          Set.connect(Phi.dest().id(), Source.id());
  }
}

void Spiller::findLoopPressures() {
  for (const MachineBlock &B : F.blocks())
    Pressure.push_back(Live.pressure(B.id()));
  for (BlockId B = F.numBlocks(); B--;) {
    BlockId Loop = Loops.isHeader(B) ? Loops.parent(B) : Loops.loopOf(B);
    if (Loop == NoBlock)
      continue;
    Pressure[Loop] = std::max(Pressure[Loop], Pressure[B]);
    FirmPressure[Loop] = std::max(FirmPressure[Loop], FirmPressure[B]);
  }
}

/// Keeps what needs no load on any edge, and phis that have a source at hand.
void Spiller::chooseForJoin(const MachineBlock &B,
                            SmallVectorImpl<Candidate> &Chosen) {
  llvm::erase_if(Chosen, [&](const Candidate &C) {
    if (!C.Phi)
      return Tally[C.Value] != B.predecessors().size();
    unsigned InMemory = llvm::count_if(C.Phi->sources(), [&](Operand Source) {
      return Source.isValue() && Set.needsHome(Source.id()) &&
             !Tally[Source.id()];
    });
    return 2 * InMemory > C.Phi->sources().size();
  });
}

/// Leaves in memory as much as the loop could not hold anyway, starting with
/// what it does not use, and loads the rest beforehand.
void Spiller::chooseForLoop(const MachineBlock &B,
                            SmallVectorImpl<Candidate> &Chosen) {
  unsigned FirmExcess = excessOver(FirmPressure[B.id()], Set.limit());
  unsigned CheapExcess = excessOver(Pressure[B.id()], Set.limit() + FirmExcess);
  auto Drop = [&](const Candidate &C) {
    unsigned &Excess = Set.isCheap(C.Value) ? CheapExcess : FirmExcess;
    Excess -= Excess != 0;
    return true;
  };
  llvm::erase_if(Chosen, [&](const Candidate &C) {
    return !C.Phi && C.Distance >= NextUses::LoopExit && !Tally[C.Value] &&
           Drop(C);
  });
  llvm::erase_if(Chosen, [&](const Candidate &C) {
    return (Set.isCheap(C.Value) ? CheapExcess : FirmExcess) && Drop(C);
  });
}

void Spiller::chooseEntryValues(const MachineBlock &B) {
  auto Count = [&](int Step) {
    for (BlockId Predecessor : B.predecessors())
      for (ValueId V : AtExit[Predecessor])
        Tally[V] += Step;
  };
  Count(1);
  SmallVector<ValueId, 0> &Entry = AtEntry[B.id()];
  if (!isJoin(B)) {
    for (ValueId V : Live.liveIn(B.id()))
      if (Tally[V])
        Entry.push_back(V);
    return Count(-1);
  }

  SmallVector<Candidate, 128> Chosen;
  const uint32_t *Distance = Uses.ofLiveIns(B.id()).data();
  for (ValueId V : Live.liveIn(B.id()))
    Chosen.push_back({V, *Distance++, nullptr});
  for (const MachineInstr &Phi : B.phis())
    Chosen.push_back({Phi.dest().id(), Uses.ofPhi(Phi), &Phi});
  if (!Loops.isHeader(B.id()))
    chooseForJoin(B, Chosen);
  if (Loops.isHeader(B.id()) || Chosen.size() > Set.entryLimit()) {
    // In a loop, a phi in memory costs a store as well as a load.
    for (Candidate &C : Chosen)
      C.Score = Set.evictionScore(C.Value, C.Distance)
                << (!C.Phi && Loops.isHeader(B.id()));
    llvm::stable_sort(Chosen, [](const Candidate &X, const Candidate &Y) {
      return X.Score > Y.Score;
    });
  }
  if (Loops.isHeader(B.id()))
    chooseForLoop(B, Chosen);
  for (const Candidate &C :
       ArrayRef<Candidate>(Chosen).take_back(Set.entryLimit()))
    Entry.push_back(C.Value);
  Count(-1);
}

/// Moves the phis that did not get a register to memory.
void Spiller::placePhis(const MachineBlock &B) {
  SmallVector<ValueId, 128> Marked(Live.liveIn(B.id()).begin(),
                                   Live.liveIn(B.id()).end());
  for (ValueId V : Marked)
    Set.nextUses()[V] = 0;
  SmallVector<const MachineInstr *, 16> InMemory;
  for (const MachineInstr &Phi : B.phis()) {
    ValueId V = Phi.dest().id();
    Set.noteDefinition(V, Phi);
    Set.nextUses()[V] = 0;
    Marked.push_back(V);
    if (!Set.holds(V))
      InMemory.push_back(&Phi);
  }
  forgetNextUses(Marked);

  llvm::stable_sort(InMemory,
                    [&](const MachineInstr *X, const MachineInstr *Y) {
                      return Uses.ofPhi(*X) < Uses.ofPhi(*Y);
                    });
  Home Next = 0;
  for (const MachineInstr *Phi : InMemory) {
    ValueId V = Phi->dest().id();
    if (Set.homeOf(V) == SpillArea::NoHome) {
      if (Next % SpillArea::LineWords == 0)
        Next = Area.addLine();
      Set.giveHome(V, Next++);
    }
    Set.noteInMemory(V);
    Editor.setDest(*Phi, 0, Operand::spilled(V));
    Editor.setModifiers(*Phi, Set.homeOf(V));
    Area.noteAccess(*Phi, {B.id(), 0});
  }
}

/// The stores that the phis in memory need on an edge. A phi source that one of
/// them would overwrite is first copied to a new value.
SmallVector<Spiller::EdgeStore, 8>
Spiller::findEdgeStores(const MachineBlock &From, const MachineBlock &To) {
  const unsigned Edge = From.phiIndex();
  auto HomeOfSource = [&](const MachineInstr &Phi) {
    const Operand &Source = Phi.source(Edge);
    return Source.isValue() ? Set.homeOf(Source.id()) : SpillArea::NoHome;
  };
  auto NeedsStore = [&](const MachineInstr &Phi) {
    return !Phi.dest().isValue() && HomeOfSource(Phi) != Phi.modifiers();
  };
  SmallVector<Home, 8> Overwritten;
  for (const MachineInstr &Phi : To.phis())
    if (NeedsStore(Phi))
      Overwritten.push_back(Phi.modifiers());
  llvm::sort(Overwritten);

  SmallVector<EdgeStore, 8> Stores;
  MachineBuilder Builder(Editor, InsertPoint::atEnd(From.id()));
  for (const MachineInstr &Phi : To.phis()) {
    if (std::binary_search(Overwritten.begin(), Overwritten.end(),
                           HomeOfSource(Phi))) {
      Operand Copy = Set.newValue();
      Builder.build(Generic::Copy, Copy, Phi.source(Edge));
      Editor.setSource(Phi, Edge, Copy);
    }
    if (NeedsStore(Phi))
      Stores.push_back({Home(Phi.modifiers()), Phi.source(Edge)});
  }
  return Stores;
}

void Spiller::buildEdgeStores(BlockId From, MutableArrayRef<EdgeStore> Stores) {
  llvm::sort(Stores, [](const EdgeStore &A, const EdgeStore &B) {
    return A.To < B.To;
  });
  MachineBuilder Builder(Editor, InsertPoint::atEnd(From));
  while (!Stores.empty()) {
    const unsigned Word = Stores.front().To % SpillArea::LineWords;
    const Home Line = Stores.front().To - Word;
    unsigned Words = 0;
    for (const EdgeStore &Store : Stores.take_front(SpillArea::LineWords))
      if (Store.To - Line < SpillArea::LineWords)
        Words |= 1u << (Store.To - Line);
    unsigned Length = SpillArea::pieceAround(Word, Words).second;
    SmallVector<Operand, SpillArea::LineWords> Values, Run;
    for (const EdgeStore &Store : Stores.take_front(Length))
      Values.push_back(Store.Word);
    appendStaging(Run, Values);
    Builder.build(Generic::Spill, {}, Run, Line + Word);
    Stores = Stores.drop_front(Length);
  }
}

/// Adds code to the end of `From` that leaves each value where `To` expects it.
void Spiller::mendEdge(const MachineBlock &From, const MachineBlock &To) {
  const unsigned Edge = From.phiIndex();
  Set.reset(From.id(), AtExit[From.id()]);
  const MachineInstr *OldLast = From.last();
  SmallVector<EdgeStore, 8> Stores = findEdgeStores(From, To);
  buildEdgeStores(From.id(), Stores);

  // What must be in a register is needed at once, and the rest much later.
  SmallVector<ValueId, 128> LiveOut, Wanted, InMemory;
  auto Keep = [&](ValueId V, bool InRegister, uint32_t Distance) {
    uint32_t &Next = Set.nextUses()[V];
    if (Next == NextUses::Never)
      LiveOut.push_back(V);
    if (!InRegister)
      InMemory.push_back(V);
    else if (Next != WorkingSet::EndPosition)
      Wanted.push_back(V);
    Next = std::min(Next, WorkingSet::EndPosition +
                              (InRegister ? 0 : NextUses::LoopExit + Distance));
  };
  for (ValueId V : AtEntry[To.id()])
    Tally[V] = 1;
  const uint32_t *Distance = Uses.ofLiveIns(To.id()).data();
  for (ValueId V : Live.liveIn(To.id()))
    Keep(V, Tally[V], *Distance++);
  for (ValueId V : AtEntry[To.id()])
    Tally[V] = 0;
  for (const MachineInstr &Phi : To.phis()) {
    Operand Source = Phi.source(Edge);
    if (!Phi.dest().isValue())
      Area.keepUntil(Phi.modifiers(), CodePoint::endOf(From.id()));
    if (!Source.isValue())
      continue;
    if (Phi.dest().isValue() || Set.homeOf(Source.id()) == Phi.modifiers())
      Keep(Source.id(), Phi.dest().isValue(), Uses.ofPhi(Phi));
    if (!Phi.dest().isValue())
      Editor.setSource(Phi, Edge, Operand::spilled(Source.id()));
  }

  const MachineInstr *First = OldLast ? OldLast->next() : From.first();
  for (ValueId V : LiveOut)
    Set.noteLive(V);
  for (const MachineInstr *I = First; I; I = I->next())
    for (const Operand &Source : I->sources())
      if (Source.isValue())
        Set.noteLive(Source.id());
  Set.walk(First);
  Set.exchangeFor(Wanted, InMemory);
  forgetNextUses(LiveOut);
}

void Spiller::enter(const MachineBlock &B) {
  Set.reset(B.id(), AtEntry[B.id()]);
  for (ValueId V : Live.liveIn(B.id()))
    Set.noteLive(V);
}

void Spiller::walkBlock(const MachineBlock &B) {
  chooseEntryValues(B);
  enter(B);
  if (isJoin(B)) {
    placePhis(B);
    for (BlockId Predecessor : B.predecessors())
      if (Predecessor < B.id())
        mendEdge(F.block(Predecessor), B);
    enter(B);
    for (const MachineInstr &Phi : B.phis())
      Set.noteLive(Phi.dest().id());
  }

  SmallVector<ValueId, 128> LiveOut;
  Uses.fromEnd(B, WorkingSet::EndPosition, Set.nextUses(), LiveOut);
  Set.walk(B.firstNonPhi());
  for (ValueId V : Set.values())
    if (Set.nextUses()[V] != NextUses::Never)
      AtExit[B.id()].push_back(V);
  forgetNextUses(LiveOut);
}

bool Spiller::run() {
  for (const MachineBlock &B : F.blocks()) {
    walkBlock(B);
    if (B.successors().size() == 1 && B.successors()[0] <= B.id())
      mendEdge(B, F.block(B.successors()[0]));
  }
  Area.finish();
  return Set.recomputedAny();
}

/// Removes the definitions that are always repeated before they are used.
static void eraseSupersededDefinitions(MachineEditor &Editor) {
  auto Live = Editor.function().snapshot<Liveness>();
  for (const MachineBlock &B : Editor.function().blocks())
    for (const MachineInstr &I : B)
      if (!I.has(HasEffect) && !I.isPhi() && !I.is(Generic::Fill) &&
          Live->ends(I).UnusedDests == registerMask(0, I.dests().size()))
        Editor.erase(I);
}

static void spillToLimit(MachineEditor &Editor, PassContext &Context) {
  if (!requireForm(Editor, Context, Form::SSA))
    return;
  const MachineFunction &F = Editor.function();
  RegisterMask Allowed = chosenRegisters(Editor, Context);
  auto Live = F.snapshot<Liveness>();
  if (Live->pressure() <= countOf(Allowed))
    return;

  uint32_t PrivateBytes = F.properties().StackBytes;
  if (Spiller(Editor, *Live, *F.get<LoopNest>()).run())
    eraseSupersededDefinitions(Editor);
  Editor.setForm(Form::Spilled);
  checkStackReach(F, PrivateBytes, Context);
}

constinit const MachinePass mali::Spilling{
    {"spill", "Bring register pressure within the limit", "max-regs",
     /*Required=*/true},
    spillToLimit};
