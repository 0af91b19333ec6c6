// Replaces the generic instructions by Valhall's, and marks where lanes
// reconverge and end.

#include "LatePasses.h"

using namespace nir;
using namespace nir::valhall;

static bool isReached(const MachineBlock &B) {
  return B.id() == 0 || !B.predecessors().empty();
}

static void lowerStackAccess(MachineEditor &Editor, const MachineInstr &I) {
  unsigned Pointer = Source::special(SpecialValue::ThreadLocalPointer).Index;
  SmallVector<Operand, 6> Sources(I.sources().begin(), I.sources().end());
  appendRun(Sources,
            {Operand::special(Pointer), Operand::special(Pointer + 1)});
  // Helper lanes need their values back too, hence `.force`.
  Modifiers Mods = Modifiers()
                       .with(field::Access, MemoryAccess::Force)
                       .with(field::Offset, I.modifiers());
  Opcode Op =
      withSize(I.is(Generic::Fill) ? Opcode::LOAD_I32 : Opcode::STORE_I32,
               32 * I.operands().size());
  Editor.setSpace(
      MachineBuilder(Editor, I).build(Op, I.dests(), Sources, Mods.Bits),
      MemorySpace::Stack);
  Editor.erase(I);
}

/// Ends a block with its branches, and lists its edges: first one for each
/// branch, then the one to `Next` if it falls through.
static void lowerBranches(MachineEditor &Editor, const MachineBlock &B,
                          BlockId Next,
                          SmallVectorImpl<std::pair<BlockId, BlockId>> &Edges) {
  ArrayRef<BlockId> Successors = B.successors();
  if (Successors.empty())
    return;
  const uint64_t IfZero = Modifiers().with(field::IfZero, true).Bits;
  BlockId Otherwise = Successors.back();
  if (Successors.size() == 2) {
    bool Invert = Successors[0] == Next;
    Editor.setOpcode(*B.last(), Opcode::BRANCHZ, Invert ? IfZero : 0);
    Edges.push_back({B.id(), Successors[Invert]});
    Otherwise = Successors[!Invert];
  }
  Edges.push_back({B.id(), Otherwise});
  if (Otherwise != Next)
    Editor.insert(InsertPoint::atEnd(B.id()), Opcode::BRANCHZ, {},
                  Operand::immediate(0), IfZero,
                  B.empty() ? 0 : B.last()->line());
}

static void lowerGenericInstructions(MachineEditor &Editor,
                                     PassContext &Context) {
  if (!requireForm(Editor, Context, Form::Physical))
    return;
  const MachineFunction &F = Editor.function();
  if (F.preload())
    Editor.erase(*F.preload());
  if (F.properties().StackBytes)
    for (const MachineBlock &B : F.blocks())
      for (const MachineInstr &I : B)
        if (I.is(Generic::Spill) || I.is(Generic::Fill))
          lowerStackAccess(Editor, I);

  SmallVector<std::pair<BlockId, BlockId>, 32> Edges;
  for (BlockId B = 0, Next; B != F.numBlocks(); B = Next) {
    for (Next = B + 1; Next != F.numBlocks() && !isReached(F.block(Next));)
      ++Next;
    lowerBranches(Editor, F.block(B), Next, Edges);
  }
  Editor.setEdges(Edges);
  Editor.setForm(Form::Final);
}

constinit const MachinePass valhall::GenericLowering{
    {"lower-generic", "Turn branches, spills and fills into Valhall's", "",
     /*Required=*/true},
    lowerGenericInstructions};

static void endBlockWith(MachineEditor &Editor, const MachineBlock &B,
                         Flow After) {
  const MachineInstr *Last = B.last();
  if (!Last || flowOf(*Last) != Flow::None)
    Last = &Editor.insert(InsertPoint::atEnd(B.id()), Opcode::NOP, {}, {}, 0,
                          Last ? Last->line() : 0);
  setFlow(Editor, *Last, After);
}

/// Whether running off the end of a block leads to a join, by way of any number
/// of empty blocks.
static bool fallsIntoJoin(const MachineFunction &F, const MachineBlock &B) {
  const MachineBlock *To = &F.block(B.successors().back());
  while (To->predecessors().size() == 1 && To->empty() &&
         !To->successors().empty())
    To = &F.block(To->successors().back());
  return To->predecessors().size() > 1;
}

static void markReconvergence(MachineEditor &Editor, PassContext &Context) {
  if (!requireForm(Editor, Context, Form::Final))
    return;
  const MachineFunction &F = Editor.function();
  for (const MachineBlock &B : F.blocks()) {
    if (B.successors().empty()) {
      if (isReached(B) && (B.id() || !B.empty()))
        endBlockWith(Editor, B, Flow::End);
      continue;
    }
    const MachineInstr *I = B.last();
    if (I && !I->is(Opcode::BRANCHZ) && fallsIntoJoin(F, B))
      endBlockWith(Editor, B, Flow::Reconverge);
    for (; I && I->is(Opcode::BRANCHZ); I = I->previous())
      setFlow(Editor, *I, Flow::Reconverge);
  }
}

constinit const MachinePass valhall::Reconvergence{
    {"reconverge", "Mark where lanes reconverge and where they end", "",
     /*Required=*/true},
    markReconvergence};
