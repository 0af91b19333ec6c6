// Orders the operands of a tree of one associative op, if that is cheaper:
//
//  - Those that change least come first, so that a pilot or the code before a
//    loop can combine them.
//  - In a sum, products come last, so that each takes one multiply-add.
//  - In a product, factors that other products have too come first, so that
//    `v * s * t` multiplies `s` and `t` once for all of `v`.
//
// Trees are kept small, and each new instruction stands where an old one did,
// so that few values live longer than before.

#include "Regrouper.h"

using namespace nir;

namespace {

constexpr unsigned MaxLeaves = 8;

class TreeRegrouper {
public:
  explicit TreeRegrouper(Regrouper &R) : R(R) {}

  void run() {
    SmallVector<const Inst *, 32> Large;
    for (const Inst *I : R.candidates())
      if (!I->isErased() && measure(*I) > 2)
        Large.push_back(I);
    for (const Inst *Root : Large) {
      if (Root->isErased() || isInner(*Root))
        continue;
      Terms.clear();
      Nodes.clear();
      if (isFloatSum(*Root))
        regroupSum(*Root);
      else
        regroupOther(*Root);
    }
  }

private:
  struct Shape {
    uint8_t NumLeaves = 1;
    bool IsInner = false;
  };

  static uint32_t weightOf(unsigned Level) {
    return Level ? 1U << 3 * (Level - 1) : 0;
  }
  bool isInner(const Inst &I) const { return Shapes.lookup(I).IsInner; }

  /// Takes in the trees of its operands, the smaller first, while they fit.
  unsigned measure(const Inst &I) {
    if (I.is(Op::FNeg) || (I.is(Op::FMul) && !hasAmpleRange(I)))
      return 1;
    SmallVector<Value, 2> Parts;
    for (Value Operand : I.operands().drop_front(I.is(Op::FFma) ? 2 : 0))
      if ((isFloatSum(I) ? isFloatSum(Operand.def())
                         : Operand.op() == I.op()) &&
          R.isPartOf(Operand, I))
        Parts.push_back(Operand);
    if (Parts.size() == 2 &&
        Shapes.lookup(Parts[0]).NumLeaves > Shapes.lookup(Parts[1]).NumLeaves)
      std::swap(Parts[0], Parts[1]);
    unsigned NumLeaves = 2;
    for (Value Part : Parts)
      if (Shape &Inner = Shapes[Part];
          NumLeaves + Inner.NumLeaves - 1 <= MaxLeaves) {
        Inner.IsInner = true;
        NumLeaves += Inner.NumLeaves - 1;
      }
    Shapes[I].NumLeaves = NumLeaves;
    return NumLeaves;
  }

  uint32_t positionOf(const SumTerm &Term) const {
    return std::max(R.positionOf(Term.A), R.positionOf(Term.B));
  }

  uint32_t costOfNodes() const {
    uint32_t Cost = 0;
    for (const Inst *Node : Nodes)
      Cost += weightOf(R.levelOf(*Node));
    return Cost;
  }

  /// Of a chain over `Terms` in their present order.
  uint32_t costOfChain() const {
    uint32_t Cost = 0;
    for (const SumTerm &Term : llvm::drop_begin(Terms, Terms[0].B ? 0 : 1))
      Cost += weightOf(R.levelOf(Term));
    return Cost;
  }

  void sortTerms() {
    auto KeyOf = [&](const SumTerm &Term) {
      return std::tuple(R.levelOf(Term), bool(Term.B), Term.A.isConstant(),
                        positionOf(Term), Term.A.id(), Term.B ? Term.B.id() : 0,
                        Term.Negated);
    };
    llvm::sort(Terms, [&](const SumTerm &Left, const SumTerm &Right) {
      return KeyOf(Left) < KeyOf(Right);
    });
  }

  /// Calls `Combine(Result, Term)` for each term, at the first old node that
  /// comes after it.
  template <typename Fn> void buildChain(const Inst &Root, Fn Combine) {
    llvm::sort(Nodes, [&](const Inst *Left, const Inst *Right) {
      return R.positionOf(*Left) < R.positionOf(*Right);
    });
    const Inst *const *Anchor = Nodes.begin();
    Value Result;
    for (const SumTerm &Term : Terms) {
      while (*Anchor != &Root && R.positionOf(**Anchor) < positionOf(Term))
        ++Anchor;
      R.buildBefore(**Anchor);
      Result = Combine(Result, Term);
    }
    R.replace(Root, Result);
  }

  void regroupSum(const Inst &Root) {
    R.flattenSum(
        Root, [&](const Inst &Part) { return isInner(Part); }, Terms, Nodes);
    // An addition takes in one product for free, but not two.
    uint32_t Cost = costOfNodes();
    auto IsProduct = [&](Value V) {
      return V.op() == Op::FMul && R.isPartOf(V, Root);
    };
    for (const Inst *Node : Nodes)
      if (Value Last = Node->operands().back();
          IsProduct(Last) &&
          (Node->is(Op::FFma) || IsProduct(Node->operand(0))))
        Cost += weightOf(R.levelOf(Last));
    sortTerms();
    if (costOfChain() < Cost)
      buildChain(Root, [&](Value Sum, const SumTerm &Term) {
        return R.add(Sum, Term);
      });
  }

  /// Brings two factors to the front if their product is, or is likely to be,
  /// wanted again.
  bool frontSharedFactors(const Inst &Root) {
    if (R.levelOf(Terms[1]) != R.levelOf(Root))
      return false;
    R.buildBefore(Root);
    for (unsigned Second = 1; Second != Terms.size(); ++Second)
      for (unsigned First = 0; First != Second; ++First)
        if (R.recall(Op::FMul, {Terms[First].A, Terms[Second].A})) {
          std::swap(Terms[0], Terms[First]);
          std::swap(Terms[1], Terms[Second]);
          return true;
        }
    auto UsesOf = [](const SumTerm &Term) {
      return Term.A.isConstant() ? 3 : std::min(Term.A.numUses(), 3U);
    };
    llvm::stable_sort(Terms, [&](const SumTerm &Left, const SumTerm &Right) {
      return UsesOf(Left) > UsesOf(Right);
    });
    return UsesOf(Terms[1]) > UsesOf(Terms.back());
  }

  void regroupOther(const Inst &Root) {
    Nodes.push_back(&Root);
    for (size_t Index = 0; Index != Nodes.size(); ++Index)
      for (Value Operand : Nodes[Index]->operands())
        if (Operand.op() == Root.op() && isInner(Operand.def()) &&
            R.isPartOf(Operand, Root))
          Nodes.push_back(&Operand.def());
        else
          Terms.push_back({Operand});
    sortTerms();
    if (costOfChain() < costOfNodes() ||
        (Root.is(Op::FMul) && Terms.size() > 2 && frontSharedFactors(Root)))
      buildChain(Root, [&](Value Result, const SumTerm &Term) {
        return Result ? R.buildShared(Root.op(), {Result, Term.A}) : Term.A;
      });
  }

  Regrouper &R;
  IdMap<Shape> Shapes;
  SmallVector<SumTerm, MaxLeaves> Terms;
  SmallVector<const Inst *, MaxLeaves> Nodes;
};

} // namespace

void nir::regroupTrees(Regrouper &R) { TreeRegrouper(R).run(); }
