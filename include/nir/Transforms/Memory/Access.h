// What the passes that widen memory accesses have in common.

#ifndef NIR_TRANSFORMS_MEMORY_ACCESS_H
#define NIR_TRANSFORMS_MEMORY_ACCESS_H

#include "nir/IR/Builder.h"

namespace nir {

/// The most that one access moves.
constexpr unsigned MaxAccessBytes = 16;

/// The one, two or four bytes from that byte of a word on.
Value partOfWord(Builder &B, Value Word, unsigned Byte, unsigned Size);

} // namespace nir

#endif // NIR_TRANSFORMS_MEMORY_ACCESS_H
