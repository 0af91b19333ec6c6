// Removes varyings whose values are known without sending them: unwritten ones,
// constants, uniform expressions and duplicates.

#include "../Optimizations.h"
#include "UniformPrices.h"
#include "nir/Analysis/Divergence.h"

using namespace nir;
using namespace nir::linking;

/// What every write stores, or null. A path without a write leaves the varying
/// undefined, and so agrees.
static Value commonValue(const Varying &V) {
  Value First = V.Writes.front().Stored;
  bool Agree = llvm::all_of(
      V.Writes, [&](const Write &Other) { return Other.Stored == First; });
  return Agree ? First : Value();
}

/// Decides which uniform varyings are cheaper to compute than to send. They
/// share loads and arithmetic, so some pay only together.
static void chooseUniforms(ArrayRef<Varying *> Portable, const Boundary &Link,
                           const Transplanter &Mover) {
  for (Varying *V : Portable)
    V->Outcome = Fate::Uniform;
  // A control shader runs about as often as the vertex shader did.
  if (Portable.empty() || Link.Target.UniformWorkIsFree ||
      Link.Consumer.stage() == Stage::TessControl)
    return;
  // Only the fragment stage has a unit for varyings: the others load them.
  unsigned ToSend = Link.Target.Costs.Varying +
                    !Link.feedsFragments() * Link.Target.uniformLoadCost();
  CheapestCut Cut;
  UniformPrices Prices(Link, Mover, Cut);
  SmallVector<CheapestCut::Node, 16> Nodes;
  for (const Varying *V : Portable) {
    Cut.require(Nodes.emplace_back(Cut.addNode(ToSend, 0)));
    Prices.addOperand(Nodes.back(), commonValue(*V));
  }
  Cut.solve();
  for (auto [V, Node] : llvm::zip(Portable, Nodes)) {
    if (Cut.choice(Node) == CheapestCut::Choice::Sent) {
      V->Outcome = Fate::Sent;
      V->Obstacle = "it is uniform, but costs more to compute than to send";
    }
  }
}

bool linking::propagateValues(Boundary &Link, LinkMoves Allowed) {
  Transplanter Mover(Link.Producer, Link.Consumer, Link.Target);
  SmallVector<Varying *, 16> Portable;
  for (Varying *V : Link.varyings()) {
    if (V->Reads.empty() || V->HasHiddenWrites)
      continue;
    Value Stored = V->Writes.empty() ? Value() : commonValue(*V);
    if (V->Writes.empty() || (Stored && Stored.isConstant())) {
      if (Allowed.has(LinkMove::Constants))
        V->Outcome = Stored ? Fate::Constant : Fate::Unwritten;
    } else if (Stored && Allowed.has(LinkMove::Uniforms) &&
               Mover.classify(Stored) != Portability::Varies) {
      V->Convergent = true;
      if (Mover.isPortable(Stored))
        Portable.push_back(V);
      else
        V->Obstacle = "it is uniform, but the next stage may be unable to read "
                      "or compute it alike";
    }
  }
  chooseUniforms(Portable, Link, Mover);

  Replacements Known(Link.Consumer);
  bool Changed = false;
  for (const Varying *V : Link.varyings()) {
    if (V->isSent())
      continue;
    // Zero is as good as any value, and keeps the code that reads it reachable.
    Value New = V->Writes.empty() ? Mover.builder().constant(V->ValueBits, 0)
                                  : Mover.copy(commonValue(*V));
    for (const Read &Use : V->Reads)
      Known.add(Use.Result, New);
    Changed = true;
  }
  Known.apply(/*KeepRest=*/true);
  return Changed;
}

void linking::removeUnreadBuiltIns(Boundary &Link) {
  if (Link.feedsFragments())
    return;
  for (BuiltIn Which : {BuiltIn::Position, BuiltIn::PointSize,
                        BuiltIn::ClipDistance, BuiltIn::CullDistance}) {
    auto IsOfIt = [&](const Access &Use) {
      return Use.Var->Decor.Builtin == Which && !Use.User->isDeref() &&
             !Use.User->isErased();
    };
    auto ReadsIt = [&](const Access &Use) {
      return IsOfIt(Use) && !Use.User->is(Op::StoreDeref);
    };
    if (llvm::any_of(Link.Consumer.Accesses, ReadsIt) ||
        llvm::any_of(Link.Producer.Accesses, ReadsIt))
      continue;
    for (const Access &Use : Link.Producer.Accesses)
      if (IsOfIt(Use))
        Link.Producer.eraseWithOperands(*Use.User);
  }
}

/// Marks each varying that equals an earlier one, and calls `Merge` with both.
static void
forEachDuplicate(Boundary &Link,
                 function_ref<void(Varying &Kept, Varying &Copy)> Merge) {
  SmallVector<Varying *, 32> Distinct;
  for (Varying *V : Link.varyings()) {
    if (!V->isSent() || V->Reads.empty() || !V->OwnReads.empty() ||
        V->Writes.empty() || V->HasHiddenWrites)
      continue;
    auto *Found = llvm::find_if(Distinct, [&](const Varying *Earlier) {
      return Earlier->Writes.front() == V->Writes.front() &&
             Earlier->Writes == V->Writes &&
             Earlier->Kind.behavesLike(V->Kind) &&
             (Link.feedsFragments() ||
              Earlier->Kind.Relaxed == V->Kind.Relaxed);
    });
    if (Found == Distinct.end()) {
      Distinct.push_back(V);
      continue;
    }
    Varying &Kept = **Found;
    Kept.Kind.Relaxed &= V->Kind.Relaxed;
    Kept.Kind.Invariant |= V->Kind.Invariant;
    // Only a type that holds any bits will do for both a float and an integer.
    if (Kept.Kind.Scalar->Kind == TypeKind::Float)
      Kept.Kind.Scalar = V->Kind.Scalar;
    Merge(Kept, *V);
    V->Reads.clear();
    V->Outcome = Fate::Duplicate;
  }
}

void linking::mergeDuplicates(Boundary &Link) {
  forEachDuplicate(Link, [&](Varying &Kept, Varying &Copy) {
    for (const Read &Use : Copy.Reads)
      Link.addRead(Kept, Use);
  });
}

/// Repeats the load of `Model` in the place, and for the vertex, of `Use`.
static Value loadLike(const Read &Model, const Read &Use,
                      StageInterface &Consumer) {
  Builder B(Consumer.Editor.entryPoint(), Use.Result.def());
  Value Deref;
  Value Vertex = Use.Vertex;
  for (const Inst *Step : pathOf(Model.Result->operand(0))) {
    ValueVector Operands(Step->operands().begin(), Step->operands().end());
    if (Deref)
      Operands[0] = Deref;
    if (Deref && Vertex)
      Operands[1] = std::exchange(Vertex, {});
    Deref = B.create(Step->desc(), Operands);
  }
  return B.load(Deref).result(Model.Result.component());
}

bool linking::redirectDuplicates(Boundary &Link) {
  Replacements Redirected(Link.Consumer);
  bool Changed = false;
  forEachDuplicate(Link, [&](Varying &Kept, Varying &Copy) {
    for (const Read &Use : Copy.Reads)
      Redirected.add(Use.Result,
                     loadLike(Kept.Reads.front(), Use, Link.Consumer));
    Changed = true;
  });
  Redirected.apply(/*KeepRest=*/true);
  return Changed;
}

/// Whether a stage has values that are convergent without being uniform.
static bool hasConvergentSources(const Shader &S) {
  if (S.stage() != Stage::Vertex)
    return S.stage() == Stage::TessEval;
  return llvm::any_of(S.variables(), [](const Variable *Var) {
    return Var->VarMode == Mode::Input && Var->isBuiltIn() &&
           Var->Decor.Builtin != BuiltIn::VertexIndex;
  });
}

void linking::findConvergentVaryings(Boundary &Link) {
  if (!Link.feedsFragments() || !hasConvergentSources(Link.Producer.shader()))
    return;
  auto Divergence = Link.Producer.function().get<VertexDivergence>();
  for (Varying *V : Link.varyings()) {
    if (!V->isPlain())
      continue;
    const Write &Only = V->onlyWrite();
    const Block &Where = Link.Groups[Only.Group].Last->block();
    V->Convergent |= !Divergence->isDivergent(Only.Stored, Where) &&
                     !Divergence->isDivergent(Where);
  }
}
