// Numbers blocks and instructions in program order.

#include "nir/Analysis/Numbering.h"

#include "nir/IR/Text/Printer.h"

using namespace nir;

BlockNumbering::BlockNumbering(const Function &F)
    : Places(F, Name, F.numBlockIds()), Spans(F, Name, F.numConstructIds()) {
  for (const Block &B : F.blocks()) {
    Place Here;
    if (const Construct *Parent = B.parent()) {
      Here = Places[Parent->before()];
      if (Parent->isLoop()) {
        Here.Loop = Parent;
        ++Here.LoopDepth;
      }
      // The last block of a construct is always its own child.
      Spans[*Parent].End = Blocks.size() + 1;
    }
    Here.Index = Blocks.size();
    Places[B] = Here;
    Blocks.push_back(&B);
    if (const Construct *Opened = B.opens())
      Spans[*Opened].Begin = Blocks.size();
  }
}

void BlockNumbering::print(raw_ostream &OS, const Function &F) const {
  FunctionPrinter Names(F);
  for (const Block &B : F.blocks()) {
    OS << Names.name(B) << ": index " << index(B);
    if (const Construct *Loop = loopOf(B))
      OS << ", in loop " << Names.name(Loop->first()) << " at depth "
         << loopDepth(B);
    if (const Construct *Opened = B.opens())
      OS << ", opens " << Spans[*Opened].Begin << " to "
         << Spans[*Opened].End - 1;
    OS << '\n';
  }
}

InstNumbering::InstNumbering(const Function &F) : Indices(F, Name, F.numIds()) {
  uint32_t Index = 0;
  for (const Inst &I : F.instructions())
    Indices[I] = ++Index;
}

void InstNumbering::print(raw_ostream &OS, const Function &F) const {
  // Gaps mean nothing, so only the order is shown.
  SmallVector<const Inst *, 0> Sorted;
  for (const Inst &I : F.instructions())
    Sorted.push_back(&I);
  llvm::stable_sort(
      Sorted, [&](const Inst *A, const Inst *B) { return precedes(*A, *B); });
  FunctionPrinter Names(F);
  unsigned Rank = 0;
  for (const Inst *I : Sorted)
    OS << (index(*I) ? ++Rank : 0) << ": " << Names.text(*I) << '\n';
}
