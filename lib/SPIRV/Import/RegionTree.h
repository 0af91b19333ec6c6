// A dominator tree that grows a leaf at a time, and answers in log n steps.

#ifndef NIR_LIB_SPIRV_IMPORT_REGIONTREE_H
#define NIR_LIB_SPIRV_IMPORT_REGIONTREE_H

#include "nir/IR/Support/Support.h"

namespace nir::spirv {

/// A region is a stretch of code without branches.
class RegionTree {
public:
  using Region = uint32_t;
  /// Holds what is declared outside functions.
  static constexpr Region Global = 0;

  Region addChild(Region Parent) {
    const Node &Up = Nodes[Parent], &Far = Nodes[Up.Skip];
    bool Doubles = Up.Depth - Far.Depth == Far.Depth - Nodes[Far.Skip].Depth;
    Nodes.push_back({Parent, Doubles ? Far.Skip : Parent, Up.Depth + 1});
    return Nodes.size() - 1;
  }
  /// Takes constant time, but may miss what `dominates` would find.
  bool isKnownToDominate(Region A, Region B) const {
    return A == B || A == Global || Nodes[A].LastDominated == B;
  }
  bool dominates(Region A, Region B) {
    if (ancestor(B, Nodes[A].Depth) != A)
      return false;
    Nodes[A].LastDominated = B;
    return true;
  }
  Region meet(Region A, Region B) const {
    A = ancestor(A, Nodes[B].Depth);
    B = ancestor(B, Nodes[A].Depth);
    while (A != B) {
      bool Leap = Nodes[A].Skip != Nodes[B].Skip;
      A = Leap ? Nodes[A].Skip : Nodes[A].Parent;
      B = Leap ? Nodes[B].Skip : Nodes[B].Parent;
    }
    return A;
  }

private:
  /// `Skip` is a skew-binary jump pointer: any ancestor is log n steps away.
  struct Node {
    Region Parent, Skip;
    uint32_t Depth;
    Region LastDominated = ~Global;
  };

  Region ancestor(Region R, uint32_t Depth) const {
    while (Nodes[R].Depth > Depth)
      R = Nodes[Nodes[R].Skip].Depth >= Depth ? Nodes[R].Skip : Nodes[R].Parent;
    return R;
  }

  SmallVector<Node, 64> Nodes{Node{Global, Global, 0}};
};

} // namespace nir::spirv

#endif // NIR_LIB_SPIRV_IMPORT_REGIONTREE_H
