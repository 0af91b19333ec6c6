// Checks an allocation by running the function on symbols.
//
// Each register and each word of the stack holds the name of a word, or is
// unknown. Where paths join, only what they agree on survives. This uses
// neither liveness nor anything else that the spiller and allocators do.

#include "AllocationChecker.h"

#include "../MIR/MachinePrinter.h"
#include "nir/Target/Mali/MIR/MachineTarget.h"

using namespace nir;
using namespace nir::mali;

namespace {

class AllocationChecker {
public:
  explicit AllocationChecker(const MachineFunction &F);
  Error run();

private:
  using Symbol = uint64_t;
  /// The registers, then the stack words that spill code touches.
  using Locations = std::vector<Symbol>;
  static constexpr Symbol Unknown = ~Symbol(0);

  static Symbol symbolOf(const Operand &O) {
    OperandKind Kind =
        O.Kind == OperandKind::Spilled ? OperandKind::Value : O.Kind;
    return Symbol(Kind) << 32 | O.Payload;
  }
  size_t stackWord(const MachineInstr &I, unsigned Word = 0) const {
    return NumRegisters + (I.modifiers() - StackStart) / 4 + Word;
  }

  void expect(const Locations &State, size_t Where, const Operand &Wanted,
              const MachineInstr &I);
  static void destroy(Locations &State, RegisterMask Registers);
  void execute(const MachineInstr &I, Locations &State);
  bool followEdge(const MachineBlock &From, const MachineBlock &To,
                  Locations State);

  const MachineFunction &F;
  uint64_t StackStart;
  /// Empty until the block is reached.
  std::vector<Locations> AtEntry;
  const MachineInstr *Culprit = nullptr;
  Operand Missing;
};

} // namespace

AllocationChecker::AllocationChecker(const MachineFunction &F)
    : F(F), StackStart(F.properties().StackBytes), AtEntry(F.numBlocks()) {
  uint64_t StackEnd = 0;
  for (const MachineBlock &B : F.blocks())
    for (const MachineInstr &I : B)
      if (I.is(Generic::Spill) || I.is(Generic::Fill) ||
          (I.isPhi() && !I.dest().hasRegister())) {
        StackStart = std::min(StackStart, I.modifiers());
        StackEnd = std::max(StackEnd, I.modifiers() + 16);
      }
  AtEntry[0].assign(NumRegisters +
                        (std::max(StackEnd, StackStart) - StackStart) / 4,
                    Unknown);
}

/// What is known only ever shrinks, so a failure on any visit is final.
void AllocationChecker::expect(const Locations &State, size_t Where,
                               const Operand &Wanted, const MachineInstr &I) {
  if (State[Where] == symbolOf(Wanted) || Culprit)
    return;
  Culprit = &I;
  Missing = Wanted;
}

void AllocationChecker::destroy(Locations &State, RegisterMask Registers) {
  for (unsigned Reg = 0; Registers; ++Reg, Registers >>= 1)
    if (Registers & 1)
      State[Reg] = Unknown;
}

void AllocationChecker::execute(const MachineInstr &I, Locations &State) {
  for (const Operand &Source : I.sources())
    if (Source.hasRegister())
      expect(State, Source.Reg, Source, I);
  if (I.is(Generic::Spill))
    for (unsigned Word = 0; Word != I.sources().size(); ++Word)
      State[stackWord(I, Word)] = symbolOf(I.source(Word));
  if (I.is(Generic::Fill))
    for (unsigned Word = 0; Word != I.dests().size(); ++Word)
      expect(State, stackWord(I, Word), I.dest(Word), I);
  if (I.is(Generic::Copy))
    destroy(State, I.modifiers());
  if (I.has(Clobbers))
    destroy(State, F.target().CallClobbers);
  for (const Operand &Dest : I.dests())
    State[Dest.Reg] = symbolOf(Dest);
}

/// Returns whether less is known at the start of `To` than before.
bool AllocationChecker::followEdge(const MachineBlock &From,
                                   const MachineBlock &To, Locations State) {
  for (const MachineInstr &Phi : To.phis()) {
    const Operand &Source = Phi.source(From.phiIndex());
    if (!Phi.dest().hasRegister())
      expect(State, stackWord(Phi), Source, Phi);
    else if (Source.hasRegister())
      expect(State, Source.Reg, Source, Phi);
  }
  for (const MachineInstr &Phi : To.phis())
    if (Phi.dest().hasRegister())
      destroy(State, Phi.modifiers());
  for (const MachineInstr &Phi : To.phis())
    State[Phi.dest().hasRegister() ? Phi.dest().Reg : stackWord(Phi)] =
        symbolOf(Phi.dest());

  Locations &Known = AtEntry[To.id()];
  if (Known.empty()) {
    Known = std::move(State);
    return true;
  }
  bool Changed = false;
  for (size_t Where = 0; Where != Known.size(); ++Where)
    if (Known[Where] != State[Where])
      Changed |= std::exchange(Known[Where], Unknown) != Unknown;
  return Changed;
}

Error AllocationChecker::run() {
  std::vector<bool> Stale(F.numBlocks());
  Stale[0] = true;
  for (bool Again = true; std::exchange(Again, false) && !Culprit;)
    for (const MachineBlock &B : F.blocks()) {
      if (!Stale[B.id()])
        continue;
      Stale[B.id()] = false;
      Locations State = AtEntry[B.id()];
      for (const MachineInstr *I = B.firstNonPhi(); I; I = I->next())
        execute(*I, State);
      for (BlockId Successor : B.successors())
        if (followEdge(B, F.block(Successor), State))
          Stale[Successor] = Again = true;
    }
  if (!Culprit)
    return Error::success();

  std::string Name;
  llvm::raw_string_ostream OS(Name);
  MachinePrinter(F).print(OS, Missing.word());
  bool InRegister = Missing.hasRegister() && !Culprit->is(Generic::Fill);
  return errorAt(F, *Culprit,
                 (InRegister ? "r" + Twine(unsigned(Missing.Reg)).str()
                             : std::string("the stack slot")) +
                     " does not hold " + OS.str() + " on every path");
}

Error mali::checkAllocation(const MachineFunction &F) {
  return AllocationChecker(F).run();
}
