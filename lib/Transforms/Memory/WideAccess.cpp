// Pieces of one size become the components of a vector if there are at most
// four. Otherwise the access moves words, which are packed and unpacked.

#include "WideAccess.h"

#include "nir/Analysis/Aliasing.h"

#include "llvm/Support/MathExtras.h"

#include <bit>

using namespace nir;

namespace {

/// An access like `Anchor`'s, but at another place in the window.
const Inst &buildInWindow(Builder &B, const WindowPiece &Anchor, InstDesc Desc,
                          unsigned Start, unsigned WindowSize,
                          ArrayRef<Value> Data) {
  const Inst &Model = *Anchor.Access;
  uint32_t Distance = Start - (Anchor.Start - Anchor.Component * Anchor.Size);
  Desc.set(attr::Base, int32_t(Model.get(attr::Base) + Distance))
      .set(attr::AlignLog2, std::countr_zero(WindowSize))
      .set(attr::AlignOffset, Start);
  SmallVector<Value, 6> Operands;
  llvm::append_range(Operands,
                     Model.operands().take_front(offsetIndexOf(Model) + 1));
  llvm::append_range(Operands, Data);
  B.standIn(Model);
  return B.create(Desc, Operands);
}

bool fitsOneVector(ArrayRef<WindowPiece> Pieces, unsigned Length) {
  unsigned Size = Pieces[0].Size;
  return Length <= Size * MaxComponents &&
         llvm::all_of(Pieces,
                      [&](const WindowPiece &P) { return P.Size == Size; });
}

Value extractFromWords(Builder &B, const Inst &Words, unsigned Start,
                       unsigned Size) {
  Value Word = Words.result(Start / 4);
  return Size == 8 ? B.alu(Op::Pack64_2x32, Word, Words.result(Start / 4 + 1))
                   : partOfWord(B, Word, Start % 4, Size);
}

Value storedValueOf(const WindowPiece &Piece) {
  return storedValuesOf(*Piece.Access)[Piece.Component];
}

/// The pieces are adjacent, and start and end on word boundaries.
ValueVector packIntoWords(Builder &B, ArrayRef<WindowPiece> Pieces) {
  ValueVector Words;
  auto Take = [&] {
    Value V = storedValueOf(Pieces.front());
    Pieces = Pieces.drop_front();
    return V;
  };
  while (!Pieces.empty()) {
    if (Pieces[0].Size == 8) {
      Value Both = Take();
      Words.push_back(B.alu(Op::Unpack64_2x32X, Both));
      Words.push_back(B.alu(Op::Unpack64_2x32Y, Both));
    } else if (Pieces[0].Size == 4) {
      Words.push_back(Take());
    } else if (Pieces[0].Size == 2 && Pieces[1].Size == 2) {
      Value Low = Take();
      Words.push_back(B.alu(Op::Pack32_2x16, Low, Take()));
    } else {
      ValueVector Bytes;
      while (Bytes.size() != 4) {
        Value V = Take();
        Bytes.push_back(B.convert(Op::U2U, 8, V));
        if (V.bitSize() == 16)
          Bytes.push_back(
              B.convert(Op::U2U, 8, B.alu(Op::UShr, V, B.int32(8))));
      }
      Words.push_back(B.alu(Op::Pack32_4x8, Bytes));
    }
  }
  return Words;
}

/// The most of the first pieces that one store can write.
ArrayRef<WindowPiece> longestStore(ArrayRef<WindowPiece> Sorted) {
  size_t Best = 1;
  for (size_t Count = 2; Count <= Sorted.size() &&
                         Sorted[Count - 1].Start == Sorted[Count - 2].end();
       ++Count) {
    unsigned Length = Sorted[Count - 1].end() - Sorted[0].Start;
    if (Sorted[0].Start % llvm::PowerOf2Ceil(Length) == 0 &&
        (Length % 4 == 0 || fitsOneVector(Sorted.take_front(Count), Length)))
      Best = Count;
  }
  return Sorted.take_front(Best);
}

} // namespace

Value nir::partOfWord(Builder &B, Value Word, unsigned Byte, unsigned Size) {
  if (Size == 1)
    return B.convert(Op::U2U, 8, B.alu(Op::ExtractU8, Word, B.int32(Byte)));
  if (Size == 2)
    return B.alu(Byte ? Op::Unpack32_2x16Y : Op::Unpack32_2x16X, Word);
  return Word;
}

void nir::buildWideLoad(Builder &B, ArrayRef<WindowPiece> Pieces,
                        unsigned WindowSize, SmallVectorImpl<Value> &Values) {
  unsigned Start = MaxAccessBytes;
  unsigned End = 0;
  InstDesc Desc = Pieces[0].Access->desc();
  for (const WindowPiece &Piece : Pieces) {
    Start = std::min<unsigned>(Start, Piece.Start);
    End = std::max(End, Piece.end());
    if (!Piece.Access->hasFlag(flag::Relaxed))
      Desc.Flags &= ~flag::Relaxed;
  }
  // The start of the smallest aligned span that holds them all.
  Start &= ~0U << std::bit_width(Start ^ (End - 1));

  bool IsVector = fitsOneVector(Pieces, End - Start);
  unsigned Unit = IsVector ? Pieces[0].Size : 4;
  Desc.BitSize = Unit * 8;
  Desc.NumComponents = llvm::divideCeil(End - Start, Unit);
  const Inst &Load = buildInWindow(B, Pieces[0], Desc, Start, WindowSize, {});
  for (const WindowPiece &Piece : Pieces) {
    B.standIn(*Piece.Access);
    unsigned Place = Piece.Start - Start;
    Values.push_back(IsVector ? Load.result(Place / Unit)
                              : extractFromWords(B, Load, Place, Piece.Size));
  }
}

void nir::buildWideStores(Builder &B, ArrayRef<WindowPiece> Pieces,
                          unsigned WindowSize) {
  SmallVector<WindowPiece, MaxAccessBytes> Sorted(Pieces.begin(), Pieces.end());
  llvm::sort(Sorted, [](const WindowPiece &Left, const WindowPiece &Right) {
    return Left.Start < Right.Start;
  });

  const WindowPiece &Anchor = Pieces.back();
  B.standIn(*Anchor.Access);
  for (ArrayRef<WindowPiece> Rest = Sorted; !Rest.empty();) {
    ArrayRef<WindowPiece> Run = longestStore(Rest);
    Rest = Rest.drop_front(Run.size());
    ValueVector Data;
    if (fitsOneVector(Run, Run.back().end() - Run[0].Start))
      llvm::append_range(Data, llvm::map_range(Run, storedValueOf));
    else
      Data = packIntoWords(B, Run);
    buildInWindow(B, Anchor, Anchor.Access->desc(), Run[0].Start, WindowSize,
                  Data);
  }
}
