// Turns (A * B) * v into A * (B * v), a row at a time. In scalars,
//
//     sum(j) (sum(k) a[k] * b[k][j]) * v[j]
//   = sum(k) a[k] * (sum(j) b[k][j] * v[j])
//
// Both sides cost the same for one row, but all rows share the inner sums on
// the right. Entries that were folded to 0 or 1 leave gaps in the pattern, so
// a[k] is recognised as the factor that recurs within the row.

#include "Regrouper.h"

using namespace nir;

namespace {

/// A row of a product of two 4 x 4 matrices, times a vector.
constexpr unsigned MaxMonomials = 16;

/// `Outer * Entry * Component`, where the last two may be null for 1.
struct Monomial {
  Value Outer;
  Value Entry;
  Value Component;
};

class MatrixRow {
public:
  MatrixRow(Regrouper &R, const Inst &Root) : R(R), Root(Root) {}

  /// Rewrites the row if it matches, and then again while it still does.
  bool rewrite() {
    SmallVector<SumTerm, 8> Terms;
    if (!flatten(Root, Terms))
      return false;
    bool Changed = false;
    R.buildBefore(Root);
    for (unsigned UsesOfEntry = 1; expand(Terms, UsesOfEntry) && findOuter();
         Changed = true) {
      UsesOfEntry = NumColumns;
      Terms = factor();
    }
    if (!Changed)
      return false;
    Value Sum;
    for (const SumTerm &Term : Terms)
      Sum = R.add(Sum, Term);
    R.replace(Root, Sum);
    return true;
  }

private:
  bool flatten(const Inst &Sum, SmallVectorImpl<SumTerm> &Terms) const {
    SmallVector<const Inst *, 8> Nodes;
    R.flattenSum(
        Sum, [&](const Inst &) { return Nodes.size() < MaxMonomials; }, Terms,
        Nodes);
    return llvm::none_of(Terms, [](const SumTerm &T) { return T.Negated; });
  }

  /// Whether it is an entry of a product of matrices that only this row uses.
  bool isProductEntry(Value V, unsigned MaxUses) const {
    return isFloatSum(V.def()) && V.numUses() <= MaxUses && R.isCandidate(V) &&
           R.levelOf(V) == R.levelOf(Root) && V->flags() == Root.flags();
  }

  bool expand(ArrayRef<SumTerm> Terms, unsigned MaxUses) {
    Monomials.clear();
    unsigned NumExpanded = 0;
    bool HasUnitColumn = false;
    for (auto [Entry, Component, Negated] : Terms) {
      if (Component && !isProductEntry(Entry, MaxUses))
        std::swap(Entry, Component);
      if (!Component || !isProductEntry(Entry, MaxUses)) {
        Monomials.push_back({Entry, Component, {}});
        HasUnitColumn = true;
        continue;
      }
      SmallVector<SumTerm, 4> Parts;
      if (R.mayBeInfinite(Component) || !flatten(Entry.def(), Parts))
        return false;
      for (const SumTerm &Part : Parts)
        Monomials.push_back({Part.A, Part.B, Component});
      ++NumExpanded;
    }
    NumColumns = NumExpanded + HasUnitColumn;
    return NumExpanded >= 2 && Monomials.size() <= MaxMonomials;
  }

  unsigned occurrencesOf(Value Factor) const {
    return llvm::count_if(Monomials, [&](const Monomial &M) {
      return M.Outer == Factor || M.Entry == Factor;
    });
  }

  /// Returns whether the outer sum is no longer than before, and other rows are
  /// likely to share the inner ones.
  bool findOuter() {
    Outers.clear();
    for (Monomial &M : Monomials) {
      if (M.Entry && occurrencesOf(M.Entry) > occurrencesOf(M.Outer))
        std::swap(M.Outer, M.Entry);
      if (M.Entry && !M.Entry.isConstant() && M.Entry.numUses() < 2)
        return false;
      if (!llvm::is_contained(Outers, M.Outer))
        Outers.push_back(M.Outer);
    }
    return Outers.size() <= NumColumns + 1 &&
           Monomials.size() >= 2 * Outers.size();
  }

  SmallVector<SumTerm, 8> factor() {
    // A term without a component starts its sum, and so needs no addition.
    std::stable_partition(Monomials.begin(), Monomials.end(),
                          [](const Monomial &M) { return !M.Component; });
    Value One = R.floatConstant(1);
    SmallVector<SumTerm, 8> Terms;
    for (Value Outer : Outers) {
      Value Inner;
      for (const Monomial &M : Monomials) {
        if (M.Outer != Outer)
          continue;
        Value Entry = M.Entry ? M.Entry : One;
        Value Component = M.Component ? M.Component : One;
        Inner = Inner ? R.buildShared(Op::FFma, {Entry, Component, Inner})
                      : R.buildShared(Op::FMul, {Entry, Component});
      }
      Terms.push_back({Outer, Inner});
    }
    return Terms;
  }

  Regrouper &R;
  const Inst &Root;
  SmallVector<Monomial, MaxMonomials> Monomials;
  SmallVector<Value, 4> Outers;
  unsigned NumColumns = 0;
};

} // namespace

bool nir::splitMatrixProducts(Regrouper &R) {
  // For each sum, how many of its terms have a sum as a factor. Those with two
  // or more are rows, unless they are part of a longer sum.
  IdMap<uint8_t> NumNested(R.numIds());
  // The sum of the cubes of the other factors' ids, which names the vector.
  IdMap<uint64_t> Vectors(R.numIds());
  SmallVector<const Inst *, 8> Rows;
  for (const Inst *I : R.candidates()) {
    if (!hasAmpleRange(*I) || !(isFloatSum(*I) || I->is(Op::FMul)))
      continue;
    unsigned NumFactors = I->is(Op::FMul) || I->is(Op::FFma) ? 2 : 0;
    unsigned Count = 0;
    for (unsigned Index = 0; Index != I->numOperands(); ++Index) {
      Value Operand = I->operand(Index);
      if (Index < NumFactors) {
        if (!Count && Operand.numUses() == 1 && isFloatSum(Operand.def()) &&
            R.isCandidate(Operand)) {
          Count = 1;
          uint64_t Id = I->operand(1 - Index).id();
          Vectors[*I] = Id * Id * Id;
        }
      } else if (NumNested.lookup(Operand) && R.isPartOf(Operand, *I)) {
        Count += std::exchange(NumNested[Operand], 0);
        Vectors[*I] += Vectors.lookup(Operand);
      }
    }
    if (Count)
      NumNested[*I] = std::min(Count, MaxMonomials);
    if (Count >= 2)
      Rows.push_back(I);
  }
  // A row alone is no matrix, and its factors may be of any size.
  llvm::erase_if(Rows,
                 [&](const Inst *Row) { return !NumNested.lookup(*Row); });
  llvm::SmallDenseMap<uint64_t, unsigned, 8> NumRows;
  for (const Inst *Row : Rows)
    ++NumRows[Vectors.lookup(*Row)];
  bool Changed = false;
  for (const Inst *Row : Rows)
    if (!Row->isErased() && NumRows[Vectors.lookup(*Row)] > 1)
      Changed |= MatrixRow(R, *Row).rewrite();
  return Changed;
}
