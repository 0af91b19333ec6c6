// Loads, stores and atomics: on places, and through derefs.

#include "../Layout.h"
#include "Subgroup.h"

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

/// The distance between the components of what a deref points to.
uint64_t componentStride(Value Deref) {
  const Type &Ty = Deref->type();
  return Ty.isScalar() ? 0 : strideOf(Ty, hasExplicitLayout(Deref->mode()));
}

} // namespace

/// The memory that holds a place, whose offset it makes one in bytes. Null if
/// the access is out of bounds, which has then been reported. An access of no
/// bytes asks for the size.
TrackedMemory *Subgroup::memoryAt(Place &P, unsigned Size, unsigned Lane) {
  M->Facts.AccessesVary |= !P.Known || Unsure >> Lane & 1;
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
  if (P.Offset + Size <= Memory.size()) {
    uint64_t &Used = M->Facts.UsedBytes[Index];
    Used = Size ? std::max(Used, P.Offset + Size) : Memory.size();
    return &Memory;
  }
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

/// Runs a copy for all lanes at once, if it is between such cells.
bool Subgroup::copyCells(const Inst &I) {
  std::optional<uint32_t> To = commonCell(I.operand(0));
  std::optional<uint32_t> From = commonCell(I.operand(1));
  for (uint32_t C = 0; To && From && C < I.operand(0)->type().NumScalars; ++C)
    Cells[*To + C].assign(writeMask(), Cells[*From + C]);
  return To && From;
}

void Subgroup::relaxResult(const Inst &I) {
  if ((flagsOf(I) & flag::Relaxed) && I.bitSize() == 32)
    for (unsigned C = 0; C < I.numComponents(); ++C)
      for (unsigned Lane : LanesOf(Active))
        result(I, C).set(Lane, relaxPrecision(result(I, C).get(Lane)));
}

void Subgroup::executeLoadDeref(const Inst &I) {
  Value Deref = I.operand(0);
  const Type &Ty = Deref->type();
  std::optional<uint32_t> Cell = commonCell(Deref);
  uint64_t Stride = componentStride(Deref);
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
  uint64_t Stride = componentStride(Deref);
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

void Subgroup::executeMemory(const Inst &I) {
  auto BufferSize = [&](Place P, unsigned Lane) -> uint64_t {
    P.Offset = 0;
    TrackedMemory *Memory = memoryAt(P, 0, Lane);
    return Memory ? Memory->size() : 0;
  };
  Value First = I.operand(0);
  if (!First->isDeref() && !I.is(Op::GetSsboSize))
    return executeLowered(I);
  if (I.is(Op::CopyDeref) && copyCells(I))
    return;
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

} // namespace nir::exec
