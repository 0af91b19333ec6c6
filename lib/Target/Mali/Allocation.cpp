// The order of the passes from SSA to physical registers, and the choice
// between more registers and more threads.

#include "RegisterDemand.h"
#include "nir/Target/Mali/LoopNest.h"
#include "nir/Target/Mali/MachineTarget.h"
#include "nir/Target/Mali/Passes.h"
#include "nir/Target/Mali/RegisterMasks.h"

using namespace nir;
using namespace nir::mali;

bool mali::requireForm(MachineEditor &Editor, PassContext &Context, Form First,
                       Form Last) {
  const MachineFunction &F = Editor.function();
  Form Stage = F.properties().Stage;
  if (Stage < First || Stage > Last) {
    Context.fail(makeError(F.label() + " is in form '" + nameOf(Stage) +
                           "', but the pass needs '" + nameOf(First) + "'"));
    return false;
  }
  if (F.numBlocks() > 1 && Stage <= Form::Spilled)
    Editor.removeUnreachableCode();
  return true;
}

RegisterMask mali::registersWithinLimit(const MachineFunction &F,
                                        PassContext &Context) {
  if (RegisterMask Chosen = F.properties().Registers)
    return Chosen;
  int64_t Limit = Context.parameter(
      "max-regs", Context.runner().setting<AllocationOptions>().MaxRegisters);
  return F.target().registersUpTo(std::clamp<int64_t>(
      Limit, AllocationOptions::MinRegisters, NumRegisters));
}

static void chooseRegisters(MachineEditor &Editor, RegisterMask Registers) {
  MachineProperties Properties = Editor.function().properties();
  Properties.Registers = Registers;
  Editor.setProperties(Properties);
}

RegisterMask mali::chosenRegisters(MachineEditor &Editor,
                                   PassContext &Context) {
  chooseRegisters(Editor, registersWithinLimit(Editor.function(), Context));
  return Editor.function().properties().Registers;
}

void mali::checkStackReach(const MachineFunction &F, uint32_t PrivateBytes,
                           PassContext &Context) {
  uint32_t Bytes = F.properties().StackBytes;
  if (Bytes != PrivateBytes && Bytes > F.target().StackReach)
    Context.fail(makeError(F.label() + " needs " + Twine(Bytes) +
                           " bytes for private arrays and spilled values, but "
                           "a program that spills is limited to " +
                           Twine(F.target().StackReach)));
}

/// The values that live through all the blocks with too high a pressure, and
/// the loops around them, without being read there.
static unsigned countIdleValues(const MachineFunction &F, const Liveness &Live,
                                const LoopNest &Loops,
                                ArrayRef<unsigned> Pressure, unsigned Limit) {
  BlockId First = NoBlock, Last = 0;
  for (BlockId B = 0; B != F.numBlocks(); ++B)
    if (Pressure[B] > Limit) {
      First = std::min(First, B);
      Last = B;
    }
  for (BlockId Loop = Loops.loopOf(First); Loop != NoBlock;
       Loop = Loops.parent(Loop))
    First = Loop;
  for (BlockId Loop = Loops.loopOf(Last); Loop != NoBlock;
       Loop = Loops.parent(Loop))
    Last = Loops.lastBlock(Loop);

  SmallVector<bool, 1024> IsRead(F.numValues());
  for (const MachineBlock &B : F.blocks().slice(First, Last + 1 - First))
    for (const MachineInstr &I : B)
      for (const Operand &Source : I.sources())
        if (Source.isValue())
          IsRead[Source.id()] = true;
  return llvm::count_if(Live.liveIn(First), [&](ValueId V) {
    return !IsRead[V] && !isCheapToRecompute(*F.definition(V));
  });
}

/// Whether to spill down to `Limit` rather than lose half the threads.
/// Recomputing constants is always worth it. The words too many are stored
/// once and loaded after each peak or, if idle, after the last, which is worth
/// it if the memory unit has time for that, or it slows the program only a
/// little.
static bool isWorthSqueezing(const MachineFunction &F, const Liveness &Live,
                             unsigned Limit) {
  constexpr double WordsPerAccess = 3, AcceptedSlowdown = 1.25;
  if (Live.pressure() > 2 * Limit)
    return false;
  std::vector<unsigned> Pressure = pressureWithoutRecomputable(F, Live);
  unsigned Peak = *std::max_element(Pressure.begin(), Pressure.end());
  if (Peak <= Limit)
    return true;
  if (Peak > Limit + MaxSqueezedWords ||
      F.properties().StackBytes > F.target().StackReach / 2)
    return false;

  auto Loops = F.snapshot<LoopNest>();
  const unsigned Idle =
      std::min(Peak - Limit, countIdleValues(F, Live, *Loops, Pressure, Limit));
  Limit += Idle;
  std::vector<uint32_t> Times;
  double Stored = 0, Loaded = 0;
  for (BlockId B = 0; B != F.numBlocks(); ++B) {
    Times.push_back(Loops->weight(B));
    if (unsigned Before = std::max(Limit, B ? Pressure[B - 1] : 0);
        Pressure[B] > Before) {
      Stored = std::max(Stored, double(Times[B]) * (Pressure[B] - Limit));
      Loaded += double(Times[B]) * (Pressure[B] - Before);
    }
  }
  MachineWork Work = F.target().estimateWork(F, Times);
  return Work.Memory + (2 * Idle + Stored + Loaded) / WordsPerAccess <=
         Work.Busiest * AcceptedSlowdown;
}

static void chooseRegisterFile(MachineEditor &Editor, PassContext &Context) {
  if (!requireForm(Editor, Context, Form::SSA))
    return;
  const MachineFunction &F = Editor.function();
  if (F.properties().Registers)
    return;
  RegisterMask All = registersWithinLimit(F, Context);
  RegisterMask Few = All & F.target().FullOccupancyRegisters;
  auto Live = F.snapshot<Liveness>();
  bool Fits = Few == All || Live->pressure() <= countOf(Few) ||
              isWorthSqueezing(F, *Live, countOf(Few));
  if (Context.wantsRemarks())
    Context.remark(F.label() + " has a pressure of " + Twine(Live->pressure()) +
                   " and gets " + Twine(countOf(Fits ? Few : All)) +
                   " registers");
  chooseRegisters(Editor, Fits ? Few : All);
}

constinit const MachinePass mali::RegisterFileChoice{
    {"choose-registers", "Choose between all threads and all registers",
     "max-regs", /*Required=*/true},
    chooseRegisterFile};

void mali::schedule(MachineEditor &Editor, PassRunner &Runner) {
  Runner.run(PressureScheduling, Editor);
  Runner.run(RegisterFileChoice, Editor);
  Runner.run(LatencyScheduling, Editor);
}

void mali::allocateRegisters(MachineEditor &Editor, PassRunner &Runner) {
  Allocator Kind = Runner.setting<AllocationOptions>().Kind;
  if (Kind != Allocator::Baseline)
    Runner.run(Spilling, Editor);
  Runner.run(Kind == Allocator::SSA ? TreeScanAllocation : BaselineAllocation,
             Editor);
  Runner.run(OutOfSSA, Editor);
}
