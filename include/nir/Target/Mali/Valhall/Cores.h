// The Valhall cores, and how much work each does in a cycle.

#ifndef NIR_TARGET_MALI_VALHALL_CORES_H
#define NIR_TARGET_MALI_VALHALL_CORES_H

#include "nir/IR/Support.h"

namespace nir::valhall {

/// Rates are per cycle and core: lanes of arithmetic, interpolated 16-bit
/// components, and bilinear samples.
struct Core {
  llvm::StringLiteral Name;    ///< "g610"
  llvm::StringLiteral Product; ///< "Mali-G610"
  unsigned Architecture;       ///< 9 or 10
  unsigned FmaRate;
  unsigned CvtRate;
  unsigned SfuRate;
  unsigned VaryingRate;
  unsigned TextureRate;
};

/// Mali-G610.
const Core &defaultCore();

/// The core that `-mcpu=Name` means: "g610", "Mali-G610", or "valhall" for the
/// default. The error suggests a near name.
Expected<const Core &> findCore(StringRef Name);

/// The text of `-mcpu=help`.
void printCores(raw_ostream &OS);

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_CORES_H
