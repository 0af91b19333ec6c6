// Sizes, alignments and offsets under each set of rules.

#include "nir/Transforms/Memory/Layout.h"

#include "llvm/Support/MathExtras.h"

using namespace nir;

bool nir::hasOpenLength(const Type &Ty) {
  if (Ty.isStruct())
    return llvm::any_of(Ty.Members,
                        [](const Member &M) { return hasOpenLength(*M.Ty); });
  return Ty.isArray() && (Ty.Length.isSymbolic() || hasOpenLength(*Ty.Element));
}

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

/// Takes the scalars that it writes off the front of `Scalars`.
void MemoryLayout::write(const Type &Ty, uint64_t Offset,
                         ArrayRef<uint64_t> &Scalars,
                         MutableArrayRef<uint32_t> Words) {
  if (Ty.isScalar()) {
    uint64_t Bits = Scalars.front();
    Scalars = Scalars.drop_front();
    for (uint64_t End = Offset + sizeOf(Ty); Offset != End;
         ++Offset, Bits >>= 8)
      Words[Offset / 4] |= uint32_t(uint8_t(Bits)) << Offset % 4 * 8;
    return;
  }
  uint64_t Stride = Ty.isStruct() ? 0 : strideOf(Ty);
  for (uint32_t Index = 0; Index != Ty.numChildren(); ++Index)
    write(Ty.child(Index),
          Offset + (Ty.isStruct() ? offsetOf(Ty, Index) : Index * Stride),
          Scalars, Words);
}

SmallVector<uint32_t, 0> MemoryLayout::wordsOf(const Variable &Table) {
  SmallVector<uint32_t, 0> Words(llvm::divideCeil(sizeOf(*Table.Ty), 4));
  ArrayRef<uint64_t> Scalars = Table.Initializer;
  write(*Table.Ty, 0, Scalars, Words);
  return Words;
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
