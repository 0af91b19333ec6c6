// Takes common factors out of sums of products, where that saves multiply-adds:
//
//   c * l1 * a + c * l2 * b   =>   c * (l1 * a + l2 * b)
//
// That is one surface colour under several lights. A term has at most two
// factors that may be large, and those are multiplied last.

#include "Regrouper.h"

using namespace nir;

namespace {

struct FactoredTerm {
  /// With none, the term is 1.
  SmallVector<Value, 6> Factors = {};
  bool Negated = false;
};
using FactoredSum = SmallVector<FactoredTerm, 8>;

/// Counts the instructions of a sum, term by term.
class SumCost {
public:
  /// Free factors count as one, since they are multiplied ahead of time.
  void addTerm(unsigned NumPaid, bool HasFree) {
    unsigned Length = NumPaid + HasFree;
    if (NumPaid)
      Total += std::max(Length - 1, 1U);
    HasFreeTerm |= !NumPaid;
    HasPlainTerm |= NumPaid && Length == 1;
    IsFree &= !NumPaid;
  }
  /// A term that is no product can start the sum at no cost.
  int total() const { return Total - (HasPlainTerm && !HasFreeTerm); }
  bool isFree() const { return IsFree; }

private:
  int Total = 0;
  bool HasFreeTerm = false;
  bool HasPlainTerm = false;
  bool IsFree = true;
};

class SumFactorer {
public:
  explicit SumFactorer(Regrouper &R) : R(R), Shapes(R.numIds()) {}

  void run() {
    for (const Inst *Root : R.select([&](const Inst &I) { return measure(I); }))
      if (!Root->isErased() && !Shapes[*Root].IsInner)
        factor(*Root);
  }

private:
  static constexpr unsigned MaxNodes = 24;
  static constexpr unsigned MaxFactors = 6;

  struct Shape {
    uint8_t NumNodes = 0;
    bool IsInner = false;
    /// Only a product of three can gain: two take one multiply-add anyway.
    bool HasLongProduct = false;
  };

  bool isOwnProduct(Value V, const Inst &User) const {
    return V.op() == Op::FMul && R.isPartOf(V, User) &&
           R.levelOf(V) == R.levelOf(User);
  }
  bool multipliesProduct(const Inst &I) const {
    return isOwnProduct(I.operand(0), I) || isOwnProduct(I.operand(1), I);
  }

  bool measure(const Inst &I) {
    if (!isFloatSum(I) || !hasAmpleRange(I))
      return false;
    Shape Own{1, false, I.is(Op::FFma) && multipliesProduct(I)};
    for (Value Addend : I.operands().drop_front(I.is(Op::FFma) ? 2 : 0)) {
      if (!R.isPartOf(Addend, I))
        continue;
      Shape &Inner = Shapes[Addend];
      if (Addend.op() == Op::FMul) {
        Own.HasLongProduct |= multipliesProduct(Addend.def());
      } else if (Inner.NumNodes && Own.NumNodes + Inner.NumNodes <= MaxNodes &&
                 R.levelOf(Addend) == R.levelOf(I)) {
        Inner.IsInner = true;
        Own.NumNodes += Inner.NumNodes;
        Own.HasLongProduct |= Inner.HasLongProduct;
      }
    }
    Shapes[I] = Own;
    return Own.HasLongProduct;
  }

  int numLarge(ArrayRef<Value> Factors) const {
    return llvm::count_if(Factors, [&](Value V) { return R.mayBeLarge(V); });
  }

  /// Whether what would be left of each term has one large factor at most.
  bool mayTakeOut(const FactoredSum &Sum, Value Common) const {
    return R.mayBeLarge(Common) ||
           llvm::none_of(Sum, [&](const FactoredTerm &Term) {
             return llvm::is_contained(Term.Factors, Common) &&
                    numLarge(Term.Factors) > 1;
           });
  }

  FactoredTerm expand(const SumTerm &Term, const Inst &Root) const {
    FactoredTerm Whole{{Term.A}, Term.Negated};
    if (Term.B)
      Whole.Factors.push_back(Term.B);
    for (unsigned Index = 0; Index != Whole.Factors.size(); ++Index)
      while (Whole.Factors.size() != MaxFactors &&
             isOwnProduct(Whole.Factors[Index], Root) &&
             !R.isNormalization(Whole.Factors[Index])) {
        const Inst &Product = Whole.Factors[Index].def();
        if (numLarge(Whole.Factors) + numLarge(Product.operands()) >
            2 + R.mayBeLarge(Product))
          break;
        Whole.Factors[Index] = Product.operand(0);
        Whole.Factors.push_back(Product.operand(1));
      }
    return Whole;
  }

  void factor(const Inst &Root) {
    SmallVector<SumTerm, 16> Flat;
    Anchors.clear();
    R.flattenSum(
        Root, [&](const Inst &Part) { return Shapes[Part].IsInner; }, Flat,
        Anchors);
    FactoredSum Sum;
    for (const SumTerm &Term : Flat)
      Sum.push_back(expand(Term, Root));
    if (!bestFactor(Sum))
      return;
    llvm::sort(Anchors, [&](const Inst *Left, const Inst *Right) {
      return R.positionOf(*Left) < R.positionOf(*Right);
    });
    R.replace(Root, buildSum(std::move(Sum)));
  }

  /// The cost of the sum with that factor, which may be null, taken out.
  int costWithout(const FactoredSum &Sum, Value Common) const {
    SumCost Outer, Inner;
    for (const FactoredTerm &Term : Sum) {
      bool HasCommon = false, HasFree = false;
      unsigned NumPaid = 0;
      for (Value Factor : Term.Factors) {
        if (Factor == Common && !std::exchange(HasCommon, true))
          continue;
        HasFree |= R.isFree(Factor);
        NumPaid += !R.isFree(Factor);
      }
      (HasCommon ? Inner : Outer).addTerm(NumPaid, HasFree);
    }
    if (Common)
      Outer.addTerm(!R.isFree(Common) + !Inner.isFree(),
                    R.isFree(Common) || Inner.isFree());
    return Outer.total() + Inner.total();
  }

  Value bestFactor(const FactoredSum &Sum) const {
    SmallVector<Value, 32> Seen;
    Value Best;
    int BestCost = costWithout(Sum, {});
    for (const FactoredTerm &Term : Sum) {
      for (Value Factor : Term.Factors)
        if (llvm::count(Seen, Factor) == 1 && mayTakeOut(Sum, Factor))
          if (int Cost = costWithout(Sum, Factor); Cost < BestCost) {
            Best = Factor;
            BestCost = Cost;
          }
      llvm::append_range(Seen, Term.Factors);
    }
    return Best;
  }

  Value buildSum(FactoredSum Sum) {
    while (Value Common = bestFactor(Sum)) {
      FactoredSum Inner, Outer;
      for (FactoredTerm &Term : Sum) {
        auto *Found = llvm::find(Term.Factors, Common);
        bool HasCommon = Found != Term.Factors.end();
        if (HasCommon)
          Term.Factors.erase(Found);
        (HasCommon ? Inner : Outer).push_back(std::move(Term));
      }
      Outer.push_back({{Common, buildSum(std::move(Inner))}});
      Sum = std::move(Outer);
    }

    SmallVector<SumTerm, 8> Terms;
    for (FactoredTerm &Term : Sum)
      Terms.push_back(buildTerm(Term));
    llvm::stable_sort(Terms, [&](const SumTerm &Left, const SumTerm &Right) {
      return orderOf(Left) < orderOf(Right);
    });
    Value Result;
    for (const SumTerm &Term : Terms) {
      buildAfter({Result, Term.A, Term.B});
      Result = R.add(Result, Term);
    }
    return Result;
  }

  std::tuple<unsigned, bool, uint32_t> orderOf(const SumTerm &Term) const {
    return {R.levelOf(Term), bool(Term.B),
            std::max(R.positionOf(Term.A), R.positionOf(Term.B))};
  }

  /// Multiplies all but the last factor, which the sum takes in.
  SumTerm buildTerm(FactoredTerm &Term) {
    SmallVectorImpl<Value> &Factors = Term.Factors;
    if (Factors.empty())
      return {R.floatConstant(1), {}, Term.Negated};
    while (Factors.size() > 2) {
      frontBestPair(Factors);
      if (R.mayBeLarge(Factors[0]) && R.mayBeLarge(Factors[1]))
        std::swap(Factors[1], Factors[2]);
      buildAfter({Factors[0], Factors[1]});
      Factors[1] = R.buildShared(Op::FMul, {Factors[0], Factors[1]});
      Factors.erase(Factors.begin());
    }
    return {Factors[0], Factors.size() == 2 ? Factors[1] : Value(),
            Term.Negated};
  }

  /// Two free factors, or else two whose product other terms have or may want.
  void frontBestPair(SmallVectorImpl<Value> &Factors) {
    auto IsFree = [&](Value V) { return R.isFree(V); };
    if (std::stable_partition(Factors.begin(), Factors.end(), IsFree) -
            Factors.begin() >=
        2)
      return;
    for (unsigned Second = 1; Second != Factors.size(); ++Second)
      for (unsigned First = 0; First != Second; ++First) {
        buildAfter({Factors[First], Factors[Second]});
        if (R.recall(Op::FMul, {Factors[First], Factors[Second]})) {
          std::swap(Factors[0], Factors[First]);
          std::swap(Factors[1], Factors[Second]);
          return;
        }
      }
    llvm::stable_sort(Factors, [](Value Left, Value Right) {
      return std::min(Left.numUses(), 3U) > std::min(Right.numUses(), 3U);
    });
  }

  /// Builds at the first old node that follows the values, so that few of them
  /// live longer than they did.
  void buildAfter(std::initializer_list<Value> Values) {
    uint32_t Latest = 0;
    for (Value V : Values)
      Latest = std::max(Latest, R.positionOf(V));
    R.buildBefore(**llvm::partition_point(Anchors, [&](const Inst *Anchor) {
      return R.positionOf(*Anchor) < Latest;
    }));
  }

  Regrouper &R;
  IdMap<Shape> Shapes;
  SmallVector<const Inst *, MaxNodes> Anchors;
};

} // namespace

void nir::factorSums(Regrouper &R) { SumFactorer(R).run(); }
