// Evaluates derefs to places.

#include "../../Layout.h"
#include "Subgroup.h"

#include "nir/IR/Deref.h"

namespace nir::exec {

/// The start of a buffer. It stays in the variable's region if none is bound.
uint64_t Subgroup::bindBuffer(const Variable &Var, uint64_t Index) {
  const DescriptorBinding *B =
      M->Inputs.findBinding(Var.Decor.Set, Var.Decor.Binding);
  if (!B || Index >= B->Count || B->element(Index).Buffer == NoResource)
    return Place::encode(Var.Id, 0);
  return Place::encode(Place::FirstMemory + B->element(Index).Buffer, 0);
}

Subgroup::Place Subgroup::placeAtAddress(Datum Address) const {
  uint64_t Buffer = bufferAtAddress(Address.Bits);
  uint32_t Region = Buffer < M->Inputs.Buffers.size()
                        ? Place::FirstMemory + Buffer
                        : Place::Nowhere;
  return {Mode::Global, Region, Address.Bits & maskOfSize(32), true,
          Address.isExact()};
}

Subgroup::Place Subgroup::placeOf(Value Deref, unsigned Lane) {
  return Place::decode(lane(Deref, Lane), Deref->mode());
}

void Subgroup::executeDerefArray(const Inst &I) {
  const Register &Base = reg(I.operand(0));
  const Register &Indices = reg(I.operand(1));
  const Type &Array = I.operand(0)->type();
  bool IsBuffer = I.mode() == Mode::Ubo || I.mode() == Mode::Ssbo;
  bool SelectsBuffer =
      IsBuffer && Array.isArray() &&
      placeOf(I.operand(0), *LanesOf(Active)).Region < Place::FirstMemory &&
      llvm::all_of(pathOf(I.operand(0)),
                   [](const Inst *Step) { return Step->type().isArray(); });
  uint64_t Stride = strideOf(Array, hasExplicitLayout(I.mode()));
  if (SelectsBuffer || I.mode() == Mode::Resource) {
    if (LaneMask Real = Active & ~Helpers;
        Real && !Code.hasNonUniformDescriptors() &&
        (Real & ~Indices.equalTo(Indices.Bits[*LanesOf(Real)])))
      noteHazard("picks descriptors that differ between invocations, without "
                 "NonUniform");
    Stride = 1;
    for (const Type *Inner = &I.type(); Inner->isArray();
         Inner = Inner->Element)
      Stride *= Inner->numChildren();
  }
  uint64_t Length = Array.numChildren() ? Array.numChildren() : ~uint64_t{0};
  // Far beyond any buffer, but low enough to stay within a place's offset.
  constexpr uint64_t MaxDistance = uint64_t{1} << 32;
  Register &Result = result(I);
  for (unsigned Lane : LanesOf(Active)) {
    uint64_t Index = Indices.Bits[Lane];
    uint64_t Bits = Base.Bits[Lane] + std::min(Index * Stride, MaxDistance);
    if (SelectsBuffer && !I.type().isArray()) {
      Place P = Place::decode({Bits}, I.mode());
      Bits = bindBuffer(Code.variable(P.Region), P.Offset);
    }
    Result.Bits[Lane] = Bits | (Index < Length ? 0 : Place::BeyondArray);
  }
  Result.trust(Active);
  Result.forget(Active & (Base.Inexact | Indices.Inexact));
}

void Subgroup::executeDeref(const Inst &I) {
  Register &Result = result(I);
  switch (I.op()) {
  case Op::DerefVar: {
    const Variable &Var = I.variable();
    uint64_t Bits = Place::encode(Var.Id, Code.firstCell(Var));
    if (Var.VarMode == Mode::PushConstant)
      Bits = Place::encode(Place::FirstMemory + M->pushConstantMemory(), 0);
    else if (hasExplicitLayout(Var.VarMode) && !Var.Ty->isArray())
      Bits = bindBuffer(Var, 0);
    return Result.fill(AllLanes, Bits);
  }
  case Op::DerefParam:
    Result = argument(I);
    return;
  case Op::DerefCast:
    for (unsigned Lane : LanesOf(Active)) {
      Place P = placeAtAddress(lane(I.operand(0), Lane));
      Result.set(Lane,
                 {Place::encode(P.Region, P.Offset), P.Known ? 0 : Unbounded});
    }
    return;
  case Op::DerefStruct: {
    uint64_t Offset = offsetOfChild(I.operand(0)->type(), I.get(attr::Index),
                                    hasExplicitLayout(I.mode()));
    // A lane that has left a loop keeps its base, so this gives it the same
    // again.
    Result = reg(I.operand(0));
    for (uint64_t &Bits : Result.Bits)
      Bits += Offset;
    return;
  }
  default:
    return executeDerefArray(I);
  }
}

} // namespace nir::exec
