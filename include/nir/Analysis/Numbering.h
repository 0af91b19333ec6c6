// The places of blocks and instructions in program order.

#ifndef NIR_ANALYSIS_NUMBERING_H
#define NIR_ANALYSIS_NUMBERING_H

#include "nir/Analysis/ResultTable.h"

namespace nir {

/// Numbers blocks from 0. The blocks of a construct are consecutive, so every
/// query takes constant time.
class BlockNumbering {
public:
  using Unit = Function;
  static constexpr const char *Name = "block-numbering";
  static constexpr Change Reads = Change::ControlFlow;

  explicit BlockNumbering(const Function &F);
  void print(raw_ostream &OS, const Function &F) const;

  ArrayRef<const Block *> blocks() const { return Blocks; }
  uint32_t index(const Block &B) const { return Places[B].Index; }
  /// The innermost loop around the block, or null.
  const Construct *loopOf(const Block &B) const { return Places[B].Loop; }
  unsigned loopDepth(const Block &B) const { return Places[B].LoopDepth; }

  /// Whether the block lies inside the construct, at any depth.
  bool contains(const Construct &C, const Block &B) const {
    const Span &Inside = Spans[C];
    return index(B) >= Inside.Begin && index(B) < Inside.End;
  }
  /// Whether the value is defined there. Constants are not.
  bool contains(const Construct &C, Value V) const {
    return !V->isFloating() && contains(C, V->block());
  }

private:
  struct Place {
    const Construct *Loop = nullptr;
    uint32_t Index = 0;
    uint32_t LoopDepth = 0;
  };
  struct Span {
    uint32_t Begin = 0;
    uint32_t End = 0;
  };

  SmallVector<const Block *, 16> Blocks;
  ResultTable<Place> Places;
  ResultTable<Span> Spans;
};

/// Numbers instructions from 1; constants have 0. Removal leaves gaps, and the
/// numbering valid.
class InstNumbering {
public:
  using Unit = Function;
  static constexpr const char *Name = "instruction-numbering";
  static constexpr Change Reads = Change::ControlFlow | Change::Insertion;

  explicit InstNumbering(const Function &F);
  void print(raw_ostream &OS, const Function &F) const;

  uint32_t index(const Inst &I) const { return Indices[I]; }
  bool precedes(const Inst &A, const Inst &B) const {
    return index(A) < index(B);
  }
  /// Whether the instruction lies inside the construct, at any depth.
  bool contains(const Construct &C, const Inst &I) const {
    return precedes(C.opener(), I) && !precedes(C.last().terminator(), I);
  }

private:
  ResultTable<uint32_t> Indices;
};

} // namespace nir

#endif // NIR_ANALYSIS_NUMBERING_H
