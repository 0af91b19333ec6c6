// Computes the operands of a call after the call before it.
//
// A program with several render targets ends in a row of calls, each of which
// takes its colour in registers that the one before may overwrite. A colour
// that is ready too early waits elsewhere and is copied; if its last
// instruction waits instead, that writes it in place.

#include "../Spill/RegisterDemand.h"
#include "nir/Target/Mali/MIR/MachineTarget.h"
#include "nir/Target/Mali/MIR/RegisterMasks.h"
#include "nir/Target/Mali/Passes.h"

#include "llvm/ADT/SmallSet.h"

using namespace nir;
using namespace nir::mali;

/// Whether `I` is plain arithmetic near the end of a program, and only `Call`
/// reads its result.
static bool isOnlyFor(const MachineInstr &I, const MachineInstr &Call) {
  // This bounds the search. It is six instructions for each render target.
  constexpr unsigned MaxDistance = 48;
  if (I.block() != Call.block() || !I.isPlainArithmetic())
    return false;
  unsigned Distance = 0;
  for (const MachineInstr *Later = I.next(); Later; Later = Later->next())
    if (++Distance > MaxDistance ||
        (Later != &Call && llvm::any_of(Later->sources(), [&](Operand Source) {
           return Source.sameWord(I.dest());
         })))
      return false;
  return true;
}

/// `Calls` end a program, the last first. `Spare` registers may be used up.
static void delayOperands(MachineEditor &Editor,
                          ArrayRef<const MachineInstr *> Calls,
                          RegisterMask Allowed, int Spare) {
  const MachineFunction &F = Editor.function();
  const size_t Safe = countOf(Allowed & ~F.target().CallClobbers);
  // What must outlast the first call.
  llvm::SmallSet<ValueId, 32> Waiting;
  for (const MachineInstr *Call : Calls.drop_back())
    for (const Operand &Source : Call->sources())
      if (Source.isValue())
        Waiting.insert(Source.id());

  for (const MachineInstr *Call : Calls.drop_back())
    for (const Operand &Word : Call->sources()) {
      if (!Word.isValue() || !contains(F.target().CallClobbers, Word.Reg) ||
          repeatsEarlier(Call->sources(), Word))
        continue;
      const MachineInstr &Maker = *F.definition(Word.id());
      if (!isOnlyFor(Maker, *Call))
        continue;
      int Growth = -1;
      for (const Operand &Source : Maker.sources())
        Growth += Source.isValue() && !Waiting.count(Source.id());
      if (Growth > Spare || Waiting.size() + Growth > Safe)
        continue;
      Spare -= std::max(Growth, 0);
      Waiting.erase(Word.id());
      for (const Operand &Source : Maker.sources())
        if (Source.isValue())
          Waiting.insert(Source.id());
      Editor.move(Maker, InsertPoint::before(*Call));
    }
}

static void delayCallOperands(MachineEditor &Editor, PassContext &Context) {
  const MachineFunction &F = Editor.function();
  if (!F.properties().HasHelperLanes ||
      !requireForm(Editor, Context, Form::SSA))
    return;
  for (const MachineBlock &B : F.blocks()) {
    SmallVector<const MachineInstr *, 8> Calls;
    for (const MachineInstr *I = B.last(); I && I->has(Clobbers);
         I = I->previous())
      Calls.push_back(I);
    if (Calls.size() < 2 || !B.successors().empty())
      continue;
    const RegisterMask Allowed = registersWithinLimit(F, Context);
    delayOperands(Editor, Calls, Allowed,
                  int(countOf(Allowed)) -
                      int(F.get<Liveness>()->pressure(B.id())));
  }
}

constinit const MachinePass mali::CallOperandDelay{
    {"delay-colours", "Compute each colour after the blend before it",
     "max-regs"},
    delayCallOperands};
