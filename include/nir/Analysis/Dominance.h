// The dominator tree of a function's blocks.

#ifndef NIR_ANALYSIS_DOMINANCE_H
#define NIR_ANALYSIS_DOMINANCE_H

#include "nir/Analysis/ResultTable.h"

namespace nir {

/// A block that nothing leads to hangs below the block that opens the construct
/// before it.
class Dominance {
public:
  using Unit = Function;
  static constexpr const char *Name = "dominance";
  static constexpr Change Reads = Change::ControlFlow;

  explicit Dominance(const Function &F);
  void print(raw_ostream &OS, const Function &F) const;

  /// In constant time. A block dominates itself.
  bool dominates(const Block &A, const Block &B) const {
    return Nodes[B].Preorder - Nodes[A].Preorder < Nodes[A].TreeSize;
  }
  /// Null for the entry.
  const Block *immediateDominator(const Block &B) const {
    return Nodes[B].Parent;
  }
  /// The entry has depth 0.
  uint32_t depth(const Block &B) const { return Nodes[B].Depth; }
  /// The deepest block that dominates both, in logarithmic time.
  const Block &commonDominator(const Block &A, const Block &B) const;

private:
  struct Node {
    const Block *Parent = nullptr;
    /// A further ancestor, chosen so that any ancestor is a logarithmic number
    /// of steps away (Myers' skew-binary lists).
    const Block *Shortcut = nullptr;
    uint32_t Depth = 0;
    uint32_t Preorder = 0;
    uint32_t TreeSize = 1;
  };

  const Block &findParent(const Block &B) const;
  void attach(const Block &B, const Block &Parent);
  const Block &ancestorAt(const Block &B, uint32_t Depth) const;

  ResultTable<Node> Nodes;
};

} // namespace nir

#endif // NIR_ANALYSIS_DOMINANCE_H
