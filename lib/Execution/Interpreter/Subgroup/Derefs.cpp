// Evaluates derefs to places.

#include "../../Layout.h"
#include "Units.h"

#include "nir/IR/Deref.h"

namespace nir::exec {

static void executeDerefArray(SubgroupState &State, const Inst &I) {
  const Register &Base = State.reg(I.operand(0));
  const Register &Indices = State.reg(I.operand(1));
  const Type &Array = I.operand(0)->type();
  bool IsBuffer = I.mode() == Mode::Ubo || I.mode() == Mode::Ssbo;
  bool SelectsBuffer =
      IsBuffer && Array.isArray() &&
      State.placeOf(I.operand(0), *LanesOf(State.Active)).Region <
          Place::FirstMemory &&
      llvm::all_of(pathOf(I.operand(0)),
                   [](const Inst *Step) { return Step->type().isArray(); });
  uint64_t Stride = strideOf(Array, hasExplicitLayout(I.mode()));
  if (SelectsBuffer || I.mode() == Mode::Resource) {
    if (LaneMask Real = State.Active & ~State.Helpers;
        Real && !State.Code.hasNonUniformDescriptors() &&
        (Real & ~Indices.equalTo(Indices.Bits[*LanesOf(Real)])))
      State.noteHazard(
          "picks descriptors that differ between invocations, without "
          "NonUniform");
    Stride = 1;
    for (const Type *Inner = &I.type(); Inner->isArray();
         Inner = Inner->Element)
      Stride *= Inner->numChildren();
  }
  uint64_t Length = Array.numChildren() ? Array.numChildren() : ~uint64_t{0};
  // Far beyond any buffer, but low enough to stay within a place's offset.
  constexpr uint64_t MaxDistance = uint64_t{1} << 32;
  Register &Result = State.result(I);
  for (unsigned Lane : LanesOf(State.Active)) {
    uint64_t Index = Indices.Bits[Lane];
    uint64_t Bits = Base.Bits[Lane] + std::min(Index * Stride, MaxDistance);
    if (SelectsBuffer && !I.type().isArray()) {
      Place P = Place::decode({Bits}, I.mode());
      Bits = State.Run->bindBuffer(State.Code.variable(P.Region), P.Offset);
    }
    Result.Bits[Lane] = Bits | (Index < Length ? 0 : Place::BeyondArray);
  }
  Result.trust(State.Active);
  Result.forget(State.Active & (Base.Inexact | Indices.Inexact));
}

void executeDeref(SubgroupState &State, const Inst &I) {
  Register &Result = State.result(I);
  switch (I.op()) {
  case Op::DerefVar: {
    const Variable &Var = I.variable();
    uint64_t Bits = Place::encode(Var.Id, State.Code.firstCell(Var));
    if (Var.VarMode == Mode::PushConstant)
      Bits = Place::encode(Place::FirstMemory + State.Run->pushConstantMemory(),
                           0);
    else if (hasExplicitLayout(Var.VarMode) && !Var.Ty->isArray())
      Bits = State.Run->bindBuffer(Var, 0);
    return Result.fill(AllLanes, Bits);
  }
  case Op::DerefParam:
    Result = State.argument(I);
    return;
  case Op::DerefCast:
    for (unsigned Lane : LanesOf(State.Active)) {
      Place P = State.Run->placeAtAddress(State.reg(I.operand(0)).get(Lane));
      Result.set(Lane,
                 {Place::encode(P.Region, P.Offset), P.Known ? 0 : Unbounded});
    }
    return;
  case Op::DerefStruct: {
    uint64_t Offset = offsetOfChild(I.operand(0)->type(), I.get(attr::Index),
                                    hasExplicitLayout(I.mode()));
    // A lane that has left a loop keeps its base, so this gives it the same
    // again.
    Result = State.reg(I.operand(0));
    for (uint64_t &Bits : Result.Bits)
      Bits += Offset;
    return;
  }
  default:
    return executeDerefArray(State, I);
  }
}

} // namespace nir::exec
