// Spares the helper lanes of a fragment shader the work that nothing needs.

#include "LatePasses.h"

using namespace nir;
using namespace nir::valhall;

static bool needsHelperLanes(const MachineInstr &I) {
  if (!I.has(CrossLane))
    return false;
  const OpInfo &Info = infoOf(I);
  if (Info.Class == OpClass::CrossLane)
    return true;
  if (Info.has(field::Lod)) {
    LodMode Lod = modifiersOf(I).get(field::Lod);
    return Lod == LodMode::Computed || Lod == LodMode::ComputedBias;
  }
  if (I.is(Opcode::TEX_GRADIENT))
    return !modifiersOf(I).get(field::Derivatives);
  return Info.RunsOn == Unit::VT;
}

/// Whether helper lanes must compute the sources of `I` properly: other lanes
/// read them, they steer the lane, or they are an address or private data.
static bool needsSourcesInHelperLanes(const MachineInstr &I) {
  if (I.has(WritesMemory))
    return I.space() == MemorySpace::Private || I.space() == MemorySpace::Any;
  return I.has(ReadsMemory) || I.is(Generic::Branch) || needsHelperLanes(I);
}

/// Sets `.skip` on each `TEX_SINGLE` whose result reaches no such source.
static void skipHelperLanes(MachineEditor &Editor, PassContext &Context) {
  const MachineFunction &F = Editor.function();
  if (!F.properties().HasHelperLanes ||
      !requireForm(Editor, Context, Form::SSA))
    return;
  SmallVector<const MachineInstr *, 16> Textures;
  SmallVector<const MachineInstr *, 64> Worklist;
  for (const MachineBlock &B : F.blocks())
    for (const MachineInstr &I : B) {
      if (!I.has(Message | CrossLane | Ordered))
        continue;
      if (needsSourcesInHelperLanes(I))
        Worklist.push_back(&I);
      // The other texture instructions have the bit, but Mesa never sets it.
      if (I.is(Opcode::TEX_SINGLE))
        Textures.push_back(&I);
    }
  if (Textures.empty())
    return;

  SmallVector<bool, 1024> Needed(F.numInstrIds());
  while (!Worklist.empty())
    for (const Operand &Source : Worklist.pop_back_val()->sources())
      if (Source.isValue())
        if (const MachineInstr *Definition = F.definition(Source.id());
            !std::exchange(Needed[Definition->id()], true))
          Worklist.push_back(Definition);
  for (const MachineInstr *I : Textures)
    Editor.setModifiers(
        *I, modifiersOf(*I).with(field::Skip, !Needed[I->id()]).Bits);
}

constinit const MachinePass valhall::HelperLaneSkipping{
    {"skip-helper-lanes",
     "Leave helper lanes out of texture accesses that they do not need"},
    skipHelperLanes};

/// Whether an instruction that needs helper lanes can follow each block.
static SmallVector<bool, 64>
findHelpersNeededLater(const MachineFunction &F,
                       ArrayRef<const MachineInstr *> LastNeed) {
  SmallVector<bool, 64> NeededLater(F.numBlocks());
  SmallVector<BlockId, 16> Worklist;
  for (BlockId B = 0; B != F.numBlocks(); ++B)
    if (LastNeed[B])
      Worklist.push_back(B);
  while (!Worklist.empty())
    for (BlockId From : F.block(Worklist.pop_back_val()).predecessors())
      if (!std::exchange(NeededLater[From], true))
        Worklist.push_back(From);
  return NeededLater;
}

/// Ends helper and discarded lanes at the first free flow after their last
/// use. That is optional, so it never costs a NOP.
static void endHelperLanes(MachineEditor &Editor, PassContext &Context) {
  const MachineFunction &F = Editor.function();
  if (!F.properties().HasHelperLanes ||
      !requireForm(Editor, Context, Form::Final))
    return;
  SmallVector<const MachineInstr *, 32> LastNeed(F.numBlocks());
  for (const MachineBlock &B : F.blocks())
    for (const MachineInstr &I : B.reversed())
      if (needsHelperLanes(I)) {
        LastNeed[B.id()] = &I;
        break;
      }
  SmallVector<bool, 64> NeededLater = findHelpersNeededLater(F, LastNeed);

  SmallVector<bool, 64> LingerAfter(F.numBlocks());
  for (const MachineBlock &B : F.blocks()) {
    bool &Linger = LingerAfter[B.id()] =
        B.id() == 0 || llvm::any_of(B.predecessors(), [&](BlockId From) {
          return LingerAfter[From];
        });
    if (NeededLater[B.id()])
      continue;
    const MachineInstr *Need = LastNeed[B.id()];
    for (const MachineInstr *I = Need ? Need->next() : B.first(); I;
         I = I->next()) {
      Linger |= I->is(Opcode::DISCARD_F32);
      if (Linger && flowOf(*I) == Flow::None) {
        setFlow(Editor, *I, Flow::Discard);
        Linger = false;
      }
    }
  }
}

constinit const MachinePass valhall::HelperLaneEnding{
    {"end-helper-lanes", "End helper and discarded lanes after their last use"},
    endHelperLanes};
