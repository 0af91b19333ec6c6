// Prices what it takes for the consumer to compute the producer's uniforms.

#ifndef NIR_LIB_LINKING_MOTION_UNIFORMPRICES_H
#define NIR_LIB_LINKING_MOTION_UNIFORMPRICES_H

#include "../Boundary.h"
#include "Transplanter.h"
#include "nir/Linking/Motion/CheapestCut.h"

namespace nir::linking {

/// Adds portable expressions to a cut, as nodes that can only be computed. A
/// row of a uniform buffer is paid for once, and not at all if the consumer
/// loads it already.
class UniformPrices {
public:
  UniformPrices(const Boundary &Link, const Transplanter &Mover,
                CheapestCut &Cut)
      : Link(Link), Mover(Mover), Cut(Cut) {}

  /// To compute `User` takes the portable value `V`.
  void addOperand(CheapestCut::Node User, Value V);

private:
  using Row = std::pair<const Variable *, uint32_t>;

  CheapestCut::Node nodeFor(Value V);
  CheapestCut::Node nodeFor(Row Wanted);
  void addLoadedRows();

  const Boundary &Link;
  const Transplanter &Mover;
  CheapestCut &Cut;
  llvm::SmallDenseMap<const Inst *, CheapestCut::Node, 16> InstNodes;
  llvm::SmallDenseMap<Row, CheapestCut::Node, 16> RowNodes;
};

} // namespace nir::linking

#endif // NIR_LIB_LINKING_MOTION_UNIFORMPRICES_H
