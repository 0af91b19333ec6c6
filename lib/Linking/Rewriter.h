// Makes both stages use a new layout in place of their old variables.

#ifndef NIR_LIB_LINKING_REWRITER_H
#define NIR_LIB_LINKING_REWRITER_H

#include "Packing.h"

#include <optional>

namespace nir::linking {

class Rewriter {
public:
  Rewriter(Boundary &Link, const Layout &Packed) : Link(Link), Packed(Packed) {}

  /// Declares the new variables, stores to them, and loads those that one load
  /// serves, which sets `Varying::Received`. Nothing old is touched yet.
  void send();
  /// Once every varying that is read has been received or rebuilt: gives the
  /// reads their values, and erases the old variables with their accesses.
  void replaceOldVariables();

private:
  const Variable &declare(StageInterface &Where, const Bundle &Shape) const;
  void store(const Bundle &Shape, const Variable &Output, uint32_t Group) const;
  bool shouldLoadOnce(const Bundle &Shape);
  void receive(const Bundle &Shape, const Variable &Input) const;
  void retire(StageInterface &Where, ArrayRef<const Variable *> New) const;

  Boundary &Link;
  const Layout &Packed;
  /// For each bundle. One that only the producer reads has no input.
  SmallVector<const Variable *, 12> Outputs;
  SmallVector<const Variable *, 12> Inputs;
  /// The consumer's, with the flat inputs so far; found when first needed.
  std::optional<unsigned> Pressure;
};

} // namespace nir::linking

#endif // NIR_LIB_LINKING_REWRITER_H
