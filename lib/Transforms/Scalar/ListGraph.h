// The dependences within one list of blocks: the body of a function, loop or
// scope, or a branch of an if. Its blocks all run together, so instructions can
// move from one to another. Each construct in it is a single node.

#ifndef NIR_LIB_TRANSFORMS_SCALAR_LISTGRAPH_H
#define NIR_LIB_TRANSFORMS_SCALAR_LISTGRAPH_H

#include "nir/Analysis/Liveness.h"
#include "nir/Analysis/Numbering.h"

namespace nir {

class ListGraph {
public:
  /// Nodes are numbered in program order. The first stands for all that comes
  /// before the list, and the last is its terminator; neither can move.
  using NodeId = uint32_t;

  struct Node {
    /// Of a construct, its opener.
    const Inst *I = nullptr;
    /// The registers that a construct needs for values of its own.
    unsigned Inner = 0;
    SmallVector<NodeId, 4> Predecessors = {}, Successors = {};
    /// The ranges that it defines or uses.
    SmallVector<uint32_t, 4> Ranges = {};
  };
  /// A value that takes registers from its definition until its last user.
  struct Range {
    NodeId Definition;
    unsigned Registers;
    SmallVector<NodeId, 2> Users = {};
  };

  explicit ListGraph(const Function &F);

  /// Makes this the graph of the list that starts there. Since the constructor
  /// ran, code may have moved only within other lists that are not around it.
  void build(const Block &First);
  const Liveness &liveness() const { return *Live; }
  const BlockNumbering &numbering() const { return *Numbers; }

  SmallVector<Node, 0> Nodes;
  SmallVector<Range, 0> Ranges;
  /// The instructions and operands that it was built from.
  size_t Size = 0;

private:
  NodeId current() const { return Nodes.size() - 1; }
  void addEdge(NodeId From);
  void addRange(Value V, NodeId Definition);
  void define(const Inst &I);
  void use(Value V);
  void keepInOrder(bool IsBarrier);
  void addInstruction(const Inst &I);
  void addConstruct(const Construct &C);
  void addEnd(const Block &Last);

  Snapshot<Liveness> Live;
  AnalysisHandle<BlockNumbering> Numbers;
  SmallVector<Value, 0> ValueOfRange;
  /// Stale unless `ValueOfRange` agrees.
  IdMap<uint32_t> RangeOfValue;
  /// The construct being added holds the values that have the current stamp.
  IdMap<uint32_t> HeldMarks;
  uint32_t Stamp = 0;
  NodeId LastOrdered = 0;
  NodeId LastBarrier = 0;
};

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_SCALAR_LISTGRAPH_H
