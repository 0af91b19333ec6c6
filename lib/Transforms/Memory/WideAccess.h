// Builds the wide loads and stores that stand for narrow ones.

#ifndef NIR_LIB_TRANSFORMS_MEMORY_WIDEACCESS_H
#define NIR_LIB_TRANSFORMS_MEMORY_WIDEACCESS_H

#include "nir/Transforms/Memory/Access.h"

namespace nir {

/// One scalar of an access, placed in a *window*: an aligned span of memory
/// whose size is a power of two.
struct WindowPiece {
  const Inst *Access;
  uint8_t Component;
  uint8_t Start;
  uint8_t Size;

  unsigned end() const { return Start + Size; }
};

/// Builds one load of all the pieces, before the first one's access, and gives
/// the value of each.
void buildWideLoad(Builder &B, ArrayRef<WindowPiece> Pieces,
                   unsigned WindowSize, SmallVectorImpl<Value> &Values);

/// Builds as few stores as cover the pieces, before the last one's access. They
/// must be disjoint.
void buildWideStores(Builder &B, ArrayRef<WindowPiece> Pieces,
                     unsigned WindowSize);

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_MEMORY_WIDEACCESS_H
