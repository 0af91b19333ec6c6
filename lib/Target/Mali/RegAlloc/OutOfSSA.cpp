// Leaves SSA, after allocation: a block's phis become one parallel copy at the
// end of each predecessor, and every parallel copy becomes moves.

#include "nir/Target/Mali/MIR/MachineTarget.h"
#include "nir/Target/Mali/Passes.h"
#include "nir/Target/Mali/RegAlloc/ParallelCopy.h"

using namespace nir;
using namespace nir::mali;

static void buildMoves(MachineBuilder Builder, ArrayRef<RegisterMove> Copies,
                       RegisterMask Spare) {
  if (llvm::all_of(Copies, [](const RegisterMove &Copy) {
        return Copy.Source.Reg == Copy.Dest;
      }))
    return;
  const MachineTarget &Target = Builder.editor().function().target();
  for (const RegisterMove &Move : sequenceCopies(Copies, Spare)) {
    if (Move.IsSwap)
      Target.buildSwap(Builder, Move.Dest, Move.Source.Reg);
    else
      Target.buildMove(Builder, Operand::physical(Move.Dest), Move.Source);
  }
}

static void lowerPhisToMoves(MachineEditor &Editor, const MachineBlock &B) {
  SmallVector<RegisterMove, 16> Copies;
  for (unsigned Edge = 0; Edge != B.predecessors().size(); ++Edge) {
    RegisterMask Spare = 0;
    Copies.clear();
    // The spiller has put the sources of a phi in memory into its slot.
    for (const MachineInstr &Phi : B.phis())
      if (Phi.dest().hasRegister()) {
        Copies.push_back({Phi.dest().Reg, Phi.source(Edge)});
        Spare |= Phi.modifiers();
      }
    buildMoves(MachineBuilder(Editor,
                              InsertPoint::atEnd(B.predecessors()[Edge]),
                              B.first()->line()),
               Copies, Spare);
  }
  for (const MachineInstr &Phi : B.phis())
    Editor.erase(Phi);
}

static void lowerCopyToMoves(MachineEditor &Editor, const MachineInstr &Copy) {
  SmallVector<RegisterMove, 16> Copies;
  for (unsigned Index = 0; Index != Copy.dests().size(); ++Index)
    Copies.push_back({Copy.dest(Index).Reg, Copy.source(Index)});
  buildMoves(MachineBuilder(Editor, Copy), Copies, Copy.modifiers());
  Editor.erase(Copy);
}

static void leaveSSA(MachineEditor &Editor, PassContext &Context) {
  if (!requireForm(Editor, Context, Form::Allocated))
    return;
  for (const MachineBlock &B : Editor.function().blocks()) {
    if (!B.empty() && B.first()->isPhi())
      lowerPhisToMoves(Editor, B);
    for (const MachineInstr &I : B)
      if (I.is(Generic::Copy))
        lowerCopyToMoves(Editor, I);
  }
  Editor.setForm(Form::Physical);
}

constinit const MachinePass mali::OutOfSSA{
    {"out-of-ssa", "Turn phis and parallel copies into moves", "",
     /*Required=*/true},
    leaveSSA};
