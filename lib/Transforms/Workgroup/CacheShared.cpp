// Keeps an invocation's own elements of workgroup memory in registers.
//
// If every store to an array is at the invocation's own index, nobody else can
// change those elements, whatever barriers come between. Stores then also go to
// a local, and loads of own elements come from there. Other invocations of the
// subgroup read that local too, as it was at the last barrier: in a program
// without races it cannot have changed since. In the usual reduction,
//
//   if (id < half) sums[id] += sums[id + half];
//   barrier();
//
// the last steps then load nothing, and their stores become one.

#include "../Memory/Building.h"
#include "../Memory/StoreRuns.h"
#include "InvocationIndices.h"

#include "nir/Analysis/Divergence.h"
#include "nir/Analysis/Dominance.h"
#include "nir/IR/Deref.h"
#include "nir/IR/TargetInfo.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Workgroup.h"

using namespace nir;

namespace {

/// For one variable.
constexpr uint32_t MaxCachedScalars = 8;
/// Merging the stores to an array takes a sweep of its own.
constexpr unsigned MaxMergedArrays = 8;
constexpr unsigned NoDimension = ~0U;

struct SharedArray {
  bool IsRuledOut = false;
  /// Whether a load from it stays.
  bool IsLoaded = false;
  /// Which of its nested arrays the invocation indexes, from the outside.
  unsigned OwnDimension = NoDimension;
  const Variable *Cache = nullptr;
  uint32_t LastStoreTime = 0;

  bool isOwned() const { return !IsRuledOut && OwnDimension != NoDimension; }
};

/// A load that the local can serve.
struct CachedLoad {
  const Inst *Load;
  /// If it is another lane's local: where to read that, and how.
  const Inst *Barrier = nullptr;
  Op Read = {};
  uint32_t Lane = 0;
};

const Type &withoutDimension(const Type &Ty, unsigned Dimension, Context &Ctx) {
  return Dimension == 0
             ? *Ty.Element
             : Ctx.arrayType(withoutDimension(*Ty.Element, Dimension - 1, Ctx),
                             Ty.Length);
}

/// The index in that dimension, if all the others are constant.
Value onlyIndexOf(Value Deref, unsigned Dimension) {
  SmallVector<const Inst *, 6> Path = pathOf(Deref);
  if (Dimension + 1 >= Path.size())
    return {};
  for (unsigned Depth = 1; Depth != Path.size(); ++Depth) {
    const Inst &Step = *Path[Depth];
    if (Depth - 1 <= Dimension && !Path[Depth - 1]->type().isArray())
      return {};
    if (Depth - 1 != Dimension && Step.is(Op::DerefArray) &&
        !Step.operand(1).isConstant())
      return {};
  }
  return Path[Dimension + 1]->operand(1);
}

/// The outermost dimension whose index is not a constant.
unsigned dynamicDimensionOf(Value Deref) {
  SmallVector<const Inst *, 6> Path = pathOf(Deref);
  for (unsigned Depth = 1; Depth != Path.size(); ++Depth)
    if (Path[Depth]->is(Op::DerefArray) &&
        !Path[Depth]->operand(1).isConstant())
      return Depth - 1;
  return NoDimension;
}

class SharedCacher {
public:
  SharedCacher(FunctionEditor &Editor, uint32_t Lanes)
      : Editor(Editor), F(Editor.function()), B(Editor), Indices(F),
        Lanes(Lanes), Arrays(F.shader().numVariableIds()) {}

  void run() {
    for (const Inst &I : F.instructions())
      if (I.has(op::Writes))
        noteWrite(I);
    if (llvm::none_of(Arrays, [](const SharedArray &A) { return A.isOwned(); }))
      return;
    Tree = F.get<Dominance>();
    for (const Inst &I : F.instructions())
      if (I.has(op::Reads | op::Writes | op::Terminator))
        visit(I);
    rewrite();
  }

private:
  SharedArray *arrayOf(Value V) {
    const Variable *Var = sharedVariableOf(V);
    return Var ? &Arrays[Var->Id] : nullptr;
  }

  void noteWrite(const Inst &I) {
    for (Value Operand : I.operands()) {
      SharedArray *Array = arrayOf(Operand);
      if (!Array || Array->IsRuledOut)
        continue;
      if (Array->OwnDimension == NoDimension)
        Array->OwnDimension = dynamicDimensionOf(Operand);
      Value Index = I.is(Op::StoreDeref) && Array->OwnDimension != NoDimension
                        ? onlyIndexOf(Operand, Array->OwnDimension)
                        : Value();
      Array->IsRuledOut = !Index || !Indices.isOwn(Index, I.block()) ||
                          !canCache(*variableOf(Operand), Array->OwnDimension);
    }
  }

  bool canCache(const Variable &Var, unsigned Dimension) const {
    return !Var.Decor.ZeroInitialized && !Var.Decor.Aliased &&
           withoutDimension(*Var.Ty, Dimension, F.shader().context())
                   .NumScalars <= MaxCachedScalars;
  }

  void visit(const Inst &I) {
    ++Time;
    if (I.is(Op::Barrier)) {
      bool StopsAll = I.get(attr::ExecutionScope) >= SyncScope::Workgroup;
      LastBarrier = StopsAll ? &I : nullptr;
      LastBarrierTime = Time;
    } else if (I.isTerminator()) {
      if (const Block *Next = I.block().successor();
          Next && Next->isLoopHeader())
        LastBarrier = nullptr;
    } else if (SharedArray *Array =
                   I.numOperands() ? arrayOf(I.operand(0)) : nullptr) {
      if (Array->isOwned())
        visitAccess(I, *Array);
    }
  }

  void visitAccess(const Inst &I, SharedArray &Array) {
    if (I.is(Op::StoreDeref)) {
      Stores.push_back(&I);
      Array.LastStoreTime = Time;
    } else if (std::optional<CachedLoad> Cached = asCachedLoad(I, Array)) {
      Loads.push_back(*Cached);
    } else {
      Array.IsLoaded = true;
    }
  }

  std::optional<CachedLoad> asCachedLoad(const Inst &Load,
                                         const SharedArray &Array) {
    Value Index = onlyIndexOf(Load.operand(0), Array.OwnDimension);
    if (!Index || !Load.is(Op::LoadDeref) || Load.hasSideEffects())
      return std::nullopt;
    if (Indices.isOwn(Index, Load.block()))
      return CachedLoad{&Load};
    if (!LastBarrier || !Tree->dominates(LastBarrier->block(), Load.block()) ||
        (Load.get(attr::Access) & access::Atomic))
      return std::nullopt;

    CachedLoad Cached{&Load, LastBarrier, Op::ShuffleXor, Lanes};
    // A constant index may be the invocation's own, and written since.
    if (Index.isConstant() && Indices.limitIn(Load.block()) <= Lanes &&
        Array.LastStoreTime < LastBarrierTime)
      Cached = {&Load, LastBarrier, Op::ReadInvocation,
                uint32_t(Index.asUInt())};
    else if (auto Mask = Indices.maskOf(Index, Load.block()); Mask && *Mask)
      Cached.Lane = *Mask;
    if (Cached.Lane >= Lanes)
      return std::nullopt;
    if (!Divergent)
      Divergent = F.get<SubgroupDivergence>();
    if (Divergent->isDivergent(LastBarrier->block()))
      return std::nullopt;
    return Cached;
  }

  Value cachedPlace(Value Deref) {
    SharedArray &Array = *arrayOf(Deref);
    SmallVector<const Inst *, 6> Path = pathOf(Deref);
    if (!Array.Cache) {
      const Variable &Var = Path[0]->variable();
      Array.Cache = &Editor.addLocal(
          Var.Name,
          withoutDimension(*Var.Ty, Array.OwnDimension, F.shader().context()));
    }
    Value Place = B.derefVar(*Array.Cache);
    for (unsigned Depth = 1; Depth != Path.size(); ++Depth)
      if (Depth - 1 != Array.OwnDimension)
        Place = repeatStep(B, *Path[Depth], Place);
    return Place;
  }

  void replaceLoad(const CachedLoad &Cached) {
    B.standIn(*Cached.Load);
    if (Cached.Barrier)
      B.moveAfter(*Cached.Barrier);
    ValueVector Results =
        B.load(cachedPlace(Cached.Load->operand(0))).results();
    for (Value &V : Results)
      if (Cached.Barrier && Cached.Load->numUses(V.component()))
        V = B.create(InstDesc(Cached.Read, V.bitSize()),
                     {V, B.int32(Cached.Lane)});
    Editor.replace(*Cached.Load, Results);
  }

  void rewrite() {
    for (const CachedLoad &Cached : Loads)
      replaceLoad(Cached);
    for (const Inst *Store : Stores) {
      const SharedArray &Array = *arrayOf(Store->operand(0));
      B.standIn(*Store);
      if (Array.Cache)
        B.store(cachedPlace(Store->operand(0)), Store->operands().drop_front());
      if (!Array.IsLoaded)
        Editor.erase(*Store);
    }
    unsigned NumLeft = MaxMergedArrays;
    for (const Variable *Var : F.shader().variables())
      if (Var->VarMode == Mode::Shared && Arrays[Var->Id].Cache &&
          Arrays[Var->Id].IsLoaded && Var->Ty->Element->isScalarOrVector() &&
          !Var->Ty->Length.isSymbolic() && NumLeft) {
        --NumLeft;
        mergeStores(*Var);
      }
  }

  /// Replaces each run by a store of the local, from all that took part in it.
  void mergeStores(const Variable &Var) {
    struct WriteBack {
      const Inst *Barrier;
      Value Index;
      uint32_t Limit = 0;
    };
    SmallVector<WriteBack, 2> WriteBacks;
    InvocationIndices Current(F);
    for (const StoreRun &Run : findStoreRuns(F, Var)) {
      WriteBack Last{Run.Barrier, onlyIndexOf(Run.Stores[0]->operand(0), 0)};
      if (!Current.isIndex(Last.Index) ||
          !F.get<Dominance>()->dominates(Last.Index->block(),
                                         Run.Barrier->block()))
        continue;
      for (const Inst *Store : Run.Stores) {
        Last.Limit = std::max(Last.Limit, Current.limitIn(Store->block()));
        Editor.erase(*Store);
      }
      Last.Limit = std::min(Last.Limit, Var.Ty->numChildren());
      WriteBacks.push_back(Last);
    }
    for (auto [Barrier, Index, Limit] : llvm::reverse(WriteBacks)) {
      B.standIn(*Barrier);
      const Construct *If =
          Limit < Current.limitIn(F.entry())
              ? &B.beginIf(B.alu(Op::ULt, Index, B.int32(Limit)))
              : nullptr;
      Value Place = B.derefArray(B.derefVar(Var), Index);
      B.store(Place, B.load(cachedPlace(Place)).results());
      if (If) {
        B.beginElse(*If);
        B.end(*If);
      }
    }
  }

  FunctionEditor &Editor;
  const Function &F;
  Builder B;
  InvocationIndices Indices;
  uint32_t Lanes;
  AnalysisHandle<Dominance> Tree;
  AnalysisHandle<SubgroupDivergence> Divergent;
  SmallVector<SharedArray, 0> Arrays;

  uint32_t Time = 0, LastBarrierTime = 0;
  /// Null if another barrier, or none, may have been the last.
  const Inst *LastBarrier = nullptr;
  SmallVector<CachedLoad, 16> Loads;
  SmallVector<const Inst *, 16> Stores;
};

void cacheShared(FunctionEditor &Editor, PassContext &Context) {
  const Shader &S = Editor.shader();
  if (S.functions().size() == 1 &&
      llvm::any_of(S.variables(), [](const Variable *Var) {
        return Var->VarMode == Mode::Shared && Var->Ty->isArray();
      }))
    SharedCacher(Editor,
                 Context.parameter("lanes", targetOf(Context).SubgroupSize))
        .run();
}

} // namespace

constinit const FunctionPass nir::SharedCaching{
    {"cache-shared", "Keep an invocation's own shared elements in locals",
     "lanes"},
    cacheShared};
