// How the values of a run flow into its outputs, and how much of each arrives.
//
// A value's *margin* is the number of its leading bits that cannot be wrong
// without some output leaving its bound. Outputs have theirs from their bounds.
// From there it flows backwards, and each edge loses some bits of it or all.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_TRACING_FLOWGRAPH_H
#define NIR_LIB_EXECUTION_INTERPRETER_TRACING_FLOWGRAPH_H

#include "../Register.h"

#include "nir/Execution/Scenarios/Exposure.h"
#include "nir/IR/Function.h"

#include "llvm/ADT/DenseMap.h"

namespace nir::exec {

/// A number of bits for each lane.
using LaneBits = std::array<int8_t, MaxLanes>;

/// That one lane of a value is an output, with this margin.
struct Sighting {
  FlowNode Node;
  uint8_t Lane;
  int8_t Margin;

  static Sighting of(const Register &Value, unsigned Size, unsigned Lane);
};

class FlowGraph {
public:
  /// The loss in a lane through which nothing passes.
  static constexpr int8_t Blocked = 127;
  static LaneBits blockedOutside(LaneMask Lanes) {
    // Spreads eight bits over the low bits of eight bytes.
    auto Half = [](uint64_t Bits) {
      uint64_t Picked = Bits * 0x0101010101010101 & 0x8040201008040201;
      return ((Picked + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101) *
             Blocked;
    };
    return std::bit_cast<LaneBits>(
        std::array{Half(~Lanes & 0xFF), Half(~Lanes >> 8 & 0xFF)});
  }

  /// Forgets any earlier run.
  void begin(const InputTags &Inputs);
  Exposure finish();

  /// The site of id 0 of a function that is entered from `Caller`, a site, or
  /// from outside.
  uint32_t firstSite(const Function &F, std::optional<uint32_t> Caller);

  const InputTags &tags() const { return *Tags; }
  TagSet sourcesOf(FlowNode Id) const {
    return Id < First ? TagSet() : Nodes[Id - First].Sources;
  }
  /// The node for one varying, in all vertices that have been shaded so far.
  FlowNode &varying(const Decorations &Decor) {
    return Varyings[(4U * Decor.Location + Decor.Component) % Varyings.size()];
  }
  void blame(const TagSet &Sources) { Result.Blamed |= Sources; }
  void blameOnly(const TagSet &Sources) { Result.Blamed = Sources; }

  FlowNode addNode();
  FlowNode addInput(const TagSet &Sources);
  /// `To` is the newest node. Each lane of it comes from that lane of `From`,
  /// or with `CrossesLanes` from any.
  void addEdge(FlowNode From, FlowNode To, const LaneBits &Loss,
               bool CrossesLanes = false);
  /// The same for an operand of an instruction, which is a feature.
  void addOperand(FlowNode From, FlowNode To, const LaneBits &Loss,
                  uint32_t Site, unsigned Index);
  /// An outcome that `Lanes` have had. It counts once `Node`, the newest, is
  /// seen in one of them; with no node, at once. Returns whether it is a near
  /// miss that has yet to be noted.
  bool addOutcome(uint32_t Feature, FlowNode Node, LaneMask Lanes);
  void noteMiss(const NearMiss &Miss);
  void show(Sighting Output);
  void show(const Register &Output, unsigned Size, LaneMask Lanes);
  /// Sweeps a graph that has grown large, and starts another.
  void limitSize();

private:
  struct Node {
    LaneBits Margins;
    TagSet Sources;
  };
  struct Edge {
    LaneBits Loss;
    uint32_t From, To;
    /// Its index in `Balances`, if it is an operand.
    uint32_t Operand;
    bool CrossesLanes;
  };

  struct Outcome {
    uint32_t Feature, Node;
    LaneMask Lanes;
  };

  Node *find(FlowNode Id) { return Id < First ? nullptr : &Nodes[Id - First]; }
  bool isNewMiss(uint32_t Feature) const {
    return !Missed[Feature] && !Result.Shown[Feature];
  }
  void clear();
  int passBack(const Edge &E);
  void propagate();

  /// Registers outlive runs, so no id is used twice. Older ones name nothing.
  FlowNode First = 1;
  std::vector<Node> Nodes;
  std::vector<Edge> Edges;
  std::vector<Outcome> Outcomes;
  llvm::DenseMap<std::pair<const Function *, uint64_t>, uint32_t> FirstSites;
  uint32_t NumSites = 0;
  const InputTags *Tags = nullptr;
  std::array<FlowNode, 128> Varyings = {};
  /// By site and operand: the times it was seen, less four for each time it was
  /// not.
  std::vector<int32_t> Balances;
  /// The features that are among the near misses.
  llvm::BitVector Missed;
  Exposure Result;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_TRACING_FLOWGRAPH_H
