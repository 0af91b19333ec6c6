// Recognises where a tessellation evaluation shader interpolates by hand.

#ifndef NIR_LIB_LINKING_MOTION_TRIANGLESUMS_H
#define NIR_LIB_LINKING_MOTION_TRIANGLESUMS_H

#include "../Boundary.h"

namespace nir {
class UsePostDominance;
} // namespace nir

namespace nir::linking {

/// The sum `in[0]*u + in[1]*v + in[2]*w` of `V`, in any order, if its reads
/// feed that alone. Over triangles the weights add up to one, so it commutes
/// with affine functions as the rasteriser's interpolation does.
std::optional<Read> findTriangleSum(const Varying &V,
                                    const UsePostDominance &Uses);

} // namespace nir::linking

#endif // NIR_LIB_LINKING_MOTION_TRIANGLESUMS_H
