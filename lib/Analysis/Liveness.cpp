// Computes live ranges in one sweep, and pressure in another.

#include "nir/Analysis/Liveness.h"

#include "nir/IR/Text/Printer.h"

using namespace nir;

unsigned nir::registersFor(Value V) {
  if (V->isFloating() || V->isDeref() || V.op() == Op::LoadPreamble ||
      V.op() == Op::LoadSystemValue)
    return 0;
  return V.bitSize() == 64 ? 2 : 1;
}

Liveness::Liveness(const Function &F)
    : Positions(F, Name, F.numIds()), Ends(F, Name, F.numIds()),
      BlockPressure(F, Name, F.numBlockIds()),
      ConstructPressure(F, Name, F.numConstructIds()) {
  uint32_t Position = 0;
  for (const Inst &I : F.instructions())
    Positions[I] = ++Position;
  findEnds(F);
  measurePressure(F);
}

void Liveness::findEnds(const Function &F) {
  struct OpenLoop {
    uint32_t Begin;
    uint32_t End;
  };
  SmallVector<OpenLoop, 8> Open;
  auto NoteUse = [&](Value V, uint32_t Position) {
    if (V->isFloating())
      return;
    uint32_t Defined = Positions[V.def()];
    if (!Open.empty() && Open.back().Begin >= Defined)
      Position = llvm::partition_point(Open, [&](const OpenLoop &Loop) {
                   return Loop.Begin < Defined;
                 })->End;
    Ends[V] = std::max(Ends[V], Position);
  };

  for (const Inst &I : F.instructions()) {
    uint32_t Position = Positions[I];
    if (!I.isPhi())
      for (Value Operand : I.operands())
        NoteUse(Operand, Position);
    if (!I.isTerminator())
      continue;
    if (const Block *Successor = I.block().successor())
      for (const Inst &Phi : Successor->phis())
        NoteUse(Phi.incoming(I.block()), Position);
    if (I.is(Op::Loop))
      Open.push_back({Position, Positions[I.construct().last().terminator()]});
    else if (!Open.empty() && Open.back().End == Position)
      Open.pop_back();
  }
}

void Liveness::measurePressure(const Function &F) {
  std::vector<uint32_t> Released(F.size() + 1);
  uint32_t Live = 0;
  for (const Block &B : F.blocks()) {
    uint32_t Most = Live;
    for (const Inst &I : B.instructions()) {
      Live -= Released[Positions[I]];
      for (unsigned Component = 0; Component != I.numComponents(); ++Component)
        if (Value Result = I.result(Component); Ends[Result] > Positions[I]) {
          Live += registersFor(Result);
          Released[Ends[Result]] += registersFor(Result);
        }
      Most = std::max(Most, Live);
    }
    BlockPressure[B] = Most;
  }

  // Going backwards, a construct is complete on reaching the block before it.
  for (const Block &B : F.reverseBlocks()) {
    uint32_t Most = pressure(B);
    if (const Construct *Opened = B.opens())
      Most = std::max(Most, pressure(*Opened));
    uint32_t &Outer = B.parent() ? ConstructPressure[*B.parent()] : MaxPressure;
    Outer = std::max(Outer, Most);
  }
}

void Liveness::print(raw_ostream &OS, const Function &F) const {
  FunctionPrinter Names(F);
  for (const Block &B : F.blocks()) {
    OS << Names.name(B) << ": pressure " << pressure(B);
    if (const Construct *Opened = B.opens())
      OS << ", inside " << pressure(*Opened);
    OS << '\n';
    for (const Inst &I : B.instructions())
      for (Value Result : I.results())
        if (isLiveAfter(Result, I))
          OS << "  " << Names.name(Result) << " lives from " << Positions[I]
             << " to " << Ends[Result] << '\n';
  }
  OS << "most: " << MaxPressure << '\n';
}
