// Derefs, loads, stores and atomics, before and after lowering to byte offsets.

#include "Layout.h"
#include "Subgroup.h"

#include "nir/IR/Deref.h"

#include "llvm/Support/MathExtras.h"

namespace nir::exec {
namespace {

std::string nameOfBinding(const Variable &Var) {
  return std::to_string(Var.Decor.Set) + "." +
         std::to_string(Var.Decor.Binding);
}

bool isInvocationMode(Mode M) {
  return M == Mode::Local || M == Mode::Private || M == Mode::Input ||
         M == Mode::Output;
}

/// How many operands of a lowered access make up its address.
unsigned numAddressOperands(const Inst &I) {
  bool NamesBuffer =
      (infoOf(I.op()).Attributes & op::HasVariable) && !I.is(Op::LoadConstant);
  return NamesBuffer ? 2 : 1;
}

} // namespace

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
    Result = Registers[Layout->FirstArgument + I.get(attr::Index)];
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

/// The memory that holds a place, whose offset it makes one in bytes. Null if
/// the access is out of bounds, which has then been reported.
TrackedMemory *Subgroup::memoryAt(Place &P, unsigned Size, unsigned Lane) {
  if (!P.InRange)
    noteHazard("goes beyond the end of an array");
  if (!hasExplicitLayout(P.Kind)) {
    bool IsScratch = P.Kind == Mode::Private;
    const ShaderInfo &Info = Code.shader().info();
    if (P.InBytes &&
        P.Offset + Size > (IsScratch ? Info.ScratchSize : Info.SharedSize)) {
      noteHazard("goes beyond the end of its memory");
      return nullptr;
    }
    if (!P.InRange)
      return nullptr;
    if (IsScratch)
      P.Offset += uint64_t{Lane} * Info.ScratchSize;
    else if (!P.InBytes)
      P.Offset = Code.groupCellOffset(P.Offset);
    return IsScratch ? &Scratch->Tracked : &Common->Group.Tracked;
  }

  if (P.Region == Place::Nowhere || P.Region < Place::FirstMemory) {
    fail(P.Region == Place::Nowhere
             ? "uses an address that is in no buffer"
             : "uses a buffer that is not bound at " +
                   nameOfBinding(Code.variable(P.Region)));
    return nullptr;
  }
  uint32_t Index = P.Region - Place::FirstMemory;
  TrackedMemory &Memory = M->Memories[Index];
  if (P.Offset + Size <= Memory.size())
    return &Memory;
  bool IsBuffer = Index != M->pushConstantMemory();
  if (IsBuffer && P.InRange) {
    M->Facts.ShortBuffer = Index;
    M->Facts.NeededSize = std::max(M->Facts.NeededSize, P.Offset + Size);
  }
  fail("reaches byte " + Twine(P.Offset + Size) + " of " +
       (IsBuffer ? StringRef(M->Inputs.Buffers[Index].Name)
                 : "the push constants") +
       ", which has " + Twine(Memory.size()));
  return nullptr;
}

Datum Subgroup::load(Place P, unsigned Bits, unsigned Lane) {
  Datum Value = Datum::unknown();
  // Tiled kernels let spare lanes read a little past a shared array, and drop
  // the result.
  if (!P.InRange && P.Kind == Mode::Shared &&
      Code.groupCellOffset(P.Offset) < 2 * Code.groupMemorySize())
    return Value;
  if (P.Kind == Mode::Constant) {
    const Variable &Table = Code.variable(P.Region);
    if (P.InRange && P.Offset < Table.Initializer.size())
      Value = {Table.Initializer[P.Offset]};
    else
      noteHazard("goes beyond the end of an array");
  } else if (isInvocationMode(P.Kind) && !Code.isGroupMemory(P.Kind) &&
             !P.InBytes) {
    if (P.InRange)
      Value = Cells[P.Offset].get(Lane);
    else
      noteHazard("goes beyond the end of an array");
  } else if (TrackedMemory *Memory = memoryAt(P, bytesOfBits(Bits), Lane)) {
    Value = Memory->load(P.Offset, bytesOfBits(Bits), stampOf(Lane));
    Value.Bits &= maskOfSize(Bits);
  }
  return P.Known ? Value : Datum::unknown(Value.Bits);
}

/// Whether a lane's write to memory that others see takes effect.
bool Subgroup::storesFor(TrackedMemory &Memory, bool PlaceKnown,
                         unsigned Lane) {
  if (!Memory.isWritable()) {
    fail("writes to a buffer that is read-only");
    return false;
  }
  if ((Helpers & ~Unsure) >> Lane & 1)
    return false;
  if (!PlaceKnown)
    Memory.clobber();
  return true;
}

void Subgroup::store(Place P, unsigned Bits, Datum Value, bool IsFloat,
                     unsigned Lane) {
  if (isInvocationMode(P.Kind) && !Code.isGroupMemory(P.Kind) && !P.InBytes) {
    if (P.InRange)
      Cells[P.Offset].set(Lane, Value);
    else
      noteHazard("goes beyond the end of an array");
    if (!P.Known)
      forgetVariable(Code.variable(P.Region), laneBit(Lane));
    return;
  }
  unsigned Size = bytesOfBits(Bits);
  bool IsScratch = P.Kind == Mode::Private;
  if (!IsScratch && (Helpers & ~Unsure) >> Lane & 1)
    return;
  TrackedMemory *Memory = memoryAt(P, Size, Lane);
  if (!Memory)
    return;
  if (IsScratch && !P.Known)
    Memory->clobber();
  if (!IsScratch) {
    if (!storesFor(*Memory, P.Known, Lane))
      return;
    if (Helpers >> Lane & 1)
      Value = Memory->load(P.Offset, Size, stampOf(Lane));
    if ((Unsure | Doubted) >> Lane & 1)
      Value = Datum::unknown(Value.Bits);
  }
  Memory->store(P.Offset, Size, Value, IsFloat, stampOf(Lane));
}

Datum Subgroup::atomic(const Inst &I, Place P, ArrayRef<Value> Data,
                       unsigned Lane) {
  unsigned Size = bytesOfBits(I.bitSize());
  if ((Helpers & ~Unsure) >> Lane & 1)
    return Datum::unknown();
  TrackedMemory *Memory = memoryAt(P, Size, Lane);
  if (!Memory || !storesFor(*Memory, P.Known, Lane))
    return Datum::unknown();
  bool IsSwap = Data.size() == 2;
  Op Combiner = IsSwap ? Op::Mov : combinerOf(I.get(attr::Atomic));
  Datum Operand = lane(Data.back(), Lane);
  uint8_t Family = Combiner == Op::Mov ? 0 : static_cast<uint8_t>(Combiner);
  return Memory->update(P.Offset, Size, Family, stampOf(Lane), [&](Datum Old) {
    Datum New = Operand;
    if (Combiner != Op::Mov)
      New = Operation::binary(Combiner, I.bitSize(), 0,
                              floatControls())(Old, Operand);
    if ((IsSwap && Old.Bits != lane(Data[0], Lane).Bits) || Helpers >> Lane & 1)
      New = Old;
    bool Unstable = IsSwap && !(Old.isExact() && lane(Data[0], Lane).isExact());
    return Unstable || (Unsure | Doubted) >> Lane & 1 ? Datum::unknown(New.Bits)
                                                      : New;
  });
}

void Subgroup::copy(Place To, const Type &ToType, Place From,
                    const Type &FromType, unsigned Lane) {
  if (ToType.isScalar())
    return store(To, ToType.BitSize, load(From, FromType.BitSize, Lane),
                 ToType.Kind == TypeKind::Float, Lane);
  for (uint32_t I = 0; I < ToType.numChildren(); ++I)
    copy(To.at(offsetOfChild(ToType, I, hasExplicitLayout(To.Kind))),
         ToType.child(I),
         From.at(offsetOfChild(FromType, I, hasExplicitLayout(From.Kind))),
         FromType.child(I), Lane);
}

/// The cell of the invocation's own that all active lanes point to, if any.
std::optional<uint32_t> Subgroup::commonCell(Value Deref) {
  if (!isInvocationMode(Deref->mode()) || Code.isGroupMemory(Deref->mode()) ||
      !(Deref->is(Op::DerefVar) || reg(Deref).isUniform(Active)))
    return std::nullopt;
  Place P = placeOf(Deref, *LanesOf(Active));
  return P.InRange ? std::optional<uint32_t>(P.Offset) : std::nullopt;
}

void Subgroup::relaxResult(const Inst &I) {
  if (I.hasFlag(flag::Relaxed) && I.bitSize() == 32)
    for (unsigned C = 0; C < I.numComponents(); ++C)
      for (unsigned Lane : LanesOf(Active))
        result(I, C).set(Lane, relaxPrecision(result(I, C).get(Lane)));
}

void Subgroup::executeLoadDeref(const Inst &I) {
  Value Deref = I.operand(0);
  const Type &Ty = Deref->type();
  std::optional<uint32_t> Cell = commonCell(Deref);
  uint64_t Stride =
      Ty.isScalar() ? 0 : strideOf(Ty, hasExplicitLayout(Deref->mode()));
  bool LoadOnce = !Cell && isReadOnly(Deref->mode()) &&
                  Deref->mode() != Mode::Input && reg(Deref).isUniform(Active);
  for (unsigned C = 0; C < I.numComponents(); ++C) {
    Register &Result = result(I, C);
    if (Cell) {
      Result.assign(writeMask(), Cells[*Cell + C]);
      continue;
    }
    for (unsigned Lane : LanesOf(Active)) {
      Datum Loaded =
          load(placeOf(Deref, Lane).at(C * Stride), I.bitSize(), Lane);
      if (LoadOnce && Loaded.isExact()) {
        Result.fill(writeMask(), Loaded.Bits);
        break;
      }
      Result.set(Lane, Loaded);
    }
  }
  if (Ty.leaf().Kind == TypeKind::Float)
    relaxResult(I);
}

void Subgroup::executeStoreDeref(const Inst &I) {
  Value Deref = I.operand(0);
  const Type &Ty = Deref->type();
  std::optional<uint32_t> Cell = commonCell(Deref);
  uint64_t Stride =
      Ty.isScalar() ? 0 : strideOf(Ty, hasExplicitLayout(Deref->mode()));
  bool IsFloat = Ty.leaf().Kind == TypeKind::Float;
  for (unsigned C = 0; C + 1 < I.numOperands(); ++C) {
    Value V = I.operand(C + 1);
    if (Cell) {
      V.isUndef() ? Cells[*Cell + C].forget(Active)
                  : Cells[*Cell + C].assign(writeMask(), reg(V));
      continue;
    }
    for (unsigned Lane : LanesOf(Active)) {
      Place P = placeOf(Deref, Lane).at(C * Stride);
      Datum Stored = V.isUndef()
                         ? Datum::unknown(load(P, V.bitSize(), Lane).Bits)
                         : lane(V, Lane);
      store(P, V.bitSize(), Stored, IsFloat, Lane);
    }
  }
}

Subgroup::Place Subgroup::placeOfLowered(const Inst &I, unsigned Lane) {
  Datum Address = lane(I.operand(numAddressOperands(I) - 1), Lane);
  if (!I.is(Op::LoadSsboAddress))
    Address.Bits =
        (Address.Bits + I.get(attr::Base)) & maskOfSize(I.operand(0).bitSize());
  if (I.operand(0).bitSize() == 64)
    return placeAtAddress(Address);
  Place P = {Mode::Shared, 0, Address.Bits, true, Address.isExact(), true};
  if (numAddressOperands(I) == 2) {
    Datum Index = lane(I.operand(0), Lane);
    P.Kind = Mode::Ssbo;
    P.Region =
        Place::decode({bindBuffer(I.variable(), Index.Bits)}, P.Kind).Region;
    P.Known &= Index.isExact();
  } else if (I.is(Op::LoadPushConstant)) {
    P.Kind = Mode::PushConstant;
    P.Region = Place::FirstMemory + M->pushConstantMemory();
  } else if (I.is(Op::LoadScratch) || I.is(Op::StoreScratch)) {
    P.Kind = Mode::Private;
  }
  return P;
}

/// A driver rounds the size of a buffer up, and wide loads may rely on that.
Datum Subgroup::loadLowered(const Inst &I, Place P, unsigned Lane) {
  unsigned Size = bytesOfBits(I.bitSize());
  if (I.is(Op::LoadConstant)) {
    std::optional<uint64_t> Bits =
        Code.readConstant(I.variable(), P.Offset, Size);
    return {Bits.value_or(0), Bits && P.Known ? 0 : Unbounded};
  }
  if (hasExplicitLayout(P.Kind) && P.Region >= Place::FirstMemory &&
      P.Region != Place::Nowhere) {
    size_t End = M->Memories[P.Region - Place::FirstMemory].size();
    if (P.Offset + Size > End &&
        P.Offset + Size <= llvm::alignTo(End, I.is(Op::LoadSsbo) ? 4 : 16))
      return Datum::unknown();
  }
  return load(P, I.bitSize(), Lane);
}

void Subgroup::executeLowered(const Inst &I) {
  ArrayRef<Value> Data = I.operands().drop_front(numAddressOperands(I));
  for (unsigned Lane : LanesOf(Active)) {
    Place P = placeOfLowered(I, Lane);
    if (I.is(Op::LoadSsboAddress)) {
      result(I).set(Lane,
                    {addressOfBuffer(P.Region - Place::FirstMemory) + P.Offset,
                     P.Known ? 0 : Unbounded});
    } else if (Data.empty()) {
      for (unsigned C = 0; C < I.numComponents(); ++C)
        result(I, C).set(
            Lane, loadLowered(I, P.at(C * bytesOfBits(I.bitSize())), Lane));
    } else if (I.numComponents()) {
      result(I).set(Lane, atomic(I, P, Data, Lane));
    } else {
      for (Value V : Data) {
        if (!V.isUndef())
          store(P, V.bitSize(), lane(V, Lane), false, Lane);
        P.Offset += bytesOfBits(V.bitSize());
      }
    }
  }
}

void Subgroup::executeMemory(const Inst &I) {
  auto BufferSize = [&](Place P, unsigned Lane) -> uint64_t {
    P.Offset = 0;
    TrackedMemory *Memory = memoryAt(P, 0, Lane);
    return Memory ? Memory->size() : 0;
  };
  Value First = I.operand(0);
  if (!First->isDeref() && !I.is(Op::GetSsboSize))
    return executeLowered(I);
  for (unsigned Lane : LanesOf(Active)) {
    if (I.is(Op::GetSsboSize)) {
      Place P = Place::decode(
          {bindBuffer(I.variable(), lane(First, Lane).Bits)}, Mode::Ssbo);
      result(I).set(Lane, {BufferSize(P, Lane),
                           lane(First, Lane).isExact() ? 0 : Unbounded});
      continue;
    }
    Place P = placeOf(First, Lane);
    if (I.is(Op::DerefArrayLength)) {
      uint64_t Size = std::max(BufferSize(P, Lane), P.Offset);
      result(I).set(Lane, {(Size - P.Offset) / strideOf(First->type(), true),
                           P.Known ? 0 : Unbounded});
    } else if (I.is(Op::CopyDeref)) {
      copy(P, First->type(), placeOf(I.operand(1), Lane), I.operand(1)->type(),
           Lane);
    } else {
      result(I).set(Lane, atomic(I, P, I.operands().drop_front(), Lane));
    }
  }
}

/// Each position holds 16 bits; a value that is read back whole keeps its
/// bound.
void Subgroup::executePreamble(const Inst &I) {
  TrackedMemory &Memory = Common->Preamble.Tracked;
  uint64_t Offset = 2 * uint64_t{I.get(attr::Index)};
  auto Advance = [&](unsigned Bits) {
    Offset += std::max(bytesOfBits(Bits), 2U);
    if (Offset > Memory.size())
      fail("goes beyond the pilot's results");
    return Offset <= Memory.size();
  };
  // No invocation is named, since the pilot happens before all of them.
  for (Value V : I.operands())
    if (uint64_t At = Offset; Advance(V.bitSize()))
      Memory.store(At, Offset - At, lane(V, 0), false, 0);
  if (uint64_t At = Offset; I.is(Op::LoadPreamble) && Advance(I.bitSize())) {
    Datum Loaded = Memory.load(At, Offset - At, 0);
    for (unsigned Lane : LanesOf(Active))
      result(I).set(Lane,
                    {Loaded.Bits & maskOfSize(I.bitSize()), Loaded.Bound});
  }
}

void Subgroup::executeInterpolation(const Inst &I) {
  for (unsigned Lane : LanesOf(Active)) {
    Place P = placeOf(I.operand(0), Lane);
    std::array<Word, 2> Offset = {};
    if (I.is(Op::InterpAtOffset))
      Offset = {lane(I.operand(1), Lane).word(),
                lane(I.operand(2), Lane).word()};
    for (unsigned C = 0; C < I.numComponents(); ++C) {
      const InterfaceScalar *Input =
          llvm::partition_point(Code.inputs(), [&](const InterfaceScalar &S) {
            return S.Cell < P.Offset + C;
          });
      auto At = [&](double DX, double DY) {
        return Services->inputAt(*Input, Lane, Offset[0].asFloat() + DX,
                                 Offset[1].asFloat() + DY);
      };
      Datum Value = P.InRange ? At(0, 0) : Datum::unknown();
      // A device keeps as few as four fractional bits of the offset.
      double Slack = 0x1p-4 + Offset[0].Bound + Offset[1].Bound;
      for (unsigned Corner = 0;
           Corner < 4 && I.is(Op::InterpAtOffset) && P.InRange; ++Corner)
        Value = coverBoth(
            Value, At(Corner & 1 ? Slack : -Slack, Corner & 2 ? Slack : -Slack),
            I.bitSize());
      result(I, C).set(Lane, P.Known ? Value : Datum::unknown(Value.Bits));
    }
  }
}

} // namespace nir::exec
