// The live ranges of a function along the order of its code, and which of them
// would save a copy by lying in the same or in neighbouring registers.

#ifndef NIR_LIB_TARGET_MALI_REGALLOC_LIVERANGES_H
#define NIR_LIB_TARGET_MALI_REGALLOC_LIVERANGES_H

#include "nir/Target/Mali/MIR/Liveness.h"

#include <vector>

namespace nir::mali {

using RangeId = uint32_t;
constexpr RangeId NoRange = ~0u;

/// Each definition starts a *range*, and ranges are numbered in that order.
/// Time is counted in *slots*: one at the start of each block, and one after
/// each instruction but a phi. A range is the slots in which it needs a
/// register, so two ranges interfere exactly if they share one.
class LiveRanges {
public:
  static constexpr uint32_t None = ~0u;

  /// The slots from `Start` to before `End`.
  struct Segment {
    uint32_t Start;
    uint32_t End;
    /// `NoRange` for the slot in which a run is gathered.
    RangeId Of;
    uint32_t Next;
  };

  struct Range {
    uint32_t FirstSegment;
    uint32_t LastSegment;
    /// The links form a ring.
    uint32_t LastLink = None;
    /// Its place in the run of results that it belongs to.
    uint8_t ResultIndex = 0;
    uint8_t NumResults = 1;
    uint8_t FixedReg = NoRegister;
    bool WantsEven = false;

    bool isUnconstrained() const {
      return LastLink == None && NumResults == 1 && FixedReg == NoRegister &&
             !WantsEven;
    }
  };

  /// Sources that an instruction needs side by side, or in fixed registers.
  struct Run {
    /// The slot before the instruction.
    uint32_t Segment;
    uint32_t FirstWord;
    uint8_t Length;
    uint8_t FixedReg;
  };

  /// Leads from a range to a run that reads it, or to a range that would like
  /// the same register.
  struct Link {
    uint32_t Next;
    uint32_t Target;
    uint8_t WordIndex;
    bool IsToRun;
  };

  LiveRanges(const MachineFunction &F, const Liveness &Live);

  uint32_t numSlots() const { return Slot; }
  uint32_t size() const { return Ranges.size(); }
  const Range &operator[](RangeId Id) const { return Ranges[Id]; }
  uint32_t startOf(RangeId Id) const {
    return Segments[Ranges[Id].FirstSegment].Start;
  }
  uint32_t endOf(RangeId Id) const {
    return Segments[Ranges[Id].LastSegment].End;
  }
  /// Forgets the segments of a range that end by `Slot`, its last one aside,
  /// and returns the first that is left.
  uint32_t skipTo(RangeId Id, uint32_t Slot) {
    uint32_t &First = Ranges[Id].FirstSegment;
    while (Segments[First].End <= Slot && Segments[First].Next != None)
      First = Segments[First].Next;
    return First;
  }

  /// In the order of their starts.
  ArrayRef<Segment> segments() const { return Segments; }
  /// Visits a segment and those that follow it in its range.
  template <typename Visitor>
  void forEachSegment(uint32_t First, Visitor Visit) const {
    for (uint32_t At = First; At != None; At = Segments[At].Next)
      Visit(Segments[At]);
  }
  template <typename Visitor>
  void forEachSlot(uint32_t FirstSegment, Visitor Visit) const {
    forEachSegment(FirstSegment, [&](const Segment &S) {
      for (size_t At = S.Start, End = S.End; At != End; ++At)
        Visit(At);
    });
  }
  /// Whether two segments, or any that follow them, share a slot.
  bool overlap(uint32_t A, uint32_t B) const;

  /// Visits the links to ranges, latest first, so that a back edge comes before
  /// the way into its loop; then those to runs, in order.
  template <typename Visitor>
  void forEachLink(RangeId Id, Visitor Visit) const {
    const uint32_t Last = Ranges[Id].LastLink;
    if (Last == None)
      return;
    uint32_t At = Last;
    do {
      At = Links[At].Next;
      Visit(Links[At]);
    } while (At != Last);
  }

  ArrayRef<Run> runs() const { return Runs; }
  /// The range of each word, or `NoRange` for a constant.
  ArrayRef<RangeId> wordsOf(const Run &R) const {
    return {RunWords.data() + R.FirstWord, R.Length};
  }
  ArrayRef<RangeId> fixedRanges() const { return Fixed; }
  /// The slots that follow instructions with the `Clobbers` trait.
  ArrayRef<uint32_t> clobberedSlots() const { return Clobbered; }
  uint32_t firstSlotOf(BlockId B) const { return Blocks[B].FirstSlot; }
  /// The range of each of `Liveness::liveIn`, if values may have several.
  ArrayRef<RangeId> liveInRanges(BlockId B) const {
    return {LiveIns.data() + Blocks[B].FirstLiveIn,
            LiveIns.data() + Blocks[B + 1].FirstLiveIn};
  }

private:
  class Builder;

  struct BlockInfo {
    uint32_t FirstSlot = 0;
    uint32_t FirstLiveIn = 0;
  };

  SmallVector<Range, 256> Ranges;
  SmallVector<Segment, 384> Segments;
  SmallVector<Link, 128> Links;
  SmallVector<Run, 32> Runs;
  SmallVector<RangeId, 128> RunWords;
  SmallVector<RangeId, 8> Fixed;
  SmallVector<uint32_t, 8> Clobbered;
  /// One more than there are blocks.
  SmallVector<BlockInfo, 8> Blocks;
  std::vector<RangeId> LiveIns;
  uint32_t Slot = 0;
};

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_REGALLOC_LIVERANGES_H
