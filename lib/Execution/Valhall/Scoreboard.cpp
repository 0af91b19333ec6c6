// Messages take effect when they are issued; this finds the cases in which the
// hardware's freedom to finish them later would matter.

#include "Scoreboard.h"

#include <algorithm>

namespace nir::valhall::sim {

void Scoreboard::clear() {
  Accesses.clear();
  VaryingLanes = {};
  ReadyAt = {};
  Now = 0;
}

Error Scoreboard::addAccess(const MemoryFootprint &Access) {
  if (!Access.Lanes)
    return Error::success();
  for (const MemoryFootprint &Earlier : Accesses) {
    if (!Earlier.Writes && !Access.Writes)
      continue;
    for (unsigned Lane : LanesOf(Earlier.Lanes & Access.Lanes))
      if (Access.Addresses[Lane] < Earlier.Addresses[Lane] + Earlier.Size &&
          Earlier.Addresses[Lane] < Access.Addresses[Lane] + Access.Size)
        return makeError("accesses the same memory as instruction " +
                         Twine(Earlier.Instruction) +
                         " without a wait for slot " +
                         Twine(unsigned(Earlier.Slot)));
  }
  if (Accesses.size() == 2 * Window)
    Accesses.erase(Accesses.begin(), Accesses.begin() + Window);
  Accesses.push_back(Access);
  return Error::success();
}

Error Scoreboard::addVaryingLoad(const Instruction &I, LaneMask Lanes) {
  for (unsigned Slot = 0; Slot < NumGeneralSlots; ++Slot)
    if (overwritesPosition(I) && (VaryingLanes[Slot] & quadsOf(Lanes)))
      return makeError(
          "needs a wait for the varying load of its quad in slot " +
          Twine(Slot));
  VaryingLanes[I.Slot] |= Lanes;
  return Error::success();
}

/// No latencies are published. These are of a plausible order for cache hits,
/// and serve only to compare schedules with one another.
static unsigned latencyOf(Unit RunsOn) {
  switch (RunsOn) {
  case Unit::V:
    return 16;
  case Unit::LS:
    return 32;
  case Unit::T:
  case Unit::VT:
    return 64;
  default:
    return 8;
  }
}

void Scoreboard::issueMessage(const Instruction &I) {
  if (I.Slot < NumGeneralSlots)
    ReadyAt[I.Slot] =
        std::max(ReadyAt[I.Slot], Now + latencyOf(I.info().RunsOn));
}

void Scoreboard::wait(unsigned Slots) {
  for (unsigned Slot = 0; Slot < NumGeneralSlots; ++Slot)
    if (Slots >> Slot & 1) {
      Now = std::max(Now, ReadyAt[Slot]);
      VaryingLanes[Slot] = 0;
    }
  llvm::erase_if(Accesses, [&](const MemoryFootprint &Access) {
    return Slots >> Access.Slot & 1;
  });
}

} // namespace nir::valhall::sim
