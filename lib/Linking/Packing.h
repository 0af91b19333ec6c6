// Gives the varyings that are sent new variables, in as few locations as may
// be.

#ifndef NIR_LIB_LINKING_PACKING_H
#define NIR_LIB_LINKING_PACKING_H

#include "Boundary.h"

namespace nir::linking {

/// The components of one variable, which both stages will declare.
struct Bundle {
  Channel Kind;
  Slot First;
  SmallVector<Varying *, ComponentsPerLocation> Members;
};

using Layout = SmallVector<Bundle, 12>;

/// The result obeys Vulkan's rules for variables that share a location.
Layout packVaryings(Boundary &Link);

/// Whether it would take no more locations to send all convergent varyings
/// flat.
bool canFlattenConvergent(const Boundary &Link);

/// Whether the stages' own variables are already as good as `Packed`.
bool isAlreadyPacked(const Boundary &Link, const Layout &Packed);

} // namespace nir::linking

#endif // NIR_LIB_LINKING_PACKING_H
