// Writing a render target as a picture.

#ifndef NIR_EXECUTION_FIXEDFUNCTION_PICTURE_H
#define NIR_EXECUTION_FIXEDFUNCTION_PICTURE_H

#include "nir/Execution/Scenarios/Scenario.h"

namespace nir::exec {

/// The bytes of an 8-bit RGBA PNG file. Floats run from 0 to 1, and integers
/// keep their low byte.
Expected<Bytes> encodePNG(ArrayRef<Word4> Pixels, uint32_t Width, Numeric Kind);

} // namespace nir::exec

#endif // NIR_EXECUTION_FIXEDFUNCTION_PICTURE_H
