// Decides integer comparisons by the conditions under which they are reached.
//
// Each condition bounds a difference: `a < b` says that a - b is at most -1.
// A comparison is decided, and a subtraction constant, if the bounds on the
// same two values say so. Bounds are not chained, so each step takes constant
// time.

#include "nir/IR/Walk.h"
#include "nir/Transforms/Scalar.h"

#include "llvm/ADT/DenseMap.h"

using namespace nir;

namespace {

/// `Base + Offset` as a mathematical integer. A null base is zero.
struct OffsetValue {
  Value Base;
  int64_t Offset = 0;
};

OffsetValue exactly(Value V, bool Signed) {
  if (!V.isConstant())
    return {V};
  return {{}, Signed ? V.asInt() : int64_t(V.asUInt())};
}

/// An unsigned sum that wraps only gets smaller.
OffsetValue unsignedCeilingOf(Value V) {
  if (V.op() == Op::IAdd && V->operand(1).isConstant())
    return {V->operand(0), int64_t(V->operand(1).asUInt())};
  return exactly(V, false);
}

bool isSignedOrder(Op O) { return O == Op::ILt || O == Op::IGe; }
bool isStrictOrder(Op O) { return O == Op::ILt || O == Op::ULt; }

bool comparesWords(const Inst &I) {
  return isIntegerComparison(I.op()) && I.operand(0).bitSize() == 32;
}

/// Upper bounds on differences, which can be taken back in reverse order.
class DifferenceBounds {
public:
  /// `A - B <= Bound`.
  void add(OffsetValue A, OffsetValue B, bool Signed, int64_t Bound) {
    Key Pair = keyOf(A, B, Signed);
    int64_t &Known = Bounds.try_emplace(Pair, Unbounded).first->second;
    History.push_back({Pair, Known});
    Known = std::min(Known, Bound - A.Offset + B.Offset);
  }

  /// At least `A - B`.
  int64_t boundOn(Value A, Value B, bool Signed) const {
    OffsetValue X = exactly(A, Signed), Y = exactly(B, Signed);
    auto Found = Bounds.find(keyOf(X, Y, Signed));
    return (Found == Bounds.end() ? Unbounded : Found->second) + X.Offset -
           Y.Offset;
  }

  size_t size() const { return History.size(); }
  void truncate(size_t Size) {
    for (; History.size() != Size; History.pop_back())
      Bounds[History.back().first] = History.back().second;
  }

private:
  using Key = std::pair<uint32_t, uint32_t>;
  static constexpr int64_t Unbounded = int64_t(1) << 40;

  static Key keyOf(OffsetValue A, OffsetValue B, bool Signed) {
    auto Number = [](Value V) { return V ? V.id() + 1 : 0; };
    return {2 * Number(A.Base) + Signed, Number(B.Base)};
  }

  llvm::SmallDenseMap<Key, int64_t, 16> Bounds;
  SmallVector<std::pair<Key, int64_t>, 16> History;
};

class ConditionFolder {
public:
  explicit ConditionFolder(FunctionEditor &Editor) : Editor(Editor) {}

  void run() {
    for (const Block &B : Editor.function().blocks()) {
      enter(B);
      if (Known.size())
        for (const Inst &I : B.body())
          if (Value Constant = evaluate(I))
            Editor.replace(I, Constant);
      if (B.opens())
        Open.push_back({B.opens(), Known.size()});
    }
  }

private:
  /// What is learnt in a list holds until that list ends.
  void enter(const Block &B) {
    if (Open.empty())
      return;
    auto [C, SizeOutside] = Open.back();
    if (&B == &C->after()) {
      Known.truncate(SizeOutside);
      Open.pop_back();
      if (C->isIf() && B.predecessors().size() == 1)
        assume(C->condition(), B.predecessors()[0] == &C->lastOfThen());
    } else if (C->isIf() && (&B == &C->first() || &B == &C->firstOfElse())) {
      Known.truncate(SizeOutside);
      assume(C->condition(), &B == &C->first());
    }
  }

  void assume(Value Condition, bool Truth, unsigned Depth = 0) {
    // Bounds the recursion; conditions in the source seldom nest deeper.
    constexpr unsigned MaxDepth = 3;
    if (comparesWords(Condition.def()))
      assumeComparison(Condition.def(), Truth);
    else if (Condition.op() == (Truth ? Op::IAnd : Op::IOr) && Depth < MaxDepth)
      for (Value Part : Condition->operands())
        assume(Part, Truth, Depth + 1);
  }

  void assumeComparison(const Inst &I, bool Truth) {
    Value A = I.operand(0), B = I.operand(1);
    if (A.isUndef() || B.isUndef())
      return;
    if (I.is(Op::IEq) || I.is(Op::INe)) {
      if (Truth == I.is(Op::IEq))
        for (bool Signed : {false, true}) {
          assumeAtMost(A, B, Signed, 0);
          assumeAtMost(B, A, Signed, 0);
        }
    } else if (Truth == isStrictOrder(I.op())) {
      assumeAtMost(A, B, isSignedOrder(I.op()), -1);
    } else {
      assumeAtMost(B, A, isSignedOrder(I.op()), 0);
    }
  }

  /// `A - B <= Bound`.
  void assumeAtMost(Value A, Value B, bool Signed, int64_t Bound) {
    Known.add(exactly(A, Signed), exactly(B, Signed), Signed, Bound);
    if (!Signed && B.op() == Op::IAdd)
      Known.add(exactly(A, Signed), unsignedCeilingOf(B), Signed, Bound);
  }

  std::optional<bool> isLess(Value A, Value B, bool Signed) const {
    if (Known.boundOn(A, B, Signed) < 0)
      return true;
    if (Known.boundOn(B, A, Signed) <= 0)
      return false;
    return std::nullopt;
  }

  Value evaluate(const Inst &I) {
    bool IsDifference = I.is(Op::ISub) && I.bitSize() == 32;
    if (!IsDifference && !comparesWords(I))
      return {};
    Value A = I.operand(0), B = I.operand(1);
    if (!IsDifference && !I.is(Op::IEq) && !I.is(Op::INe)) {
      std::optional<bool> Less = isLess(A, B, isSignedOrder(I.op()));
      return Less ? Editor.constant(1, *Less == isStrictOrder(I.op()))
                  : Value();
    }
    for (bool Signed : {false, true}) {
      int64_t Most = Known.boundOn(A, B, Signed);
      int64_t Least = -Known.boundOn(B, A, Signed);
      if (IsDifference && Least == Most)
        return Editor.constant(32, Most);
      if (!IsDifference && (Most < 0 || Least > 0 || Least == Most))
        return Editor.constant(1, (Least == 0 && Most == 0) == I.is(Op::IEq));
    }
    return {};
  }

  FunctionEditor &Editor;
  DifferenceBounds Known;
  /// Each with the number of bounds that hold outside it.
  SmallVector<std::pair<const Construct *, size_t>, 16> Open;
};

void foldConditions(FunctionEditor &Editor) {
  const Function &F = Editor.function();
  if (F.count(Op::If) && F.count(Op::ULt) + F.count(Op::UGe) +
                                 F.count(Op::ILt) + F.count(Op::IGe) +
                                 F.count(Op::IEq) + F.count(Op::INe) >
                             1)
    ConditionFolder(Editor).run();
}

} // namespace

constinit const FunctionPass nir::ConditionFolding{
    {"fold-conditions", "Decide comparisons by the conditions around them"},
    foldConditions};
