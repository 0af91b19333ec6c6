// Runs the passes that follow selection, and encodes the result.

#include "nir/Target/Mali/Valhall/Emission.h"

#include "LatePasses.h"
#include "nir/Target/Mali/MIR/LoopNest.h"
#include "nir/Target/Mali/MIR/RegisterMasks.h"

using namespace nir;
using namespace nir::valhall;
using mali::BlockId;
using mali::MachineBlock;
using mali::MachineFunction;
using mali::MachineInstr;

static void appendWord(EmittedCode &Code, const Instruction &I, uint32_t Line) {
  Code.Words.push_back(encode(I));
  Code.Lines.push_back(Line);
}

/// If the target needs a blend shader, BLEND falls through to a call of it,
/// with the return address in r48. Otherwise it ends the lanes or skips the
/// call.
static void appendBlend(EmittedCode &Code, Instruction Blend, uint32_t Line) {
  Instruction Link, Call;
  Link.Op = Opcode::IADD_IMM_I32;
  Link.Dest = {48, 1};
  Link.Sources[0] = Source::zero();
  if (Blend.After != Flow::End) {
    Blend.Mods.set(field::BlendTarget, 2);
    Link.Sources[0] = Source::special(SpecialValue::ProgramCounter);
    Link.Mods.set(field::Constant, sizeof(uint64_t));
  }
  Call.Op = Opcode::BRANCHZI;
  Call.Mods = Modifiers().with(field::IfZero, true).with(field::Absolute, true);
  Call.Sources[0] = Source::zero();
  Call.Sources[1] = Blend.Sources[0];
  ++Call.Sources[1].Index;
  for (const Instruction &I : {Blend, Link, Call})
    appendWord(Code, I, Line);
}

static void encodeFunction(const MachineFunction &F, EmittedCode &Code) {
  SmallVector<std::pair<uint32_t, BlockId>, 32> Branches;
  RegisterMask Written = 0;
  Code.Words.reserve(F.numInstrIds() + 2);
  Code.Lines.reserve(F.numInstrIds() + 2);
  for (const MachineBlock &B : F.blocks()) {
    Code.BlockStarts.push_back(Code.Words.size());
    const BlockId *Target = B.successors().data();
    for (const MachineInstr &I : B) {
      Instruction Lowered = toInstruction(I);
      Written |= Lowered.Dest.mask();
      if (I.is(Opcode::BRANCHZ))
        Branches.push_back({Code.Words.size(), *Target++});
      if (I.is(Opcode::BLEND))
        appendBlend(Code, Lowered, I.line());
      else
        appendWord(Code, Lowered, I.line());
      if (I.space() == mali::MemorySpace::Stack)
        ++(I.has(mali::WritesMemory) ? Code.Spills : Code.Fills);
    }
  }
  for (auto [At, Target] : Branches)
    Code.Words[At] |=
        Modifiers()
            .with(field::BranchOffset, Code.BlockStarts[Target] - At - 1)
            .Bits;
  Code.NeedsAllRegisters = Written & ~HalfAllocation;
  Code.StackBytes = F.properties().StackBytes;
}

static void setStackBytes(mali::MachineEditor &Editor, uint32_t Bytes) {
  mali::MachineProperties Properties = Editor.function().properties();
  Properties.StackBytes = Bytes;
  Editor.setProperties(Properties);
}

/// Returns where the private arrays start.
static uint32_t allocateRegistersAndStack(mali::MachineEditor &Editor,
                                          PassRunner &Runner) {
  const MachineFunction &F = Editor.function();
  const uint32_t ArrayBytes = F.properties().StackBytes;
  const bool ArraysGoLast = ArrayBytes > StackHeadroom;
  if (ArraysGoLast)
    setStackBytes(Editor, 0);
  mali::allocateRegisters(Editor, Runner);
  if (!ArraysGoLast)
    return 0;
  const uint32_t Start = llvm::alignTo(F.properties().StackBytes, 16);
  if (Start > StackHeadroom) {
    Runner.fail(makeError(F.label() + " spills " + Twine(Start) +
                          " bytes, but beside its private arrays only " +
                          Twine(StackHeadroom) + " fit"));
    return 0;
  }
  for (const MachineBlock &B : F.blocks())
    for (const MachineInstr &I : B)
      if (Modifiers Mods{I.modifiers()};
          I.space() == mali::MemorySpace::Private)
        Editor.setModifiers(
            I, Mods.with(field::Offset, Mods.get(field::Offset) + Start).Bits);
  setStackBytes(Editor, Start + ArrayBytes);
  return Start;
}

EmittedCode valhall::emitCode(mali::MachineEditor &Editor, PassRunner &Runner) {
  const MachineFunction &F = Editor.function();
  EmittedCode Code;
  Runner.run(HelperLaneSkipping, Editor);
  if (const MachineInstr *First = F.block(0).first();
      First && First->is(mali::Generic::Preload))
    Code.Preloads = mali::registersOf(First->dests());
  if (F.numBlocks() > 1)
    Code.Loops = F.get<mali::LoopNest>()->numLoops();

  mali::schedule(Editor, Runner);
  Runner.run(InterpolationReuse, Editor);
  Code.PrivateOffset = allocateRegistersAndStack(Editor, Runner);
  for (const mali::MachinePass *Late :
       {&mali::BranchSimplification, &GenericLowering, &LastUseMarking,
        &Scoreboarding, &Reconvergence, &HelperLaneEnding})
    Runner.run(*Late, Editor);
  if (Runner.halted())
    return {};
  encodeFunction(F, Code);
  return Code;
}

ArrayRef<const mali::MachinePass *> valhall::emissionPasses() {
  static constexpr const mali::MachinePass *Passes[] = {
      &mali::MachineCSE,
      &mali::MachineCombining,
      &mali::MachineDeadCodeElimination,
      &HelperLaneSkipping,
      &mali::PressureScheduling,
      &mali::RegisterFileChoice,
      &mali::CallOperandDelay,
      &mali::LatencyScheduling,
      &InterpolationReuse,
      &mali::Spilling,
      &mali::TreeScanAllocation,
      &mali::BaselineAllocation,
      &mali::OutOfSSA,
      &mali::BranchSimplification,
      &GenericLowering,
      &LastUseMarking,
      &Scoreboarding,
      &Reconvergence,
      &HelperLaneEnding};
  return Passes;
}
