// Which registers are booked when, and for which group of ranges.

#ifndef NIR_LIB_TARGET_MALI_REGALLOC_REGISTERBOOKINGS_H
#define NIR_LIB_TARGET_MALI_REGALLOC_REGISTERBOOKINGS_H

#include "Coalescer.h"

#include <vector>

namespace nir::mali {

/// Keeps a mask of registers for each slot. No slot has more ranges than there
/// are registers, so going over every range takes linear time in all.
class RegisterBookings {
public:
  /// If registers are plentiful, it need not pack the bookings tightly.
  RegisterBookings(const LiveRanges &Ranges, const Coalescer &Groups,
                   bool IsCrowded)
      : Ranges(Ranges), Groups(Groups), IsCrowded(IsCrowded),
        Booked(Ranges.numSlots()), Pinned(Ranges.numSlots()) {}

  ArrayRef<RegisterMask> slots() const { return Booked; }
  /// The registers that have ever been booked.
  RegisterMask everBooked() const { return EverBooked; }
  /// `NoRegister` if the group is not booked.
  unsigned baseOf(GroupId G) const {
    return G < Bookings.size() ? Bookings[G].Base : NoRegister;
  }
  /// What is booked at some time during that segment and those that follow it.
  RegisterMask bookedDuring(uint32_t Segment) const {
    return unionDuring(Booked, Segment);
  }
  /// Those of `Bases` at which nothing is in the way of a group.
  RegisterMask vacantBases(GroupId G, RegisterMask Bases) const;
  /// The one of `Bases`, which is not empty, that wastes the least.
  unsigned bestBase(GroupId G, RegisterMask Bases) const;

  /// Books registers for good.
  void pin(uint32_t Slot, RegisterMask Registers) {
    Booked[Slot] |= Registers;
    Pinned[Slot] |= Registers;
    EverBooked |= Registers;
  }
  void pinDuring(uint32_t Segment, unsigned Reg);
  void book(GroupId G, unsigned Base);
  void cancel(GroupId G);
  /// Books a group, and moves others if that makes room. If it fails, all is as
  /// it was.
  bool tryToBook(GroupId G);

private:
  /// The distance between the slots for which owners are recorded.
  static constexpr uint32_t Stride = 32;

  struct Booking {
    /// The slots of all members together.
    uint32_t Size = 0;
    /// How often the search that began with `Search` has forced it in.
    GroupId Search = NoGroup;
    uint8_t Forced = 0;
    uint8_t Base = NoRegister;
  };

  RegisterMask unionDuring(ArrayRef<RegisterMask> Masks,
                           uint32_t Segment) const;
  bool bookIfVacant(GroupId G);
  void recordOwners(GroupId G);
  template <typename Visitor>
  void forEachRival(const GroupMember &Member, Visitor Visit);
  unsigned cheapestBase(GroupId G, GroupId Search);
  bool bookByForce(GroupId G);

  const LiveRanges &Ranges;
  const Coalescer &Groups;
  const bool IsCrowded;
  /// By slot: all that is booked, and the part that cannot make way.
  SmallVector<RegisterMask, 256> Booked, Pinned;
  RegisterMask EverBooked = 0;
  SmallVector<Booking, 64> Bookings;
  /// For every `Stride`th slot and each register: the segment that was booked
  /// there last. Empty until some group needs force.
  std::vector<uint32_t> Owners;
  /// The slots and segments that searches have gone over.
  uint64_t Effort = 0;
};

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_REGALLOC_REGISTERBOOKINGS_H
