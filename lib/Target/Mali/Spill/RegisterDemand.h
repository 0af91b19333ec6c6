// How many registers an instruction needs. The spiller keeps to this figure and
// the allocator relies on it, which is why allocation cannot fail.

#ifndef NIR_LIB_TARGET_MALI_SPILL_REGISTERDEMAND_H
#define NIR_LIB_TARGET_MALI_SPILL_REGISTERDEMAND_H

#include "nir/Target/Mali/MIR/Liveness.h"

namespace nir::mali {

/// The most words that are ever spilled for the sake of keeping all threads.
/// More seldom pay, so a program that needs them is not even priced.
constexpr unsigned MaxSqueezedWords = 16;

/// Whether a source needs a particular register or a place in a run.
inline bool needsPlacing(ArrayRef<Operand> Sources, unsigned Index) {
  const Operand &Source = Sources[Index];
  if (!Source.isValue())
    return Source.is(Operand::InRegister | Operand::Fixed | Operand::Tied);
  return Source.is(Operand::Constraints & ~Operand::InRegister) ||
         (Index + 1 != Sources.size() &&
          Sources[Index + 1].is(Operand::Joined));
}

/// Whether a source that needs placing may be in a register that `I` destroys,
/// so that a value which lives on must be copied there.
inline bool needsOwnCopy(const MachineInstr &I, const Operand &Source) {
  return Source.is(Operand::Fixed | Operand::Tied) || I.has(Clobbers);
}

/// Whether an element of `Sources` names a word that an earlier one does.
inline bool repeatsEarlier(ArrayRef<Operand> Sources, const Operand &Source) {
  for (const Operand *Earlier = Sources.begin(); Earlier != &Source; ++Earlier)
    if (Earlier->sameWord(Source))
      return true;
  return false;
}

struct SourceRun {
  unsigned First = 0;
  unsigned Length = 0;
};

/// The longest run of sources whose registers the results could take over.
SourceRun longestDyingRun(const MachineInstr &I, RangeEnds Ends);

/// The registers of `Allowed` that `I` needs, beyond one for each value that is
/// live both before and after it.
unsigned registerOverhead(const MachineTarget &Target, const MachineInstr &I,
                          RangeEnds Ends, RegisterMask Allowed = ~0ull);

/// The number of different values that die at `I`.
unsigned countDying(const MachineInstr &I, RangeEnds Ends);

/// Whether a function can be allocated to those registers without spilling.
bool fitsIn(const MachineFunction &F, const Liveness &Live,
            RegisterMask Allowed);

/// Whether `I` computes one word from constants, so that running it again is
/// cheaper than any spill.
bool isCheapToRecompute(const MachineInstr &I);

/// The pressure in each block, were such words never kept in registers.
std::vector<unsigned> pressureWithoutRecomputable(const MachineFunction &F,
                                                  const Liveness &Live);

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_SPILL_REGISTERDEMAND_H
