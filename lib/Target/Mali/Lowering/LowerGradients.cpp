// Turns sampling with explicit derivatives into sampling at a level, for cubes
// and where the level has a minimum.

#include "Formula.h"
#include "Passes.h"
#include "nir/IR/ImageOperands.h"
#include "nir/IR/Walk.h"

namespace nir::mali {
namespace {

/// The derivative of a direction, as that of its point on the unit cube. Along
/// the major axis that is zero.
ValueVector projectOntoFace(const Formula &F, ArrayRef<Value> Direction,
                            ArrayRef<Value> Slope) {
  using enum Op;
  Value Major = Direction[0], MajorSlope = Slope[0];
  for (unsigned Axis : {1, 2}) {
    Value Magnitude = F(FAbs, Major);
    Value IsMajor = F(FGe, F(FAbs, Direction[Axis]), Magnitude);
    Major = F.select(IsMajor, Direction[Axis], Major);
    MajorSlope = F.select(IsMajor, Slope[Axis], MajorSlope);
  }
  Value Inverse = F(FRcp, Major), Growth = F(FMul, MajorSlope, Inverse);
  ValueVector OnFace;
  for (unsigned Axis = 0; Axis != 3; ++Axis)
    OnFace.push_back(F(
        FMul, F(FSub, Slope[Axis], F(FMul, Direction[Axis], Growth)), Inverse));
  return OnFace;
}

Value levelOfDetail(const Formula &F, const ImageOperands &Ops) {
  using enum Op;
  bool IsCube = Ops.info().Dim == ImageDim::Cube;
  ImageOperands Query;
  Query.Image = Ops.Image;
  Query.Lod = F.B.int32(0);
  InstDesc Desc(Txs, 32, (IsCube ? 2 : Ops.Ddx.size()) + Ops.info().Arrayed);
  auto Operands = Query.flatten(Desc);
  const Inst &Size = F.B.create(Desc, Operands);

  auto SquaredLength = [&](ValueVector Slope) {
    if (IsCube)
      Slope = projectOntoFace(F, Ops.Coord, Slope);
    Value Sum = F.B.floatConstant(32, -0.0);
    for (unsigned Axis = 0; Axis != Slope.size(); ++Axis) {
      Value Texels = F(FMul, Slope[Axis],
                       F.B.convert(U2F, 32, Size.result(IsCube ? 0 : Axis)));
      Sum = F(FFma, Texels, Texels, Sum);
    }
    return Sum;
  };
  Value AlongX = SquaredLength(Ops.Ddx);
  Value Longest = F(FMax, AlongX, SquaredLength(Ops.Ddy));
  // A face of the unit cube is two units wide.
  return F(FFma, F(FLog2, Longest), 0.5, IsCube ? -1.0 : -0.0);
}

void lowerGradients(FunctionEditor &Editor) {
  forEachInst(Editor.function(), Op::Txd, [&](const Inst &I) {
    ImageOperands Ops(I);
    if (Ops.info().Dim != ImageDim::Cube && !Ops.MinLod)
      return;
    Builder B(Editor);
    B.standIn(I);
    B.Flags &= ~flag::Relaxed;
    Formula F(B);
    Ops.Lod = levelOfDetail(F, Ops);
    if (Ops.MinLod)
      Ops.Lod = F(Op::FMax, Ops.Lod, std::exchange(Ops.MinLod, {}));
    Ops.Ddx.clear();
    Ops.Ddy.clear();
    InstDesc Desc = I.desc();
    Desc.Opcode = Op::Txl;
    auto Operands = Ops.flatten(Desc);
    Editor.replace(I, B.create(Desc, Operands).results());
  });
}

} // namespace

constinit const FunctionPass GradientLowering{
    {"lower-gradients", "Compute the levels that the hardware cannot", "",
     true},
    lowerGradients};

} // namespace nir::mali
