// A warp's pending messages: the hazards that depend on addresses and on which
// lanes ran, and the latency model.

#ifndef NIR_LIB_EXECUTION_VALHALL_SCOREBOARD_H
#define NIR_LIB_EXECUTION_VALHALL_SCOREBOARD_H

#include "nir/Execution/Lanes.h"
#include "nir/IR/Support/Support.h"
#include "nir/Target/Mali/Valhall/Instruction.h"

#include <array>

namespace nir::valhall::sim {

using exec::LaneMask;
using exec::LanesOf;
using exec::quadsOf;

/// What one message does to memory that can be written.
struct MemoryFootprint {
  unsigned Instruction = 0;
  uint8_t Slot = 0;
  uint8_t Size = 0;
  bool Writes = false;
  LaneMask Lanes = 0;
  std::array<uint64_t, WarpSize> Addresses = {};
};

class Scoreboard {
public:
  void clear();

  /// Fails if a lane has a pending access to the same bytes and either writes.
  Error addAccess(const MemoryFootprint &Access);
  /// Fails if it overwrites a hidden register that a pending load still needs.
  Error addVaryingLoad(const Instruction &I, LaneMask Lanes);

  /// Accounts for issuing `I`, and for the wait that follows it.
  void retire(const Instruction &I) {
    const OpInfo &Info = I.info();
    Now += Info.RunsOn == Unit::SFU ? 4 : 1;
    if (Info.isMessage())
      issueMessage(I);
    if (unsigned Slots = waitedSlots(I.After))
      wait(Slots);
  }
  /// In cycles, if this warp had the core to itself.
  uint64_t elapsed() const { return Now; }

private:
  void issueMessage(const Instruction &I);
  void wait(unsigned Slots);

  /// At least this many of the latest accesses are remembered.
  static constexpr unsigned Window = 32;
  SmallVector<MemoryFootprint, 0> Accesses;
  std::array<LaneMask, NumGeneralSlots> VaryingLanes = {};
  std::array<uint64_t, NumGeneralSlots> ReadyAt = {};
  uint64_t Now = 0;
};

} // namespace nir::valhall::sim

#endif // NIR_LIB_EXECUTION_VALHALL_SCOREBOARD_H
