// The only candidate for the sum of three reads is the nearest value that
// post-dominates them all. This takes it apart to see whether it is one.

#include "TriangleSums.h"
#include "nir/Analysis/UsePostDominance.h"

using namespace nir;
using namespace nir::linking;

/// Which of the three tessellation coordinates `V` is.
static std::optional<unsigned> tessCoordIndex(Value V) {
  if (!V->is(Op::LoadDeref) || V->operand(0)->mode() != Mode::Input)
    return std::nullopt;
  InterfaceAccess Source = InterfaceAccess::of(V->operand(0), Stage::TessEval);
  if (Source.Var->Decor.Builtin != BuiltIn::TessCoord || Source.IsDynamic)
    return std::nullopt;
  return Source.Part.Decor.Component + V.component();
}

namespace {

class SumMatcher {
public:
  explicit SumMatcher(const Varying &V) : V(V) {}

  bool matchSum(Value Sum, unsigned TermsLeft) {
    if (TermsLeft == 0 || Sum->hasFlag(flag::Exact | flag::PreserveSpecial))
      return false;
    switch (Sum.op()) {
    case Op::FAdd:
      return matchSum(Sum->operand(0), TermsLeft - 1) &&
             matchSum(Sum->operand(1), TermsLeft - 1);
    case Op::FFma:
      return matchProduct(Sum.def()) &&
             matchSum(Sum->operand(2), TermsLeft - 1);
    default:
      return Sum->is(Op::FMul) && matchProduct(Sum.def());
    }
  }

  bool isComplete() const { return Coordinates == 0b111; }

  VertexWeights Weights;

private:
  bool matchProduct(const Inst &Product) {
    return matchTerm(Product.operand(0), Product.operand(1)) ||
           matchTerm(Product.operand(1), Product.operand(0));
  }

  /// Each vertex and each coordinate may turn up once.
  bool matchTerm(Value Input, Value Weight) {
    const Read *Use = llvm::find_if(
        V.Reads, [&](const Read &Other) { return Other.Result == Input; });
    std::optional<unsigned> Coordinate = tessCoordIndex(Weight);
    if (Use == V.Reads.end() || !Coordinate || !Use->Vertex.isConstant() ||
        Use->Vertex.asUInt() >= Weights.size() ||
        Weights[Use->Vertex.asUInt()] || (Coordinates >> *Coordinate & 1))
      return false;
    Weights[Use->Vertex.asUInt()] = Weight;
    Coordinates |= 1U << *Coordinate;
    return true;
  }

  const Varying &V;
  unsigned Coordinates = 0;
};

} // namespace

std::optional<Read> linking::findTriangleSum(const Varying &V,
                                             const UsePostDominance &Uses) {
  if (V.Kind.Patch || V.Reads.size() != 3)
    return std::nullopt;
  Value Sum = V.Reads.front().Result;
  for (const Read &Use : V.Reads)
    Sum = Uses.common(Sum, Use.Result);
  if (!Sum)
    return std::nullopt;
  SumMatcher Matcher(V);
  if (!Matcher.matchSum(Sum, V.Reads.size()) || !Matcher.isComplete())
    return std::nullopt;
  return Read{Sum, {}, Matcher.Weights};
}
