// Removes the padding that shaders give the rows of a shared array against bank
// conflicts, as in `tile[row * 17 + column]`. Where workgroup memory is
// ordinary memory, it only keeps rows from being aligned for wide accesses.
//
// Each index is taken apart into multiples of the row's length and a rest. If
// no rest can reach the end of a row, the rows can be made shorter.

#include "../Memory/Building.h"

#include "nir/Analysis/Aliasing.h"
#include "nir/Analysis/Ranges.h"
#include "nir/IR/Deref.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Memory/Access.h"
#include "nir/Transforms/Memory/Layout.h"
#include "nir/Transforms/Workgroup.h"

#include <bit>
#include <numeric>

using namespace nir;

namespace {

/// The index of an element, as if the nested arrays were one.
struct FlatIndex {
  const Inst *Deref;
  SmallVector<OffsetTerm, 4> Terms = {};
  uint32_t Constant = 0;
};

struct PaddedArray {
  bool IsUsedWhole = false;
  SmallVector<FlatIndex, 0> Indices;
};

/// Of all the nested arrays.
uint32_t numElementsOf(const Type &Ty) {
  return Ty.NumScalars / Ty.withoutArrays().NumScalars;
}

/// Padding makes the size a number that is no power of two.
bool mayBePadded(const Variable *Var) {
  return Var->VarMode == Mode::Shared && Var->Ty->isArray() &&
         Var->Ty->withoutArrays().isScalarOrVector() &&
         !hasOpenLength(*Var->Ty) && !Var->Decor.Aliased &&
         !std::has_single_bit(numElementsOf(*Var->Ty));
}

FlatIndex flatIndexOf(const Inst &Deref, const Ranges &Known) {
  FlatIndex Index{&Deref};
  for (Value Step = Deref; Step.op() == Op::DerefArray; Step = Step->operand(0))
    Index.Constant += addTermsOf(Step->operand(1), numElementsOf(Step->type()),
                                 &Known, Index.Terms);
  return Index;
}

/// The greatest common divisor of the factors that are not powers of two.
uint32_t guessRowLength(ArrayRef<FlatIndex> Indices) {
  uint64_t Length = 0;
  for (const FlatIndex &Index : Indices)
    for (const OffsetTerm &Term : Index.Terms)
      if (!std::has_single_bit(Term.Factor))
        Length = std::gcd(Length, Term.Factor);
  return Length;
}

/// The highest column that the index may reach. It is the row's length or more
/// if the parts of the index may wrap.
uint64_t lastColumnOf(const FlatIndex &Index, uint32_t RowLength,
                      const Ranges &Known) {
  uint64_t Column = Index.Constant % RowLength, Whole = Index.Constant;
  for (const OffsetTerm &Term : Index.Terms) {
    uint64_t Most = (Known.of(Term.Base).Max >> Term.Shift) * Term.Factor;
    Whole += Most;
    if (Whole >> 32)
      return RowLength;
    if (Term.Factor % RowLength)
      Column += Most;
  }
  return Column;
}

/// What the old indices leave unused stays: it may hold terms of other indices,
/// or accesses to other arrays, that are yet to be rewritten.
void reindex(Builder &B, const Variable &New, ArrayRef<FlatIndex> Indices,
             uint32_t OldLength, uint32_t NewLength) {
  auto Shortened = [&](uint32_t Distance) {
    return B.int32(Distance / OldLength * NewLength + Distance % OldLength);
  };
  const Block *In = nullptr;
  ArrayRef<OffsetTerm> Summed;
  Value Array, Sum;
  for (const FlatIndex &Index : Indices) {
    B.standIn(*Index.Deref);
    // Most accesses differ from the one before only in their constant.
    if (In != &B.block() || Summed != ArrayRef<OffsetTerm>(Index.Terms)) {
      In = &B.block();
      Summed = Index.Terms;
      Array = B.derefVar(New);
      Sum = B.int32(0);
      for (const OffsetTerm &Term : Summed) {
        Value Count = B.alu(Op::UShr, Term.Base, B.int32(Term.Shift));
        Sum = B.alu(Op::IAdd, Sum,
                    B.alu(Op::IMul, Count, Shortened(Term.Factor)));
      }
    }
    Value Flat = B.alu(Op::IAdd, Sum, Shortened(Index.Constant));
    B.editor().replace(*Index.Deref, B.derefArray(Array, Flat));
  }
}

void shortenRows(ShaderEditor &Editor, const Variable &Var,
                 ArrayRef<FlatIndex> Indices, const Ranges &Known) {
  const Type &Element = Var.Ty->withoutArrays();
  uint32_t RowLength = guessRowLength(Indices);
  uint64_t Size =
      MemoryLayout(MemoryLayout::Rules::Aligned)
          .strideOf(Editor.shader().context().arrayType(Element, {1}));
  if (RowLength * Size % MaxAccessBytes == 0)
    return;
  uint64_t Used = 0;
  for (const FlatIndex &Index : Indices)
    Used = std::max(Used, lastColumnOf(Index, RowLength, Known) + 1);
  Used = llvm::alignTo(Used, MaxAccessBytes / Size);
  if (Used >= RowLength)
    return;

  uint32_t Length = llvm::divideCeil(numElementsOf(*Var.Ty), RowLength) * Used;
  Variable Shorter = Var;
  Shorter.Ty = &Editor.shader().context().arrayType(Element, {Length});
  Builder B(Editor.entryPoint());
  reindex(B, Editor.addVariable(Shorter), Indices, RowLength, Used);
}

void unpadShared(ShaderEditor &Editor) {
  const Shader &S = Editor.shader();
  if (S.functions().size() != 1 || llvm::none_of(S.variables(), mayBePadded))
    return;
  const Function &F = S.entryPoint();
  auto Known = F.snapshot<Ranges>();
  SmallVector<const Variable *, 4> Candidates(
      llvm::make_filter_range(S.variables(), mayBePadded));
  SmallVector<PaddedArray, 0> Arrays(S.numVariableIds());
  auto ArrayOf = [&](Value V) {
    const Variable *Var = sharedVariableOf(V);
    return Var && mayBePadded(Var) ? &Arrays[Var->Id] : nullptr;
  };
  for (const Inst &I : F.instructions()) {
    if (I.is(Op::DerefArray) && I.operand(0)->type().isArray() &&
        !I.type().isArray()) {
      if (PaddedArray *Array = ArrayOf(I))
        Array->Indices.push_back(flatIndexOf(I, *Known));
    } else if (I.is(Op::CopyDeref)) {
      for (Value Operand : I.operands())
        if (PaddedArray *Array = ArrayOf(Operand))
          Array->IsUsedWhole = true;
    }
  }
  for (const Variable *Var : Candidates)
    if (!Arrays[Var->Id].IsUsedWhole)
      shortenRows(Editor, *Var, Arrays[Var->Id].Indices, *Known);
}

} // namespace

constinit const ShaderPass nir::SharedUnpadding{
    {"unpad-shared", "Shorten the rows of shared arrays so that they align"},
    unpadShared};
