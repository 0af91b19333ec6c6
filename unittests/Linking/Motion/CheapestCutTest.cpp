// Checks the cut against trying every set of nodes that could be computed.

#include "nir/Linking/Motion/CheapestCut.h"

#include <gtest/gtest.h>
#include <random>

using namespace nir;

namespace {

struct SmallNode {
  CheapestCut::Cost ToSend;
  CheapestCut::Cost ToCompute;
  unsigned Operands;
};

/// The cost when the nodes of `Computed` are computed and the rest are sent.
uint64_t costOf(ArrayRef<SmallNode> Nodes, unsigned Needed, unsigned Computed) {
  uint64_t Total = 0;
  for (unsigned N = Nodes.size(); N-- != 0;) {
    if (!(Needed >> N & 1))
      continue;
    bool IsComputed = Computed >> N & 1;
    Total += IsComputed ? Nodes[N].ToCompute : Nodes[N].ToSend;
    Needed |= IsComputed ? Nodes[N].Operands : 0;
  }
  return Total;
}

TEST(CheapestCut, MatchesExhaustiveSearch) {
  constexpr unsigned Size = 9;
  std::mt19937 Random(1);
  auto Below = [&](unsigned Limit) { return unsigned(Random() % Limit); };
  for (unsigned Round = 0; Round != 500; ++Round) {
    CheapestCut Cut;
    SmallVector<SmallNode> Nodes;
    unsigned Required = 0;
    for (unsigned N = 0; N != Size; ++N) {
      bool IsLeaf = N < 3;
      Nodes.push_back(
          {1 + Below(9), IsLeaf ? CheapestCut::Impossible : Below(4), 0});
      Cut.addNode(Nodes[N].ToSend, Nodes[N].ToCompute);
      for (unsigned Count = IsLeaf ? 0 : 1 + Below(2); Count != 0; --Count) {
        unsigned Operand = Below(N);
        Nodes[N].Operands |= 1U << Operand;
        Cut.addOperand(N, Operand);
      }
      if (Below(2)) {
        Required |= 1U << N;
        Cut.require(N);
      }
    }
    Cut.solve();

    unsigned Chosen = 0;
    for (unsigned N = 0; N != Size; ++N)
      Chosen |= unsigned(Cut.choice(N) == CheapestCut::Choice::Computed) << N;
    uint64_t Best = costOf(Nodes, Required, 0);
    for (unsigned Computed = 1; Computed != 1U << Size; ++Computed)
      Best = std::min(Best, costOf(Nodes, Required, Computed));
    ASSERT_EQ(costOf(Nodes, Required, Chosen), Best) << "round " << Round;
  }
}

TEST(CheapestCut, SendsOnATie) {
  CheapestCut Cut;
  CheapestCut::Node Source = Cut.addNode(4, CheapestCut::Impossible);
  CheapestCut::Node Result = Cut.addNode(5, 1);
  Cut.addOperand(Result, Source);
  Cut.require(Result);
  Cut.solve();
  EXPECT_EQ(Cut.choice(Result), CheapestCut::Choice::Sent);
  EXPECT_EQ(Cut.choice(Source), CheapestCut::Choice::Unneeded);
}

} // namespace
