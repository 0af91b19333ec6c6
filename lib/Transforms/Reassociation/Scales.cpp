// Drops a normalization whose result counts only by its direction, as the inner
// ones do in `texture(cube, A * normalize(B * normalize(v)))`.
//
// An inverse square root is a positive *scale*. One sweep finds the values that
// are proportional to a power of it. If nothing else reads any of those but
// another normalization or a cube lookup, the scale may as well be 1.
//
// Three or more normalizations in a row are left alone. They are an iteration,
// such as `v = normalize(M * v)`, and are there to keep it from overflowing.

#include "Regrouper.h"

#include "nir/IR/ImageOperands.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Uniforms.h"

using namespace nir;

namespace {

/// A value is its scale to this power, times something that does not depend on
/// the scale.
struct Power {
  /// An index into the scales, plus one. 0 stands for none.
  uint16_t Scale = 0;
  int8_t Degree = 0;

  explicit operator bool() const { return Scale; }
  bool operator==(const Power &) const = default;
};

class ScaleDropper {
public:
  explicit ScaleDropper(FunctionEditor &Editor)
      : Editor(Editor), Powers(Editor.function().numIds()) {}

  void run() {
    for (const Inst &I : Editor.function().instructions()) {
      if (I.has(op::Image))
        visitLookup(I);
      else if (I.isALU() && (I.is(Op::FRsq) || !Scales.empty()) &&
               hasAmpleRange(I) &&
               !I.hasFlag(flag::Exact | flag::PreserveSpecial))
        visit(I);
    }
    markIterations();
    for (const Scale &S : Scales)
      if (S.OpenUses == 0 && !S.IsIterated && S.Root->hasUses())
        drop(*S.Root);
  }

private:
  struct Scale {
    const Inst *Root;
    /// Its own dependence on an earlier scale.
    Power Earlier;
    /// The uses of its powers that are not known to be harmless.
    uint32_t OpenUses = 0;
    bool IsIterated = false;
  };

  Scale &scaleOf(Power P) { return Scales[P.Scale - 1]; }

  void define(Value V, Power P) {
    Powers[V] = P;
    scaleOf(P).OpenUses += V.numUses();
  }
  void closeUse(Power P) {
    if (P)
      --scaleOf(P).OpenUses;
  }

  void visitRoot(const Inst &I) {
    if (Scales.size() == UINT16_MAX)
      return;
    Power Square = Powers[I.operand(0)], Earlier;
    if (Square.Degree == 2) {
      // Each use of the root is then a use of the earlier scale too.
      Earlier = {Square.Scale, -1};
      scaleOf(Square).OpenUses += I.numUses(0) - 1;
    }
    Scales.push_back({&I, Earlier});
    define(I, {uint16_t(Scales.size()), 1});
  }

  /// In a normalization, the earlier scale of both factors cancels.
  bool cancels(Value Root, Value Factor) const {
    return Root.op() == Op::FRsq && Powers[Root] &&
           Powers[Factor].Degree == 1 &&
           Scales[Powers[Root].Scale - 1].Earlier.Scale == Powers[Factor].Scale;
  }

  /// Appends the uses that it accounts for.
  Power ofProduct(Value A, Value B, SmallVectorImpl<Power> &Uses) const {
    if (cancels(B, A))
      std::swap(A, B);
    Power OfA = Powers[A], OfB = Powers[B];
    if (cancels(A, B)) {
      Uses.append({OfA, OfB, OfB});
      return OfA;
    }
    if (OfA && OfB && (OfA.Scale != OfB.Scale || OfA.Degree + OfB.Degree > 2))
      return {};
    Uses.append({OfA, OfB});
    return {std::max(OfA.Scale, OfB.Scale), int8_t(OfA.Degree + OfB.Degree)};
  }

  void visit(const Inst &I) {
    if (I.is(Op::FRsq))
      return visitRoot(I);
    if (llvm::none_of(I.operands(), [&](Value V) { return bool(Powers[V]); }))
      return;
    SmallVector<Power, 4> Uses;
    Power Result;
    ArrayRef<Value> Addends = I.operands();
    if (I.is(Op::FMul) || I.is(Op::FFma)) {
      Result = ofProduct(I.operand(0), I.operand(1), Uses);
      Addends = Addends.drop_front(2);
    } else if (isFloatSum(I) || I.is(Op::FNeg)) {
      Result = Powers[I.operand(0)];
    }
    if (!Result ||
        llvm::any_of(Addends, [&](Value V) { return Powers[V] != Result; }))
      return;
    Uses.append(Addends.size(), Result);
    for (Power Use : Uses)
      closeUse(Use);
    define(I, Result);
  }

  /// Explicit derivatives would have to be scaled with the direction.
  void visitLookup(const Inst &I) {
    if (Scales.empty() || I.is(Op::Txd) || I.op() > Op::Lod ||
        I.operand(0)->type().Image.Dim != ImageDim::Cube)
      return;
    ValueVector Direction = ImageOperands(I).Coord;
    Power Common = Powers[Direction[0]];
    if (Powers[Direction[1]] == Common && Powers[Direction[2]] == Common)
      for (unsigned Axis = 0; Axis != 3; ++Axis)
        closeUse(Common);
  }

  /// Null unless there is one, and it could be dropped.
  Scale *droppableBefore(const Scale &S) {
    return S.Earlier && scaleOf(S.Earlier).OpenUses == 0 ? &scaleOf(S.Earlier)
                                                         : nullptr;
  }

  void markIterations() {
    for (Scale &Third : Scales)
      if (Scale *Second = droppableBefore(Third))
        if (Scale *First = droppableBefore(*Second))
          First->IsIterated = Second->IsIterated = Third.IsIterated = true;
  }

  void drop(const Inst &Root) {
    Value Square = Root.operand(0);
    Editor.replace(Root, Builder(Editor).floatConstant(32, 1));
    Editor.eraseIfDead(Square.def());
  }

  FunctionEditor &Editor;
  IdMap<Power> Powers;
  SmallVector<Scale, 16> Scales;
};

bool samplesCubes(const Shader &S) {
  return llvm::any_of(S.variables(), [](const Variable *Var) {
    const Type &Ty = Var->Ty->withoutArrays();
    return Ty.isOpaque() && Ty.Image.Dim == ImageDim::Cube;
  });
}

void dropScales(FunctionEditor &Editor) {
  const Function &F = Editor.function();
  if (F.count(Op::FRsq) > 1 || (F.count(Op::FRsq) && samplesCubes(F.shader())))
    ScaleDropper(Editor).run();
}

} // namespace

constinit const FunctionPass nir::ScaleDropping{
    {"drop-scales", "Drop normalizations where only the direction counts"},
    dropScales};
