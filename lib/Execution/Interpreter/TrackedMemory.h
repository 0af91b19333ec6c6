// Memory that invocations share. Beside its bytes it keeps their bounds, and
// who touched them last, so that whatever depends on a race becomes unknown.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_TRACKEDMEMORY_H
#define NIR_LIB_EXECUTION_INTERPRETER_TRACKEDMEMORY_H

#include "Register.h"

#include "nir/Execution/Engine.h"

namespace nir::exec {

/// Names one invocation for the time between two of its barriers: a number for
/// the subgroup's stretch, times `MaxLanes`, plus the lane. Zero is nobody.
using Stamp = uint32_t;

/// Which accesses happen before which.
class AccessOrder {
public:
  /// If `Sequential`, each access happens before all that are run after it.
  explicit AccessOrder(bool Sequential) : Sequential(Sequential) {}

  /// Whether the invocations that follow may each be run more than once, as
  /// vertices are. What one of them has read then races with what it writes.
  bool Repeats = false;

  /// Starts a group of subgroups that is not ordered with any earlier one.
  void beginGroup() { GroupStart = GroupFence = next(); }
  /// Orders all that the group has done before the stretches that follow.
  void fenceGroup() { GroupFence = next(); }
  /// The stamp of lane 0 for a new subgroup.
  Stamp beginSubgroup() { return beginStretch(next()); }
  /// The same for the next stretch of the subgroup that is now at `Current`.
  Stamp fenceSubgroup(Stamp Current) {
    return beginStretch(SubgroupOf[Current / MaxLanes]);
  }

  bool happensBefore(Stamp Earlier, Stamp Now) const {
    if (Earlier == 0 || Earlier == Now ||
        (Earlier >= GroupStart && Earlier < GroupFence) || Sequential)
      return true;
    return Earlier / MaxLanes != Now / MaxLanes &&
           SubgroupOf[Earlier / MaxLanes] == SubgroupOf[Now / MaxLanes];
  }

private:
  Stamp next() const { return SubgroupOf.size() * MaxLanes; }
  Stamp beginStretch(Stamp Subgroup) {
    SubgroupOf.push_back(Subgroup);
    return next() - MaxLanes;
  }

  bool Sequential;
  /// For each stretch, the first stamp of its subgroup.
  std::vector<Stamp> SubgroupOf = {0};
  Stamp GroupStart = 0;
  Stamp GroupFence = 0;
};

/// The bytes that were overwritten in a race after somebody had read them. The
/// value was in use by then, so it takes a second run to mark it unknown.
struct ContestedBytes {
  enum : uint8_t { ByLoad = 1, ByAtomic = 2 };
  std::vector<uint8_t> Readers;
  bool Grew = false;
  /// Whether any access at all has raced.
  bool Raced = false;
  bool RacedWithoutAtomics = false;
};

/// Offsets must be in range.
class TrackedMemory {
public:
  TrackedMemory(MutableArrayRef<uint8_t> Data, bool Writable,
                const AccessOrder &Order, ContestedBytes &Contested)
      : Data(Data), Writable(Writable), Order(&Order), Contested(&Contested) {}

  size_t size() const { return Data.size(); }
  bool isWritable() const { return Writable; }
  ArrayRef<uint8_t> bytes() const { return Data; }

  /// Promises that no two accesses overlap in part, so that the first byte of
  /// each can stand for all.
  void holdsOnlyCells() { MaxTracked = 1; }

  Datum load(size_t Offset, unsigned Size, Stamp Who);
  void store(size_t Offset, unsigned Size, Datum Value, bool IsFloat,
             Stamp Who);
  /// Replaces a value by what `Update` makes of it, and returns the old one.
  /// Updates with the same `Family`, if not zero, give one result in any order.
  Datum update(size_t Offset, unsigned Size, uint8_t Family, Stamp Who,
               function_ref<Datum(Datum)> Update);

  /// Marks every byte unknown, for a store that may have gone anywhere.
  void clobber();
  /// Its bytes are now the first of these.
  void moveTo(MutableArrayRef<uint8_t> Longer);
  /// Makes the memory as new, with undefined contents.
  void reset();
  std::vector<ByteBound> takeBounds() { return std::move(Bounds); }

private:
  struct History {
    Stamp Writer = 0;
    /// Two, so that one of them is not the next writer.
    std::array<Stamp, 2> Readers = {};
    /// That of the atomic that wrote last; `Plain` for a store.
    uint8_t Family = Plain;
    /// Whether other writers than the last are unordered with its successors.
    bool ManyWriters = false;
  };
  static constexpr uint8_t Plain = 0xFF;

  size_t endOfTracked(size_t Offset, unsigned Size) const {
    return Offset + std::min(Size, MaxTracked);
  }
  void track(size_t End);
  History &historyAt(size_t Offset);
  Datum peek(size_t Offset, unsigned Size) const;
  void poke(size_t Offset, unsigned Size, Datum Value, bool IsFloat);
  bool racesWithWriter(const History &H, Stamp Who, bool IsAtomic);
  bool isContested(size_t Offset, uint8_t Reader) const;
  void contest(size_t Offset, uint8_t Reader);
  bool recordWrite(size_t Offset, uint8_t Family, Stamp Who, bool Changes);

  MutableArrayRef<uint8_t> Data;
  bool Writable;
  bool Clobbered = false;
  /// Of the bytes of one access.
  unsigned MaxTracked = sizeof(uint64_t);
  const AccessOrder *Order;
  ContestedBytes *Contested;
  /// These reach only as far as the accesses have.
  std::vector<ByteBound> Bounds;
  /// In pages, which are empty until they are accessed.
  static constexpr size_t PageBytes = 256;
  std::vector<std::vector<History>> Histories;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_TRACKEDMEMORY_H
