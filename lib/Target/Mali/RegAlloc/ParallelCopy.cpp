// A register is written once nothing waits to read it. What is left then is
// cycles, each of which costs one more move through a spare register.

#include "nir/Target/Mali/RegAlloc/ParallelCopy.h"

#include "nir/Target/Mali/MIR/RegisterMasks.h"

#include <array>

using namespace nir;
using namespace nir::mali;

namespace {

class CopySequencer {
public:
  void add(unsigned Dest, unsigned Source) {
    Pending |= registerMask(Dest);
    Unsaved |= registerMask(Source);
    SourceOf[Dest] = Source;
    Location[Source] = Source;
  }

  SmallVector<RegisterMove, 8> finish(RegisterMask Spare) {
    moveWhatIsReady();
    while (Pending) {
      unsigned Start = lowest(Pending);
      if (Spare) {
        save(Start, lowest(Spare));
        moveWhatIsReady();
      } else {
        swapCycle(Start);
      }
    }
    return std::move(Sequence);
  }

private:
  /// Copies the original contents of `Source`, which may then be overwritten.
  void save(unsigned Source, unsigned Dest) {
    Sequence.push_back({uint8_t(Dest), Operand::physical(Location[Source])});
    if (contains(Unsaved & Pending, Source))
      Location[Source] = Dest;
    Unsaved &= ~registerMask(Source);
  }

  void moveWhatIsReady() {
    while (RegisterMask Ready = Pending & ~Unsaved) {
      unsigned Dest = lowest(Ready);
      save(SourceOf[Dest], Dest);
      Pending &= ~registerMask(Dest);
    }
  }

  void swapCycle(unsigned Start) {
    unsigned Dest = Start;
    for (; SourceOf[Dest] != Start; Dest = SourceOf[Dest]) {
      Sequence.push_back(
          {uint8_t(Dest), Operand::physical(SourceOf[Dest]), /*IsSwap=*/true});
      Pending &= ~registerMask(Dest);
    }
    Pending &= ~registerMask(Dest);
  }

  SmallVector<RegisterMove, 8> Sequence;
  /// Destinations yet to be written.
  RegisterMask Pending = 0;
  /// Sources of which there is no second copy yet.
  RegisterMask Unsaved = 0;
  std::array<uint8_t, NumRegisters> SourceOf{};
  /// Where the original contents of each source are now.
  std::array<uint8_t, NumRegisters> Location{};
};

} // namespace

SmallVector<RegisterMove, 8> mali::sequenceCopies(ArrayRef<RegisterMove> Copies,
                                                  RegisterMask Spare) {
  CopySequencer Sequencer;
  for (const RegisterMove &Copy : Copies) {
    // Constants are loaded last, so their registers are spare until then.
    if (!Copy.Source.hasRegister()) {
      Spare |= registerMask(Copy.Dest);
      continue;
    }
    Spare &= ~registerMask(Copy.Dest);
    if (Copy.Source.Reg != Copy.Dest)
      Sequencer.add(Copy.Dest, Copy.Source.Reg);
  }
  SmallVector<RegisterMove, 8> Sequence = Sequencer.finish(Spare);
  for (const RegisterMove &Copy : Copies)
    if (!Copy.Source.hasRegister())
      Sequence.push_back(Copy);
  return Sequence;
}
