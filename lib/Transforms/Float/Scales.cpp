// Drops the normalization in `texture(cube, normalize(v))`, since the lookup
// divides by the longest axis anyway.
//
// No other normalization may go: arithmetic on `v` can overflow or vanish where
// that on a unit vector does not.

#include "nir/IR/ImageOperands.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Float.h"

using namespace nir;

/// The other factor of a product with `Scale` that has one use, or null.
static Value unscaled(Value Product, Value Scale) {
  if (Product.op() != Op::FMul || Product.numUses() != 1 ||
      Product->hasFlag(flag::Exact | flag::PreserveSpecial) ||
      !llvm::is_contained(Product->operands(), Scale))
    return {};
  return Product->operand(Product->operand(0) == Scale);
}

static void dropScale(FunctionEditor &Editor, const Inst &Lookup) {
  ValueVector Direction = ImageOperands(Lookup).Coord;
  Direction.truncate(3);
  for (Value &Axis : Direction)
    if (Axis.op() == Op::FNeg && Axis.numUses() == 1)
      Axis = Axis->operand(0);
  for (Value Scale : Direction[0]->operands()) {
    if (Scale.op() != Op::FRsq || !llvm::all_of(Direction, [&](Value Axis) {
          return bool(unscaled(Axis, Scale));
        }))
      continue;
    for (Value Axis : Direction)
      Editor.replace(Axis.def(), unscaled(Axis, Scale));
    return Editor.eraseIfDead(Scale.def());
  }
}

/// Explicit derivatives would have to be scaled with the direction.
static bool takesDirection(const Inst &I) {
  return (I.has(op::Filtered) || I.is(Op::Tg4) || I.is(Op::Lod)) &&
         !I.is(Op::Txd) && I.operand(0)->type().Image.Dim == ImageDim::Cube;
}

static void dropScales(FunctionEditor &Editor) {
  if (Editor.function().count(Op::FRsq))
    forEachIntrinsic(Editor.function(), [&](const Inst &I) {
      if (takesDirection(I))
        dropScale(Editor, I);
    });
}

constinit const FunctionPass nir::ScaleDropping{
    {"drop-scales", "Drop normalizations that only a cube lookup reads"},
    dropScales};
