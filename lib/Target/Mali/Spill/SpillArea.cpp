#include "SpillArea.h"

#include "../MIR/Dominance.h"
#include "nir/Target/Mali/MIR/RegisterMasks.h"

#include "llvm/Support/MathExtras.h"

#include <array>
#include <queue>

using namespace nir;
using namespace nir::mali;

std::pair<unsigned, unsigned> SpillArea::pieceAround(unsigned Word,
                                                     unsigned Words) {
  if (unsigned Leading = std::countr_one(Words); Word < Leading)
    return {0, Leading};
  if (Word >= 2 && Words >> 2 == 3)
    return {2, 2};
  return {Word, 1};
}

SpillArea::Home SpillArea::addLine() {
  Lines.emplace_back();
  return (Lines.size() - 1) * LineWords;
}

void SpillArea::keepUntil(Home H, CodePoint Where) {
  Line &L = Lines[H / LineWords];
  L.First = std::min(L.First, Where);
  L.Last = std::max(L.Last, Where);
  L.Words = std::max(L.Words, H % LineWords + 1);
}

void SpillArea::noteAccess(const MachineInstr &Access, CodePoint Where) {
  unsigned Words = Access.isPhi() ? 1 : Access.operands().size();
  keepUntil(Access.modifiers() + Words - 1, Where);
  Accesses.push_back(&Access);
}

uint32_t SpillArea::addStore(ValueId V, Home H, const MachineInstr &Definition,
                             CodePoint Defined) {
  Stores.push_back({V, H, &Definition, Defined});
  return Stores.size() - 1;
}

void SpillArea::noteEviction(uint32_t Handle, CodePoint Evicted) {
  Store &S = Stores[Handle];
  S.FirstEviction = std::min(S.FirstEviction, Evicted);
  S.LastEviction = std::max(S.LastEviction, Evicted.Block);
}

/// A value that a loop computes, but that is evicted only after it, is stored
/// after it too: in a block that dominates every eviction.
void SpillArea::sinkStoresOutOfLoops() {
  if (!Loops.numLoops())
    return;
  const BlockDominators Dominators(F);
  for (Store &S : Stores)
    for (BlockId Loop = Loops.loopOf(S.Earliest.Block);
         Loop != NoBlock && Loops.lastBlock(Loop) < S.FirstEviction.Block;
         Loop = Loops.parent(Loop)) {
      BlockId Exit = Loops.lastBlock(Loop) + 1;
      while (!Dominators.dominatesAllUpTo(Exit, S.LastEviction))
        Exit = Dominators.endOfStretch(Exit);
      if (Exit <= S.FirstEviction.Block && !Loops.isHeader(Exit)) {
        S.Earliest = {Exit, 0};
        S.After = nullptr;
      }
    }
}

/// Stores words of one line behind the last of their definitions.
void SpillArea::insertBatch(ArrayRef<Store> Batch) {
  const Store &Last = Batch.back();
  BlockId Block = Last.Earliest.Block;
  InsertPoint Where = Last.After && !Last.After->isPhi()
                          ? InsertPoint::after(*Last.After)
                          : InsertPoint{Block, F.block(Block).firstNonPhi()};
  MachineBuilder Builder(Editor, Where, Last.After ? Last.After->line() : 0);

  std::array<Operand, LineWords> Values;
  unsigned Words = 0;
  for (const Store &S : Batch) {
    Values[S.To % LineWords] = Operand::value(S.Value);
    Words |= 1u << S.To % LineWords;
  }
  // Right behind their definition, results that need no store can fill a gap.
  if (Last.After && Last.After == Lines[Last.To / LineWords].Owner &&
      Batch.front().After == Last.After &&
      pieceAround(lowest(Words), Words).second != countOf(Words)) {
    Words = registerMask(0, highest(Words) + 1);
    for (unsigned Word : SetBits(Words))
      Values[Word] = Last.After->dest(Word).word();
  }
  while (Words) {
    auto [First, Length] = pieceAround(lowest(Words), Words);
    SmallVector<Operand, LineWords> Run;
    appendStaging(Run, ArrayRef<Operand>(Values).slice(First, Length));
    noteAccess(Builder.build(Generic::Spill, {}, Run,
                             Last.To - Last.To % LineWords + First),
               Last.Earliest);
    Words &= ~registerMask(First, Length);
  }
}

/// Words of a line are stored together if all are defined before any is
/// evicted.
void SpillArea::insertStores() {
  auto Key = [](const Store &S) {
    return std::tuple(S.To / LineWords, S.Earliest, S.Value);
  };
  llvm::sort(Stores,
             [&](const Store &A, const Store &B) { return Key(A) < Key(B); });
  for (ArrayRef<Store> Rest = Stores; !Rest.empty();) {
    const Store &First = Rest.front();
    CodePoint Deadline = CodePoint::endOf(First.Earliest.Block);
    unsigned Words = 0;
    size_t Count = 0;
    for (const Store &S : Rest) {
      unsigned Word = 1u << S.To % LineWords;
      if (Count && (S.To / LineWords != First.To / LineWords ||
                    S.Earliest >= Deadline || (Words & Word)))
        break;
      Deadline = std::min(Deadline, S.FirstEviction);
      Words |= Word;
      ++Count;
    }
    insertBatch(Rest.take_front(Count));
    Rest = Rest.drop_front(Count);
  }
}

/// Linear scan over the lines' lifetimes. Returns the end of the area.
uint32_t SpillArea::assignOffsets(uint32_t Start) {
  std::vector<Line *> Order;
  for (Line &L : Lines) {
    if (L.First > L.Last)
      continue;
    // What a loop finds in memory must last through all its iterations.
    for (BlockId Loop = Loops.loopOf(L.Last.Block);
         Loop != NoBlock && Loop > L.First.Block; Loop = Loops.parent(Loop))
      L.Last = CodePoint::endOf(Loops.lastBlock(Loop));
    L.Words = std::bit_ceil(L.Words);
    Order.push_back(&L);
  }
  llvm::stable_sort(Order,
                    [](Line *A, Line *B) { return A->First < B->First; });

  auto EndsLater = [](Line *A, Line *B) {
    return std::tie(A->Last, A->Offset) > std::tie(B->Last, B->Offset);
  };
  std::priority_queue<Line *, std::vector<Line *>, decltype(EndsLater)> Active(
      EndsLater);
  std::array<std::vector<uint32_t>, LineWords + 1> FreeByWords;
  uint32_t End = llvm::alignTo(Start, 4 * LineWords);
  for (Line *L : Order) {
    for (; !Active.empty() && Active.top()->Last < L->First; Active.pop())
      FreeByWords[Active.top()->Words].push_back(Active.top()->Offset);
    std::vector<uint32_t> &Free = FreeByWords[L->Words];
    if (Free.empty()) {
      End += 4 * LineWords;
      for (unsigned Word = 0; Word != LineWords; Word += L->Words)
        Free.push_back(End - 4 * (Word + L->Words));
    }
    L->Offset = Free.back();
    Free.pop_back();
    Active.push(L);
  }
  return End;
}

void SpillArea::finish() {
  sinkStoresOutOfLoops();
  insertStores();
  if (Accesses.empty())
    return;
  MachineProperties Properties = F.properties();
  Properties.StackBytes = assignOffsets(Properties.StackBytes);
  Editor.setProperties(Properties);
  for (const MachineInstr *Access : Accesses) {
    Home H = Access->modifiers();
    Editor.setModifiers(*Access,
                        Lines[H / LineWords].Offset + 4 * (H % LineWords));
  }
}
