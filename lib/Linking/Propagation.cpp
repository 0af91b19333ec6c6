// Removes varyings whose values are known without sending them: unwritten ones,
// constants, uniform expressions and duplicates.

#include "Optimizations.h"
#include "Transplanter.h"
#include "nir/Analysis/Divergence.h"

#include "llvm/ADT/SmallPtrSet.h"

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

/// Whether computing `Root` adds little to what has been copied already.
static bool isCheapToCopy(Value Root, Transplanter &Mover,
                          const Boundary &Link) {
  // A control shader runs about as often as the vertex shader did.
  if (Link.Costs.UniformWorkIsFree ||
      Link.Consumer.stage() == Stage::TessControl)
    return true;
  unsigned Budget = Link.Costs.UniformBudget;
  unsigned Cost = 0;
  llvm::SmallPtrSet<const Inst *, 16> Seen;
  for (ValueVector Worklist = {Root}; !Worklist.empty() && Cost <= Budget;) {
    const Inst &I = Worklist.pop_back_val().def();
    if (I.isFloating() || Mover.isCopied(I) || !Seen.insert(&I).second)
      continue;
    Cost += Mover.costOf(I, Link.Costs);
    Worklist.append(Transplanter::sourcesOf(I));
  }
  return Cost <= Budget;
}

/// The value of `V` in the consumer, if it need not be sent; else null.
static Value valueWithoutSending(Varying &V, Transplanter &Mover,
                                 const Boundary &Link, bool Uniforms) {
  // Zero is as good as any value, and keeps the code that reads it reachable.
  if (V.Writes.empty()) {
    V.Outcome = Fate::Unwritten;
    return Mover.builder().constant(V.ValueBits, 0);
  }
  Value Stored = commonValue(V);
  if (Stored && Stored.isConstant()) {
    V.Outcome = Fate::Constant;
    return Mover.copy(Stored);
  }
  if (!Stored || !Uniforms || Mover.classify(Stored) == Portability::Varies)
    return {};

  V.Convergent = true;
  if (!Mover.isPortable(Stored))
    V.Obstacle = "it is uniform, but the next stage may be unable to read or "
                 "compute it alike";
  else if (!isCheapToCopy(Stored, Mover, Link))
    V.Obstacle = "it is uniform, but costs more to compute than to send";
  if (V.Obstacle)
    return {};
  V.Outcome = Fate::Uniform;
  return Mover.copy(Stored);
}

bool linking::propagateValues(Boundary &Link, bool Uniforms) {
  Transplanter Mover(Link.Producer, Link.Consumer);
  Replacements Known(Link.Consumer);
  bool Changed = false;
  for (Varying *V : Link.varyings()) {
    if (V->Reads.empty() || V->HasHiddenWrites)
      continue;
    if (Value New = valueWithoutSending(*V, Mover, Link, Uniforms)) {
      for (const Read &Use : V->Reads)
        Known.add(Use.Result, New);
      Changed = true;
    }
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
static Value loadLike(const Read &Model, const Read &Use, Side &Consumer) {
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
