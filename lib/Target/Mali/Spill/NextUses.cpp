// One backward sweep finds every use that lies ahead without going round a
// loop, and a second those that are one back edge away. Anything else is far.

#include "NextUses.h"

using namespace nir;
using namespace nir::mali;

NextUses::NextUses(const MachineFunction &F, const Liveness &Live,
                   const LoopNest &Loops)
    : F(F), Live(Live), Loops(Loops), Offsets(1),
      PhiDistances(F.numInstrIds(), Far) {
  for (const MachineBlock &B : F.blocks())
    Offsets.push_back(Offsets.back() + Live.liveIn(B.id()).size());
  Distances.assign(Offsets.back(), Far);

  std::vector<uint32_t> NextUse(F.numValues(), Never);
  for (const MachineBlock &B : llvm::reverse(F.blocks().drop_front()))
    measure(B, NextUse);
  for (const MachineBlock &B : llvm::reverse(F.blocks()))
    if (Loops.depth(B.id()) && !Loops.isHeader(B.id()))
      measure(B, NextUse);
}

void NextUses::fromEnd(const MachineBlock &B, uint32_t End,
                       MutableArrayRef<uint32_t> NextUse,
                       SmallVectorImpl<ValueId> &LiveOut) const {
  BlockId Loop = Loops.loopOf(B.id());
  for (BlockId Successor : B.successors()) {
    bool Exits = Loop != NoBlock && Successor > Loops.lastBlock(Loop);
    uint32_t Start = End + (Exits ? LoopExit : 0);
    auto Note = [&](ValueId V, uint32_t Distance) {
      if (NextUse[V] == Never)
        LiveOut.push_back(V);
      NextUse[V] = std::min(NextUse[V], Start + Distance);
    };
    const uint32_t *Distance = ofLiveIns(Successor).data();
    for (ValueId V : Live.liveIn(Successor))
      Note(V, *Distance++);
    for (const MachineInstr &Phi : F.block(Successor).phis())
      if (Operand Source = Phi.source(B.phiIndex());
          Source.Kind == OperandKind::Value)
        Note(Source.id(), ofPhi(Phi));
  }
}

void NextUses::measure(const MachineBlock &B,
                       MutableArrayRef<uint32_t> NextUse) {
  SmallVector<ValueId, 128> LiveOut;
  uint32_t Position = F.numInstrIds();
  fromEnd(B, Position, NextUse, LiveOut);
  auto Take = [&](ValueId V) {
    return std::min(std::exchange(NextUse[V], Never) - Position, Far);
  };
  for (const MachineInstr &I : B.reversed()) {
    if (I.isPhi()) {
      PhiDistances[I.id()] = Take(I.dest().id());
      continue;
    }
    --Position;
    for (const Operand &Dest : I.dests())
      NextUse[Dest.id()] = Never;
    for (const Operand &Source : I.sources())
      if (Source.isValue())
        NextUse[Source.id()] = Position;
  }
  uint32_t *Distance = Distances.data() + Offsets[B.id()];
  for (ValueId V : Live.liveIn(B.id()))
    *Distance++ = Take(V);
}
