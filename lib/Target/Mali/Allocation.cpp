// The order of the passes from SSA to physical registers, and the choice
// between more registers and more threads.

#include "RegisterDemand.h"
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

/// Half the threads are given up only to avoid spilling to memory. Recomputing
/// constants is cheaper than that.
static void chooseRegisterFile(MachineEditor &Editor, PassContext &Context) {
  if (!requireForm(Editor, Context, Form::SSA))
    return;
  const MachineFunction &F = Editor.function();
  RegisterMask All = registersWithinLimit(F, Context);
  RegisterMask Few = All & F.target().FullOccupancyRegisters;
  auto Live = F.snapshot<Liveness>();
  bool Fits = Few == All || Live->pressure() <= countOf(Few) ||
              llvm::all_of(pressureWithoutRecomputable(F, *Live),
                           [&](unsigned P) { return P <= countOf(Few); });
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
