// What swizzles and source modifiers do to a value.

#ifndef NIR_TARGET_MALI_VALHALL_SWIZZLES_H
#define NIR_TARGET_MALI_VALHALL_SWIZZLES_H

#include "nir/Target/Mali/Valhall/Instruction.h"

#include <cstdint>

namespace nir::valhall {

/// The swizzle as listings spell it, without the dot; empty for `None`.
llvm::StringRef spelling(Swizzle S);

/// The 32 bits that an operation gets from a source that holds `Word`. A half
/// or a byte arrives extended, and each of two bytes extended in its half. Of a
/// 64-bit source this is the low word.
uint32_t applyModifiers(uint32_t Word, Source S, const SourceInfo &Info);
void applyModifiers(llvm::MutableArrayRef<uint32_t> Words, Source S,
                    const SourceInfo &Info);

/// The fp32 bits of the fp16 value `Half`.
uint32_t widenHalfFloat(uint16_t Half);

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_SWIZZLES_H
