// Chooses what to send in place of varyings that depend on one another.
//
// The consumer could redo any pure step behind a flat varying, and any affine
// step with portable coefficients behind an interpolated one. A cut through
// those steps is a set of values from which it can rebuild them all. The
// smallest cut has as many values as the rank of the affine map, for
// coefficients in general position, and using it divides by nothing.

#include "ForwardMotion.h"
#include "UniformPrices.h"
#include "nir/Analysis/AffineForms.h"

#include <bit>

#include <cmath>

using namespace nir;
using namespace nir::linking;

namespace {

/// Plans for varyings that travel alike and are stored together.
class RecipePlanner {
public:
  RecipePlanner(Boundary &Link, Transplanter &Mover, ArrayRef<Varying *> Wanted)
      : Link(Link), Mover(Mover), Wanted(Wanted), Kind(Wanted.front()->Kind),
        Nodes(Link.Producer.function().numIds(), NoNode) {
    Plan.MultiplyOut = Link.Target.UniformWorkIsFree && !Kind.isFlat();
  }

  std::optional<ForwardCandidate> plan();

private:
  using Choice = CheapestCut::Choice;
  /// What the steps that lead to a value amount to.
  struct Map {
    bool HasLargeCoefficient = false;
    bool HasSeveralSources = false;
    /// How far modest factors have scaled its coefficients.
    float Scale = 1;
  };
  static constexpr CheapestCut::Node NoNode = ~0U;
  /// Bounds the recursion; what lies deeper is sent as it is.
  static constexpr unsigned MaxDepth = 32;

  CheapestCut::Node addValue(Value V, unsigned Depth);
  bool canRedo(const Inst &I, unsigned Variables) const;
  bool canMultiplyOut(const Inst &I, unsigned Variables);
  Choice choiceFor(Value V) const { return Cut.choice(Nodes[V]); }
  void dropCostlyForms(const AffineForms &Forms, unsigned Worth);
  void keepAffordableForms();
  void gatherSteps();
  Varying &carrierOf(Value V);

  Boundary &Link;
  Transplanter &Mover;
  ArrayRef<Varying *> Wanted;
  Channel Kind;
  CheapestCut Cut;
  UniformPrices Uniforms{Link, Mover, Cut};
  IdMap<CheapestCut::Node> Nodes;
  IdMap<Map> Maps;
  /// The values that vary, operands first.
  SmallVector<Value, 128> Explored;
  ForwardCandidate Plan;
};

} // namespace

bool RecipePlanner::canRedo(const Inst &I, unsigned Variables) const {
  return Variables && (Kind.isFlat() || isAffineIn(I, Variables)) &&
         Mover.canRun(I);
}

/// The coefficients of `I` would be spread over the steps before it, and
/// multiplied by theirs. For two large ones that takes a product of matrices,
/// in which each value has several sources and several uses.
bool RecipePlanner::canMultiplyOut(const Inst &I, unsigned Variables) {
  Magnitudes &Sizes = Link.Producer.Sizes;
  const unsigned NumFactors = I.is(Op::FMul) || I.is(Op::FFma) || I.is(Op::FDiv)
                                  ? 2
                                  : I.is(Op::FLrp) * 3;
  Map Own{false, !std::has_single_bit(Variables)};
  bool IsScaledAlready = false;
  float Scale = I.is(Op::FDiv) ? INFINITY : 1;
  for (unsigned Index = 0; Index != I.numOperands(); ++Index) {
    Value Operand = I.operand(Index);
    if (!(Variables >> Index & 1)) {
      if (Sizes.isInfiniteCoefficient(I.op(), Index, Operand))
        return false;
      if (Index < NumFactors)
        Scale = std::max(Scale, Sizes.scaleOf(Operand));
      continue;
    }
    Map Earlier = Maps.lookup(Operand);
    IsScaledAlready |= Index < NumFactors && Earlier.HasLargeCoefficient &&
                       (!Earlier.HasSeveralSources || Operand.numUses() == 1);
    Own.HasLargeCoefficient |= Earlier.HasLargeCoefficient;
    Own.HasSeveralSources |= Earlier.HasSeveralSources;
    Own.Scale = std::max(Own.Scale, Earlier.Scale);
  }
  const bool ScalesMuch = !isModestScale(Own.Scale * Scale);
  if (!ScalesMuch)
    Own.Scale *= Scale;
  if (ScalesMuch && IsScaledAlready)
    return false;
  Own.HasLargeCoefficient |= ScalesMuch;
  Maps[I] = Own;
  return true;
}

CheapestCut::Node RecipePlanner::addValue(Value V, unsigned Depth) {
  if (Nodes[V] != NoNode)
    return Nodes[V];
  const Inst &I = V.def();
  unsigned Variables = I.isALU() ? Mover.variableOperands(I) : 0;
  bool CanRedo = Depth < MaxDepth && Cut.size() < CheapestCut::MaxNodes &&
                 canRedo(I, Variables);
  for (unsigned Index = 0; CanRedo && Index != I.numOperands(); ++Index)
    if (Variables >> Index & 1)
      addValue(I.operand(Index), Depth + 1);
  CanRedo = CanRedo && (!Plan.MultiplyOut || canMultiplyOut(I, Variables));
  // Multiplied out, the steps cost nothing: only the size of the cut matters.
  CheapestCut::Cost ToRedo = Plan.MultiplyOut ? 0 : costOf(I, Link.Target);
  CheapestCut::Node Node = Cut.addNode(
      Kind.isFlat() ? Link.Target.Costs.FlatVarying : Link.Target.Costs.Varying,
      CanRedo ? ToRedo : CheapestCut::Impossible);
  for (unsigned Index = 0; CanRedo && Index != I.numOperands(); ++Index) {
    Value Operand = I.operand(Index);
    if (Variables >> Index & 1)
      Cut.addOperand(Node, Nodes[Operand]);
    else
      Uniforms.addOperand(Node, Operand);
  }
  Explored.push_back(V);
  return Nodes[V] = Node;
}

/// Each result costs a multiply-add for each value of the cut that it depends
/// on. A second cut keeps the results for which that pays, if a component is
/// worth `Worth`.
void RecipePlanner::dropCostlyForms(const AffineForms &Forms, unsigned Worth) {
  CheapestCut Priced;
  llvm::SmallDenseMap<uint32_t, CheapestCut::Node, 64> PricedNodes;
  for (Value V : Explored)
    if (choiceFor(V) == Choice::Sent)
      PricedNodes[V.id()] = Priced.addNode(Worth, CheapestCut::Impossible);
  for (const Varying *V : Wanted) {
    Value Stored = V->onlyWrite().Stored;
    if (!Forms.isAtom(Stored)) {
      AffineForms::Atoms Atoms = Forms.atomsOf(Stored);
      bool IsRuledOut = !llvm::is_contained(Plan.Results, V);
      CheapestCut::Node Node = Priced.addNode(
          Worth, IsRuledOut ? CheapestCut::Impossible : Atoms.size());
      for (Value Atom : Atoms)
        Priced.addOperand(Node, PricedNodes[Atom.id()]);
      PricedNodes[Stored.id()] = Node;
    }
    Priced.require(PricedNodes[Stored.id()]);
  }
  Priced.solve();
  llvm::erase_if(Plan.Results, [&](Varying *V) {
    if (Priced.choice(PricedNodes[V->onlyWrite().Stored.id()]) != Choice::Sent)
      return false;
    V->Obstacle = "it follows from fewer values, but costs more to rebuild "
                  "than to send";
    return true;
  });
}

/// Coefficients are free only while they fit among the uniform words; beyond
/// that, each is a load. So ask more of each result until they do.
void RecipePlanner::keepAffordableForms() {
  AffineForms Forms;
  for (Value V : Explored) {
    if (choiceFor(V) == Choice::Computed &&
        !Forms.combine(V.def(), Mover.variableOperands(V.def()))) {
      Plan.Results.clear();
      return;
    }
  }
  unsigned &WordsInUse = Link.Consumer.NumUniformWords;
  for (unsigned Worth = Link.Target.Costs.Varying; !Plan.Results.empty();
       Worth = Worth * 3 / 4) {
    dropCostlyForms(Forms, Worth);
    unsigned Words = WordsInUse;
    for (const Varying *Result : Plan.Results)
      Words += Forms.atomsOf(Result->onlyWrite().Stored).size() + 1;
    if (Words <= Link.Target.UniformWords) {
      WordsInUse = Words;
      return;
    }
  }
}

Varying &RecipePlanner::carrierOf(Value V) {
  for (Varying *Existing : Wanted)
    if (Existing->onlyWrite().Stored == V)
      return *Existing;
  Channel Carrier = Kind;
  if (Kind.isFlat())
    Carrier.Scalar = &Context::scalarType(TypeKind::UInt, 32);
  return Link.add(Carrier, {Wanted.front()->onlyWrite().Group, V});
}

/// Finds the steps and the basis that the results need.
void RecipePlanner::gatherSteps() {
  SmallVector<bool, 128> IsNeeded(Cut.size());
  Span Needed;
  for (Varying *Result : Plan.Results) {
    IsNeeded[Nodes[Result->onlyWrite().Stored]] = true;
    Needed.include(Result->Needed);
    Result->Outcome = Fate::Rebuilt;
  }
  for (Value V : llvm::reverse(Explored))
    if (IsNeeded[Nodes[V]] && choiceFor(V) == Choice::Computed)
      for (Value Operand : V->operands())
        if (!Mover.isPortable(Operand))
          IsNeeded[Nodes[Operand]] = true;

  for (Value V : Explored) {
    if (!IsNeeded[Nodes[V]])
      continue;
    if (choiceFor(V) == Choice::Computed) {
      Plan.Steps.push_back(&V.def());
    } else {
      Varying &Source = carrierOf(V);
      Source.Needed.include(Needed);
      Source.FeedsOthers = true;
      Plan.Basis.push_back(&Source);
    }
  }
}

std::optional<ForwardCandidate> RecipePlanner::plan() {
  for (const Varying *V : Wanted)
    Cut.require(addValue(V->onlyWrite().Stored, 0));
  Cut.solve();
  for (Varying *V : Wanted)
    if (choiceFor(V->onlyWrite().Stored) == Choice::Computed)
      Plan.Results.push_back(V);
  if (Plan.MultiplyOut && !Plan.Results.empty())
    keepAffordableForms();
  if (Plan.Results.empty())
    return std::nullopt;
  gatherSteps();
  return std::move(Plan);
}

void ForwardMotion::plan() {
  if (!Link.feedsFragments())
    return;
  Mover.emplace(Link.Producer, Link.Consumer, Link.Target);
  // A relaxed varying is cheap as it is, and its sources may need all 32 bits.
  SmallVector<Varying *, 32> Left;
  for (Varying *V : Link.varyings())
    if (V->isPlain() && !V->Kind.Relaxed &&
        !Mover->isPortable(V->onlyWrite().Stored))
      Left.push_back(V);

  while (!Left.empty()) {
    const Varying &First = *Left.front();
    SmallVector<Varying *, 32> Alike;
    llvm::erase_if(Left, [&](Varying *V) {
      if (!V->Kind.behavesLike(First.Kind) ||
          V->onlyWrite().Group != First.onlyWrite().Group)
        return false;
      Alike.push_back(V);
      return true;
    });
    if (Alike.size() > 1)
      if (std::optional<ForwardCandidate> Plan =
              RecipePlanner(Link, *Mover, Alike).plan())
        Recipes.push_back(std::move(*Plan));
  }
}

void ForwardMotion::rebuild() {
  for (const ForwardCandidate &Plan : Recipes)
    recomputeInConsumer(Plan, Link.Consumer, *Mover);
}
