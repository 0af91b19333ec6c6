// What values are called in text and in messages.

#ifndef NIR_LIB_TARGET_MALI_MIR_MACHINEPRINTER_H
#define NIR_LIB_TARGET_MALI_MIR_MACHINEPRINTER_H

#include "nir/Target/Mali/MIR/MachineIR.h"

#include <vector>

namespace nir::mali {

/// Numbers the values without a name in the order in which they appear.
class MachinePrinter {
public:
  explicit MachinePrinter(const MachineFunction &F);

  void print(raw_ostream &OS, ValueId V) const;
  void print(raw_ostream &OS, const Operand &O) const;
  void print(raw_ostream &OS, const MachineInstr &I) const;

private:
  const MachineFunction &F;
  std::vector<uint32_t> Numbers;
};

/// An error that shows the instruction at fault.
Error errorAt(const MachineFunction &F, const MachineInstr &I,
              const Twine &Message);

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_MIR_MACHINEPRINTER_H
