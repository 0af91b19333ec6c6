// Decides where, in an expression graph, one stage should hand over to the
// next.

#ifndef NIR_LINKING_MOTION_CHEAPESTCUT_H
#define NIR_LINKING_MOTION_CHEAPESTCUT_H

#include "nir/IR/Support/Support.h"

#include <cstdint>

namespace nir {

/// A consumer needs some nodes of a graph. It can receive each as a varying, or
/// compute it, and then needs its operands too. This finds the cheapest way.
///
/// That is a minimum cut: a node is a vertex `needed`, joined to a vertex
/// `computed` by the cost of sending it; `computed` is joined to the sink by
/// the cost of computing it, and without limit to each operand's `needed`. So
/// shared operands are paid for once, and results that only pay together, such
/// as the rows of a matrix product, are found together.
class CheapestCut {
public:
  using Node = uint32_t;
  using Cost = uint32_t;
  static constexpr Cost Impossible = 1U << 30;

  /// Callers stop growing a graph here, which bounds the time of `solve`.
  static constexpr unsigned MaxNodes = 1024;

  enum class Choice : uint8_t { Unneeded, Sent, Computed };

  Node addNode(Cost ToSend, Cost ToCompute);
  void addOperand(Node User, Node Operand);
  /// The consumer needs `N`. There must be some way to have it.
  void require(Node N) { Required.push_back(N); }
  unsigned size() const { return Vertices.size() / 2; }

  /// Of several cheapest ways, takes the one that computes least.
  void solve();
  Choice choice(Node N) const;

private:
  static constexpr uint32_t None = ~0U;
  static constexpr uint32_t FromSource = ~1U;

  /// Arcs come in pairs, so that `Index ^ 1` is the reverse.
  struct Arc {
    uint32_t To;
    uint32_t Next;
    Cost Capacity;
  };
  struct Vertex {
    uint32_t FirstArc = None;
    /// The arc by which the latest search came here.
    uint32_t ReachedBy = None;
    Cost ToSink = 0;
  };

  void addArc(uint32_t From, uint32_t To, Cost Capacity);
  void search();
  bool drain(uint32_t End);

  SmallVector<Vertex, 128> Vertices;
  SmallVector<Arc, 256> Arcs;
  SmallVector<Node, 32> Required;
  SmallVector<uint32_t, 128> Reached;
};

} // namespace nir

#endif // NIR_LINKING_MOTION_CHEAPESTCUT_H
