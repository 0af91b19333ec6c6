// The Valhall back end, and the cores that it compiles for.

#ifndef NIR_TARGET_MALI_VALHALL_VALHALL_H
#define NIR_TARGET_MALI_VALHALL_VALHALL_H

#include "nir/Target/Target.h"

namespace nir::valhall {

const BackEnd &backEnd();

ArrayRef<Target> cores();

/// Mali-G610.
const Target &defaultCore();

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_VALHALL_H
