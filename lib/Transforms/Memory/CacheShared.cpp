// Keeps an invocation's own elements of workgroup memory in registers.
//
// If every store to an array is at the invocation's own index, nobody else can
// change those elements, whatever barriers come between. Stores then also go to
// a local, and loads of own elements come from there. In the usual reduction,
//
//   if (id < half) sums[id] += sums[id + half];
//
// that saves one access in three.

#include "Building.h"

#include "nir/IR/Deref.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Memory.h"

using namespace nir;

namespace {

/// For one variable.
constexpr uint32_t MaxCachedScalars = 8;
constexpr unsigned NoDimension = ~0U;

struct SharedArray {
  bool IsRuledOut = false;
  /// Which of its nested arrays the invocation indexes, from the outside.
  unsigned OwnDimension = NoDimension;
  const Variable *Cache = nullptr;
};

/// Whether each invocation of a workgroup has another value, which never
/// changes.
bool isInvocationIndex(Value V, const Shader &S) {
  if (V.op() != Op::LoadDeref)
    return false;
  Value Deref = V->operand(0);
  const Variable *Var = variableOf(Deref);
  BuiltIn Which = Var ? Var->Decor.Builtin : BuiltIn::None;
  if (Which != BuiltIn::LocalInvocationId)
    return Which == BuiltIn::LocalInvocationIndex;
  bool IsX = Deref->is(Op::DerefVar) ? V.component() == 0
                                     : Deref->operand(1).isConstant() &&
                                           Deref->operand(1).asUInt() == 0;
  auto IsOne = [](const Extent &E) {
    return !E.isSymbolic() && E.value() == 1;
  };
  return IsX && IsOne(S.info().WorkgroupSize[1]) &&
         IsOne(S.info().WorkgroupSize[2]);
}

/// The dimension that the invocation indexes, if all other indices are
/// constant.
unsigned ownDimensionOf(Value Deref, const Shader &S) {
  SmallVector<const Inst *, 6> Path = pathOf(Deref);
  unsigned Own = NoDimension;
  bool InArrays = true;
  for (unsigned Depth = 1; Depth != Path.size(); ++Depth) {
    const Inst &Step = *Path[Depth];
    InArrays &= Path[Depth - 1]->type().isArray();
    if (Step.is(Op::DerefStruct) || Step.operand(1).isConstant())
      continue;
    if (Own != NoDimension || !InArrays ||
        !isInvocationIndex(Step.operand(1), S))
      return NoDimension;
    Own = Depth - 1;
  }
  return Own;
}

const Type &withoutDimension(const Type &Ty, unsigned Dimension, Context &Ctx) {
  return Dimension == 0
             ? *Ty.Element
             : Ctx.arrayType(withoutDimension(*Ty.Element, Dimension - 1, Ctx),
                             Ty.Length);
}

class SharedCacher {
public:
  explicit SharedCacher(FunctionEditor &Editor)
      : Editor(Editor), S(Editor.shader()), B(Editor),
        Arrays(S.numVariableIds()) {}

  void run() {
    for (const Inst &I : Editor.function().instructions())
      if (I.has(op::Writes))
        noteWrite(I);
    for (const Inst *Load : ownLoads()) {
      B.standIn(*Load);
      Editor.replace(*Load, B.load(cachedPlace(Load->operand(0))).results());
    }
    for (const Inst *Store : Stores)
      if (arrayOf(Store->operand(0))->Cache) {
        B.standIn(*Store);
        B.store(cachedPlace(Store->operand(0)), Store->operands().drop_front());
      }
  }

private:
  SharedArray *arrayOf(Value V) {
    const Variable *Var =
        V->isDeref() && V->mode() == Mode::Shared ? variableOf(V) : nullptr;
    return Var ? &Arrays[Var->Id] : nullptr;
  }

  void noteWrite(const Inst &I) {
    for (Value Operand : I.operands()) {
      SharedArray *Array = arrayOf(Operand);
      if (!Array || Array->IsRuledOut)
        continue;
      unsigned Own =
          I.is(Op::StoreDeref) ? ownDimensionOf(Operand, S) : NoDimension;
      unsigned Earlier = std::exchange(Array->OwnDimension, Own);
      Array->IsRuledOut = Own == NoDimension ||
                          (Earlier != NoDimension && Earlier != Own) ||
                          !canCache(*variableOf(Operand), Own);
      if (!Array->IsRuledOut)
        Stores.push_back(&I);
    }
  }

  bool canCache(const Variable &Var, unsigned Dimension) const {
    return !Var.Decor.ZeroInitialized && !Var.Decor.Aliased &&
           withoutDimension(*Var.Ty, Dimension, S.context()).NumScalars <=
               MaxCachedScalars;
  }

  SmallVector<const Inst *, 16> ownLoads() {
    SmallVector<const Inst *, 16> Loads;
    if (!Stores.empty())
      forEachInst(Editor.function(), Op::LoadDeref, [&](const Inst &I) {
        const SharedArray *Array = arrayOf(I.operand(0));
        if (Array && !Array->IsRuledOut && Array->OwnDimension != NoDimension &&
            !I.hasSideEffects() &&
            ownDimensionOf(I.operand(0), S) == Array->OwnDimension)
          Loads.push_back(&I);
      });
    return Loads;
  }

  Value cachedPlace(Value Deref) {
    SharedArray &Array = *arrayOf(Deref);
    SmallVector<const Inst *, 6> Path = pathOf(Deref);
    if (!Array.Cache) {
      const Variable &Var = Path[0]->variable();
      Array.Cache = &Editor.addLocal(
          Var.Name, withoutDimension(*Var.Ty, Array.OwnDimension, S.context()));
    }
    Value Place = B.derefVar(*Array.Cache);
    for (unsigned Depth = 1; Depth != Path.size(); ++Depth)
      if (Depth - 1 != Array.OwnDimension)
        Place = repeatStep(B, *Path[Depth], Place);
    return Place;
  }

  FunctionEditor &Editor;
  const Shader &S;
  Builder B;
  SmallVector<SharedArray, 32> Arrays;
  SmallVector<const Inst *, 16> Stores;
};

void cacheShared(FunctionEditor &Editor) {
  const Shader &S = Editor.shader();
  if (S.functions().size() == 1 &&
      llvm::any_of(S.variables(), [](const Variable *Var) {
        return Var->VarMode == Mode::Shared && Var->Ty->isArray();
      }))
    SharedCacher(Editor).run();
}

} // namespace

constinit const FunctionPass nir::SharedCaching{
    {"cache-shared", "Keep an invocation's own shared elements in locals"},
    cacheShared};
