// The order of the machine passes that all Mali share, and their common steps.

#include "nir/Target/Mali/Passes.h"
#include "nir/Target/Mali/MIR/MachineTarget.h"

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

RegisterMask mali::chosenRegisters(MachineEditor &Editor,
                                   PassContext &Context) {
  Editor.setRegisters(registersWithinLimit(Editor.function(), Context));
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

void mali::optimise(MachineEditor &Editor, PassRunner &Runner) {
  // Merging comes first, so that the combiner sees all uses of a value.
  Runner.run(MachineCSE, Editor);
  Runner.run(MachineCombining, Editor);
  Runner.run(MachineDeadCodeElimination, Editor);
}

void mali::schedule(MachineEditor &Editor, PassRunner &Runner) {
  Runner.run(PressureScheduling, Editor);
  Runner.run(RegisterFileChoice, Editor);
  Runner.run(CallOperandDelay, Editor);
  Runner.run(LatencyScheduling, Editor);
}

void mali::allocateRegisters(MachineEditor &Editor, PassRunner &Runner) {
  Allocator Kind = Runner.setting<AllocationOptions>().Kind;
  if (Kind != Allocator::Baseline)
    Runner.run(Spilling, Editor);
  Runner.run(Kind == Allocator::SSA ? TreeScanAllocation : GraphColouring,
             Editor);
  Runner.run(OutOfSSA, Editor);
}
