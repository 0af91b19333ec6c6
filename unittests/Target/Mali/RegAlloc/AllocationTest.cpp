// Takes random machine programs from SSA to encoded words, with every check on,
// and runs them before and after.

#include "RandomMachineProgram.h"
#include "nir/IR/PassInstruments.h"
#include "nir/Target/Mali/MIR/MachineTarget.h"
#include "nir/Target/Mali/MIR/MachineText.h"
#include "nir/Target/Mali/MIR/RegisterMasks.h"
#include "nir/Target/Mali/RegAlloc/ParallelCopy.h"
#include "nir/Target/Mali/Valhall/CodeCheck.h"
#include "nir/Target/Mali/Valhall/Emission.h"

#include "gtest/gtest.h"

#include <cstdlib>
#include <map>

using namespace nir;
using namespace nir::mali;
using valhall::Opcode;
namespace field = valhall::field;

namespace {

/// Runs one lane of a function in SSA or final form. What the passes do not
/// insert needs no meaning, so its result is a hash of its operation and
/// sources.
class Tracer {
public:
  explicit Tracer(const MachineFunction &F) : F(F), Values(F.numValues()) {}

  /// The hashes of the effects, in order.
  std::vector<uint32_t> run() {
    for (const MachineBlock *B = &F.block(0); !(runBlock(*B), Next == NoBlock);)
      B = &enter(*B, F.block(Next));
    return Effects;
  }

private:
  static uint32_t mix(uint32_t Hash, uint32_t Word) {
    Hash = (Hash ^ Word) * 0x9E3779B1;
    return Hash ^ Hash >> 15;
  }
  uint32_t &place(const Operand &O) {
    return O.hasRegister() && F.properties().Stage != Form::SSA
               ? Registers[O.Reg]
               : Values[O.id()];
  }
  uint32_t read(const Operand &O) {
    bool Allocated = O.hasRegister() && F.properties().Stage != Form::SSA;
    return O.isValue() || Allocated ? place(O) : O.Payload;
  }

  const MachineBlock &enter(const MachineBlock &From, const MachineBlock &To) {
    std::vector<uint32_t> Incoming;
    for (const MachineInstr &Phi : To.phis())
      Incoming.push_back(read(Phi.source(From.phiIndex())));
    unsigned Index = 0;
    for (const MachineInstr &Phi : To.phis())
      place(Phi.dest()) = Incoming[Index++];
    return To;
  }

  uint32_t compute(const MachineInstr &I) {
    valhall::Modifiers Mods{I.modifiers()};
    auto Source = [&](unsigned Index) { return read(I.source(Index)); };
    if (I.is(Generic::Preload))
      return 0;
    if (I.is(Generic::Copy) || I.is(Opcode::MOV_I32))
      return Source(0);
    if (I.is(Opcode::IADD_IMM_I32))
      return Source(0) + Mods.get(field::Constant);
    if (I.is(Opcode::IADD_U32) || I.is(Opcode::ISUB_U32))
      return Source(0) + (I.is(Opcode::IADD_U32) ? Source(1) : -Source(1));
    if (I.is(Opcode::ICMP_OR_U32))
      return Mods.get(field::Compare) == valhall::Condition::Eq
                 ? Source(0) == Source(1)
                 : Source(0) < Source(1);
    uint32_t Hash = mix(I.opcode().number(), Mods.get(field::Offset));
    for (const Operand &O : I.sources())
      Hash = mix(Hash, read(O));
    // Stores are all to offset zero, so a load from there sees their number.
    bool SeesStores =
        I.space() == MemorySpace::Global && !Mods.get(field::Offset);
    return SeesStores ? mix(Hash, Effects.size()) : Hash;
  }

  void accessStack(const MachineInstr &I) {
    int32_t Offset = valhall::Modifiers{I.modifiers()}.get(field::Offset);
    for (const Operand &Dest : I.dests())
      place(Dest) = Stack[(Offset += 4) - 4];
    for (const Operand &Source : I.sources().drop_back(2))
      Stack[(Offset += 4) - 4] = read(Source);
  }

  void runBlock(const MachineBlock &B) {
    const BlockId *Target = B.successors().data();
    Next = B.successors().empty() ? NoBlock : B.successors().back();
    for (const MachineInstr *I = B.firstNonPhi(); I; I = I->next()) {
      if (I->is(Generic::Branch) || I->is(Opcode::BRANCHZ)) {
        bool IfZero = valhall::Modifiers{I->modifiers()}.get(field::IfZero);
        if ((read(I->source(0)) == 0) == IfZero) {
          Next = *Target;
          return;
        }
        ++Target;
      } else if (I->space() == MemorySpace::Stack) {
        accessStack(*I);
      } else if (!I->is(Opcode::NOP)) {
        uint32_t Result = compute(*I);
        if (I->has(HasEffect))
          Effects.push_back(Result);
        for (const Operand &Dest : I->dests())
          place(Dest) = Result++;
      }
    }
  }

  const MachineFunction &F;
  std::vector<uint32_t> Values;
  std::array<uint32_t, NumRegisters> Registers{};
  std::map<int32_t, uint32_t> Stack;
  std::vector<uint32_t> Effects;
  BlockId Next = NoBlock;
};

Error checkRoundTrip(const MachineFunction &F) {
  std::string Text = F.text();
  auto Parsed = parseMachineFunctions(F.target(), "text", Text);
  if (!Parsed)
    return Parsed.takeError();
  return Parsed->front()->text() == Text ? Error::success()
                                         : makeError("the text has changed");
}

Error compileAndCompare(valhall::ProgramShape Shape,
                        AllocationOptions Options) {
  MachineFunction F(valhall::machineTarget(), "random");
  MachineEditor Editor(F);
  valhall::RandomMachineProgram(Editor, Shape).generate();
  std::vector<uint32_t> Before = Tracer(F).run();

  InstrumentOptions Checks;
  Checks.Verify = true;
  PassInstruments Instruments(Checks, llvm::errs());
  if (Shape.Seed % 16 == 0)
    Instruments.checkAfterChange([&] { return checkRoundTrip(F); });
  PassRunner Runner(&Instruments);
  Runner.provide(Options);
  Runner.run(MachineDeadCodeElimination, Editor);
  EmittedCode Code = valhall::emitCode(Editor, Runner);
  if (Error Failure = Runner.takeError())
    return Failure;
  if (Tracer(F).run() != Before)
    return makeError("the effects have changed");

  Code.Kind = ProgramKind::Fragment;
  if (Options.MaxRegisters <= 32)
    Code.Registers = 32;
  return valhall::checkCode(Code);
}

void checkRandomPrograms(Allocator Kind) {
  static constexpr unsigned Limits[] = {16, 17, 24, 32, 64};
  static constexpr unsigned Variables[] = {3, 10, 14, 22, 29, 45, 90};
  const char *Requested = std::getenv("NIR_RANDOM_PROGRAMS");
  unsigned Count = Requested ? std::atoi(Requested) : 140;
  for (unsigned Seed = 0; Seed != Count; ++Seed)
    ASSERT_EQ(
        llvm::toString(compileAndCompare(
            {Seed, 50 + Seed % 11 * 40, Variables[Seed % 7], Seed % 3 != 0},
            {Kind, Limits[Seed % 5]})),
        "")
        << "seed " << Seed;
}

TEST(Allocation, TreeScanKeepsTheEffectsOfRandomPrograms) {
  checkRandomPrograms(Allocator::SSA);
}

TEST(Allocation, BaselineKeepsTheEffectsOfRandomPrograms) {
  checkRandomPrograms(Allocator::Baseline);
}

TEST(Allocation, BaselineBehindTheSpillerKeepsTheEffectsOfRandomPrograms) {
  checkRandomPrograms(Allocator::BaselineAfterSpiller);
}

/// One register more than the copies touch, to serve as the spare.
constexpr unsigned FileSize = 5;
constexpr unsigned FromConstant = FileSize, Untouched = FileSize + 1;
using SourceChoice = std::array<unsigned, FileSize>;

/// Each register that changes takes one move. A cycle takes one more, unless
/// something outside it keeps a copy of one of its registers.
unsigned fewestMoves(const SourceChoice &From) {
  auto Changes = [&](unsigned Reg) {
    return From[Reg] != Untouched && From[Reg] != Reg;
  };
  unsigned Moves = 0;
  for (unsigned Start = 0; Start != FileSize; ++Start) {
    Moves += Changes(Start);
    unsigned Reg = Start;
    while (Reg >= Start && Reg < FileSize && Changes(Reg) &&
           llvm::count(From, Reg) == 1)
      if ((Reg = From[Reg]) == Start) {
        ++Moves;
        break;
      }
  }
  return Moves;
}

void checkParallelCopy(const SourceChoice &From, RegisterMask Spare) {
  SmallVector<RegisterMove, FileSize> Copies;
  std::array<unsigned, FileSize + 1> File;
  std::iota(File.begin(), File.end(), 0);
  for (uint8_t Reg = 0; Reg != FileSize; ++Reg)
    if (From[Reg] != Untouched)
      Copies.push_back({Reg, From[Reg] == FromConstant
                                 ? Operand::immediate(100 + Reg)
                                 : Operand::physical(From[Reg])});

  SmallVector<RegisterMove, 8> Sequence = sequenceCopies(Copies, Spare);
  bool Swaps = false;
  for (const RegisterMove &Move : Sequence) {
    Swaps |= Move.IsSwap;
    if (Move.IsSwap)
      std::swap(File[Move.Dest], File[Move.Source.Reg]);
    else
      File[Move.Dest] = Move.Source.hasRegister() ? File[Move.Source.Reg]
                                                  : Move.Source.Payload;
  }
  for (unsigned Reg = 0; Reg != FileSize; ++Reg)
    ASSERT_EQ(File[Reg], From[Reg] == Untouched      ? Reg
                         : From[Reg] == FromConstant ? 100 + Reg
                                                     : From[Reg]);
  ASSERT_TRUE(Spare || File[FileSize] == FileSize);
  ASSERT_FALSE(Swaps && (Spare || llvm::is_contained(From, FromConstant)));
  ASSERT_TRUE(Swaps ? Sequence.size() < fewestMoves(From)
                    : Sequence.size() == fewestMoves(From));
}

TEST(ParallelCopy, EveryCopyOverFiveRegistersIsRightAndShortest) {
  SourceChoice From{};
  auto Advance = [&] {
    for (unsigned &Choice : From) {
      if (Choice++ != Untouched)
        return true;
      Choice = 0;
    }
    return false;
  };
  do {
    checkParallelCopy(From, 0);
    checkParallelCopy(From, registerMask(FileSize));
    ASSERT_FALSE(HasFailure()) << testing::PrintToString(From);
  } while (Advance());
}

} // namespace
