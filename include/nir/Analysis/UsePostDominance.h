// The post-dominator tree of SSA uses.

#ifndef NIR_ANALYSIS_USEPOSTDOMINANCE_H
#define NIR_ANALYSIS_USEPOSTDOMINANCE_H

#include "nir/IR/Function.h"

namespace nir {

/// Post-dominance in the graph with an edge from each value to each result that
/// is computed from it, and to one sink from whatever is unused, decides a
/// branch or has an effect. P post-dominates V if V matters only through P, so
/// that V is dead once P is.
///
/// The null value stands for the sink. Constants are not in the tree.
class UsePostDominance {
public:
  using Unit = Function;
  static constexpr const char *Name = "use-post-dominance";
  static constexpr Change Reads = Change::ControlFlow | Change::Insertion |
                                  Change::Removal | Change::Operand |
                                  Change::Attribute;

  explicit UsePostDominance(const Function &F);
  void print(raw_ostream &OS, const Function &F) const;

  /// The nearest value, other than `V`, that post-dominates it.
  Value parent(Value V) const { return Nodes[Nodes[Number[V]].Parent].V; }
  /// The nearest value that post-dominates both.
  Value common(Value A, Value B) const {
    return Nodes[intersect(Number[A], Number[B])].V;
  }

private:
  static constexpr uint32_t Sink = 0;
  static constexpr uint32_t Unknown = ~0U;

  struct Node {
    Value V;
    uint32_t Parent = Unknown;
  };

  void number(ArrayRef<Value> Roots);
  uint32_t intersect(uint32_t A, uint32_t B) const;

  /// In reverse post-order from the sink, against the edges.
  SmallVector<Node, 0> Nodes;
  IdMap<uint32_t> Number;
};

} // namespace nir

#endif // NIR_ANALYSIS_USEPOSTDOMINANCE_H
