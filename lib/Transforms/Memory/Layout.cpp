// Sizes, alignments and offsets under each set of rules.

#include "nir/Transforms/Layout.h"

#include "llvm/Support/MathExtras.h"

using namespace nir;

uint64_t MemoryLayout::sizeOf(const Type &Ty) {
  if (Ty.isScalar())
    return bitsInMemory(Ty.BitSize) / 8;
  if (Ty.isStruct())
    return layOut(Ty).Size;
  if (Kind == Rules::Declared && Ty.isRowMajor())
    return sizeOf(*Ty.Element);
  return strideOf(Ty) * Ty.numChildren();
}

uint64_t MemoryLayout::alignmentOf(const Type &Ty) {
  if (Kind == Rules::Packed)
    return 1;
  if (Ty.isScalarOrVector())
    return std::min<uint64_t>(llvm::PowerOf2Ceil(sizeOf(Ty)), 16);
  return Ty.isStruct() ? layOut(Ty).Alignment : alignmentOf(*Ty.Element);
}

uint64_t MemoryLayout::strideOf(const Type &Ty) {
  if (Kind == Rules::Declared && Ty.Stride)
    return Ty.Stride;
  return llvm::alignTo(sizeOf(*Ty.Element), alignmentOf(*Ty.Element));
}

uint64_t MemoryLayout::offsetOf(const Type &Struct, uint32_t MemberIndex) {
  int32_t Declared = Struct.Members[MemberIndex].Decor.Offset;
  return Kind == Rules::Declared && Declared >= 0
             ? Declared
             : layOut(Struct).Offsets[MemberIndex];
}

const MemoryLayout::StructLayout &MemoryLayout::layOut(const Type &Struct) {
  if (auto Found = Structs.find(&Struct); Found != Structs.end())
    return Found->second;
  StructLayout Layout;
  for (const Member &M : Struct.Members) {
    uint64_t Alignment = alignmentOf(*M.Ty);
    uint64_t Offset = Kind == Rules::Declared && M.Decor.Offset >= 0
                          ? M.Decor.Offset
                          : llvm::alignTo(Layout.Size, Alignment);
    Layout.Offsets.push_back(Offset);
    Layout.Size = std::max(Layout.Size, Offset + sizeOf(*M.Ty));
    Layout.Alignment = std::max(Layout.Alignment, Alignment);
  }
  return Structs[&Struct] = std::move(Layout);
}
