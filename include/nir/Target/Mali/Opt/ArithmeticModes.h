// The modes of arithmetic, which every Mali has and numbers alike.

#ifndef NIR_TARGET_MALI_OPT_ARITHMETICMODES_H
#define NIR_TARGET_MALI_OPT_ARITHMETICMODES_H

#include <cstdint>

namespace nir::mali {

enum class RoundMode : uint8_t { NearestEven, Up, Down, TowardZero };
/// A clamp takes a NaN to its lower bound.
enum class ClampMode : uint8_t { None, ZeroToInf, MinusOneToOne, ZeroToOne };
enum class Condition : uint8_t { Eq, Gt, Ge, Ne, Lt, Le, GtLt, Total };
/// How a comparison writes true: 1, 1.0 or all ones. `Partial` is the state
/// that a comparison of wide integers hands from word to word.
enum class BoolFormat : uint8_t { One, FloatOne, Mask, Partial };

} // namespace nir::mali

#endif // NIR_TARGET_MALI_OPT_ARITHMETICMODES_H
