// Limits on input. They lie well above real use; past them, input is refused.

#ifndef NIR_IR_LIMITS_H
#define NIR_IR_LIMITS_H

#include <cstdint>

namespace nir::limits {

/// Of one input file.
constexpr uint64_t FileBytes = 64 << 20;
/// Ifs, loops and scopes inside one another, after inlining too.
constexpr uint32_t Nesting = 1 << 15;
/// Loops inside one another that reach the back end. Each may keep a value live
/// throughout, so liveness grows with the square. It is SPIR-V's own limit.
constexpr uint32_t LoopNesting = 1023;
/// Types inside one another. Code may recurse this deep.
constexpr uint32_t TypeDepth = 255;
/// Instructions in a shader, after inlining and unrolling too.
constexpr uint32_t Instructions = 1 << 21;
/// Scalars in a local, private, constant or shared variable.
constexpr uint32_t VariableScalars = 1 << 20;
/// Input or output locations of a stage.
constexpr uint32_t Locations = 256;

} // namespace nir::limits

#endif // NIR_IR_LIMITS_H
