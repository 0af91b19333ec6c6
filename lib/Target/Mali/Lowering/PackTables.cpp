// Looks up the bytes and halves of a small constant table in its words: a few
// selections and a shift, in place of a load that costs as much as 64.

#include "Formula.h"
#include "Passes.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Memory/Layout.h"

namespace nir::mali {
namespace {

/// Each word takes a selection and two uniforms, and eight still pay.
constexpr unsigned MaxPackedTableBytes = 32;

void packTables(FunctionEditor &Editor) {
  MemoryLayout Layout(MemoryLayout::Rules::Packed);
  Builder B(Editor);
  Formula F(B);
  forEachInst(Editor.function(), Op::LoadConstant, [&](const Inst &I) {
    using enum Op;
    if (I.numComponents() != 1 || I.bitSize() >= 32 ||
        Layout.sizeOf(*I.variable().Ty) > MaxPackedTableBytes)
      return;
    B.standIn(I);
    SmallVector<uint32_t, 0> Words = Layout.wordsOf(I.variable());
    Value Offset = F(IAdd, I.operand(0), I.get(attr::Base));
    Value Word = B.int32(Words[0]);
    for (unsigned Index = 1; Index != Words.size(); ++Index)
      Word = F.select(F(ULt, Offset, 4 * Index), Word, Words[Index]);
    Editor.replace(
        I, B.convert(U2U, I.bitSize(), F(UShr, Word, F(IShl, Offset, 3))));
  });
}

} // namespace

constinit const FunctionPass TablePacking{
    {"pack-tables", "Look up small tables of bytes or halves without loads"},
    packTables};

} // namespace nir::mali
