// Builds the nodes of uniform expressions, and of the rows that they load.

#include "UniformPrices.h"
#include "nir/Transforms/Memory/UniformRows.h"

using namespace nir;
using namespace nir::linking;

void UniformPrices::addOperand(CheapestCut::Node User, Value V) {
  if (!V->isFloating() && !Link.Target.UniformWorkIsFree)
    Cut.addOperand(User, nodeFor(V));
}

CheapestCut::Node UniformPrices::nodeFor(Value V) {
  const Inst &I = V.def();
  if (std::optional<UniformWords> Words = UniformWords::loadedBy(I))
    return nodeFor(
        {Mover.counterpartOf(*Words->Buffer), Words->rowOf(V.component())});
  if (auto Known = InstNodes.find(&I); Known != InstNodes.end())
    return Known->second;
  CheapestCut::Node Node =
      Cut.addNode(CheapestCut::Impossible, costOf(I, Link.Target));
  for (Value Source : Transplanter::sourcesOf(I))
    addOperand(Node, Source);
  return InstNodes[&I] = Node;
}

CheapestCut::Node UniformPrices::nodeFor(Row Wanted) {
  if (RowNodes.empty())
    addLoadedRows();
  auto [Found, IsNew] = RowNodes.try_emplace(Wanted);
  if (IsNew)
    Found->second =
        Cut.addNode(CheapestCut::Impossible, Link.Target.uniformLoadCost());
  return Found->second;
}

void UniformPrices::addLoadedRows() {
  CheapestCut::Node Free = Cut.addNode(CheapestCut::Impossible, 0);
  for (const Inst &I : Link.Consumer.function().instructions())
    if (std::optional<UniformWords> Words = UniformWords::loadedBy(I))
      for (unsigned Component = 0; Component != I.numComponents(); ++Component)
        if (I.numUses(Component))
          RowNodes[{Words->Buffer, Words->rowOf(Component)}] = Free;
}
