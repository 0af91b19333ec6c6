// Where the parts of a type lie in memory.

#ifndef NIR_TRANSFORMS_MEMORY_LAYOUT_H
#define NIR_TRANSFORMS_MEMORY_LAYOUT_H

#include "nir/IR/Variable.h"

#include "llvm/ADT/DenseMap.h"

namespace nir {

/// Whether the length of an array in `Ty` hangs on a specialization constant
/// that has no value yet. Such a variable cannot be taken apart.
bool hasOpenLength(const Type &Ty);

/// A boolean takes a word.
constexpr unsigned bitsInMemory(unsigned BitSize) {
  return BitSize == 1 ? 32 : BitSize;
}

class MemoryLayout {
public:
  enum class Rules : uint8_t {
    Declared, ///< By the offsets and strides of the types.
    Aligned,  ///< As in std430, so that a vector takes one access.
    Packed,   ///< Without any padding.
  };

  explicit MemoryLayout(Rules Kind) : Kind(Kind) {}

  uint64_t sizeOf(const Type &Ty);
  uint64_t alignmentOf(const Type &Ty);
  /// Of a vector, matrix or array.
  uint64_t strideOf(const Type &Ty);
  uint64_t offsetOf(const Type &Struct, uint32_t MemberIndex);

  /// The memory that holds a constant table.
  SmallVector<uint32_t, 0> wordsOf(const Variable &Table);

private:
  struct StructLayout {
    uint64_t Size = 0;
    uint64_t Alignment = 1;
    SmallVector<uint64_t, 4> Offsets;
  };

  void write(const Type &Ty, uint64_t Offset, ArrayRef<uint64_t> &Scalars,
             MutableArrayRef<uint32_t> Words);
  const StructLayout &layOut(const Type &Struct);

  Rules Kind;
  llvm::DenseMap<const Type *, StructLayout> Structs;
};

} // namespace nir

#endif // NIR_TRANSFORMS_MEMORY_LAYOUT_H
