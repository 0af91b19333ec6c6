// How many registers are live at each instruction of final code. The words
// alone are read, so this works on any object, and not only on machine IR.

#include "../ValhallBackEnd.h"
#include "nir/Target/Mali/Valhall/Listing.h"

#include <algorithm>
#include <bit>

namespace nir::valhall {
namespace {

/// The registers that some path has written.
struct WrittenRegisters {
  RegisterMask Mask;

  void step(const Instruction &I) {
    Mask = (Mask & ~I.killedRegisters()) | I.Dest.mask();
  }
  bool join(const WrittenRegisters &Other) {
    bool Grows = Other.Mask & ~Mask;
    Mask |= Other.Mask;
    return Grows;
  }
};

/// For each instruction, the registers that are read later.
std::vector<RegisterMask> findNeededAfter(const Listing &Code) {
  ArrayRef<ListingBlock> Blocks = Code.blocks();
  std::vector<RegisterMask> After(Code.instructions().size());
  std::vector<RegisterMask> OnEntry(Blocks.size());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (unsigned B = Blocks.size(); B-- > 0;) {
      RegisterMask Needed = 0;
      for (unsigned Next : Blocks[B].Successors)
        Needed |= OnEntry[Next];
      for (unsigned Index = Blocks[B].End; Index-- > Blocks[B].Begin;) {
        const Instruction &I = Code.instructions()[Index];
        After[Index] = Needed;
        if (I.writtenBytes() == 0xF)
          Needed &= ~I.Dest.mask();
        Needed |= I.readRegisters();
      }
      Changed |= std::exchange(OnEntry[B], Needed) != Needed;
    }
  return After;
}

} // namespace

std::vector<uint8_t>
ValhallBackEnd::countLiveRegisters(const Program &P) const {
  Listing Code(decodeLeniently(P.Code));
  ArrayRef<Instruction> Instructions = Code.instructions();
  // A register that is filled half by half would otherwise seem to be needed
  // since the start of the program.
  auto Written = Code.solveForward(
      WrittenRegisters{RegisterMask(P.Preload) << FirstPreloadRegister},
      [&](const ListingBlock &Block, WrittenRegisters &State) {
        for (unsigned Index = Block.Begin; Index < Block.End; ++Index)
          State.step(Instructions[Index]);
      });
  std::vector<RegisterMask> Needed = findNeededAfter(Code);

  std::vector<uint8_t> Counts(Instructions.size());
  for (unsigned B = 0; B < Written.size(); ++B) {
    WrittenRegisters State = Written[B].value_or(WrittenRegisters{0});
    for (unsigned Index = Code.blocks()[B].Begin; Index < Code.blocks()[B].End;
         ++Index) {
      const Instruction &I = Instructions[Index];
      RegisterMask Kept =
          I.writtenBytes() == 0xF ? 0 : I.Dest.mask() & State.Mask;
      State.step(I);
      RegisterMask Through = Needed[Index] & State.Mask & ~I.Dest.mask();
      Counts[Index] =
          std::max(std::popcount(Through | Kept | I.readRegisters()),
                   std::popcount(Through | I.Dest.mask()));
    }
  }
  return Counts;
}

} // namespace nir::valhall
