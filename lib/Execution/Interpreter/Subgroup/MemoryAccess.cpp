// Loads, stores and atomics: on places, and through derefs.

#include "../../Layout.h"
#include "Subgroup.h"

#include "nir/IR/Deref.h"

#include <cstring>

namespace nir::exec {
namespace {

std::string nameOfBinding(const Variable &Var) {
  return std::to_string(Var.Decor.Set) + "." +
         std::to_string(Var.Decor.Binding);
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
  if (P.Kind == Mode::Global && Size && P.Offset % Size)
    noteHazard("uses an address that is not aligned");
  uint32_t Index = P.Region - Place::FirstMemory;
  TrackedMemory &Memory = M->Memories[Index];
  bool IsBuffer = Index != M->pushConstantMemory();
  if (P.Offset + Size <= Memory.size() ||
      (IsBuffer && P.InRange && M->lengthen(Index, P.Offset + Size))) {
    if (!Size)
      M->Measured.insert(Index);
    uint64_t &Used = M->Facts.UsedBytes[Index];
    Used = Size ? std::max(Used, P.Offset + Size) : Memory.size();
    return &Memory;
  }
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
  } else if (Code.isOwnMemory(P.Kind) && !P.InBytes) {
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
  if (Code.isOwnMemory(P.Kind) && !P.InBytes) {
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

/// Most loads are from one buffer that nobody writes, and within it. Returns
/// whether this is such a load.
bool Subgroup::loadUnchanging(Value Deref, uint64_t Distance, unsigned Bits,
                              Register &Result) {
  const Register &Places = reg(Deref);
  uint32_t Region = placeOf(Deref, *LanesOf(Active)).Region;
  uint32_t Index = Region - Place::FirstMemory;
  if (!hasExplicitLayout(Deref->mode()) || Index >= M->Memories.size() ||
      M->Memories[Index].isWritable() || (Places.Inexact & Active))
    return false;
  ArrayRef<uint8_t> Data = M->Memories[Index].bytes();
  uint64_t Start = Place::encode(Region, 0);
  // A place in another region, or beyond an array, is a long way off.
  uint64_t Last = 0;
  for (unsigned Lane : LanesOf(Active))
    Last = std::max(Last, Places.Bits[Lane] - Start);
  // Eight bytes are read, whatever the size.
  if (Last >= Data.size() || Last + Distance + sizeof(uint64_t) > Data.size())
    return false;
  for (unsigned Lane : LanesOf(Active)) {
    uint64_t Loaded;
    std::memcpy(&Loaded, &Data[Places.Bits[Lane] - Start + Distance],
                sizeof(Loaded));
    Result.Bits[Lane] = Loaded & maskOfSize(Bits);
  }
  Result.trust(Active);
  uint64_t &Used = M->Facts.UsedBytes[Index];
  Used = std::max(Used, Last + Distance + bytesOfBits(Bits));
  M->Facts.AccessesVary |= (Unsure & Active) != 0;
  return true;
}

/// One scalar for each active lane, at a distance from where `Deref` points.
void Subgroup::loadLanes(Value Deref, uint64_t Distance, unsigned Bits,
                         Register &Result) {
  if (loadUnchanging(Deref, Distance, Bits, Result))
    return;
  bool LoadOnce = isReadOnly(Deref->mode()) && Deref->mode() != Mode::Input &&
                  reg(Deref).isUniform(Active);
  for (unsigned Lane : LanesOf(Active)) {
    Datum Loaded = load(placeOf(Deref, Lane).at(Distance), Bits, Lane);
    if (LoadOnce && Loaded.isExact())
      return Result.fill(writeMask(), Loaded.Bits);
    Result.set(Lane, Loaded);
  }
}

void Subgroup::storeLanes(Value Deref, uint64_t Distance, const Type &Ty,
                          const Register &From) {
  if (std::optional<uint32_t> Cell = commonCell(Deref))
    return Cells[*Cell + Distance].assign(writeMask(), From);
  for (unsigned Lane : LanesOf(Active))
    store(placeOf(Deref, Lane).at(Distance), Ty.BitSize, From.get(Lane),
          Ty.Kind == TypeKind::Float, Lane);
}

/// Copies the parts that lie at these distances within the operands of `I`.
void Subgroup::copy(const Inst &I, const Type &ToType, uint64_t ToDistance,
                    const Type &FromType, uint64_t FromDistance) {
  if (ToType.isScalar()) {
    Register Moved;
    loadLanes(I.operand(1), FromDistance, FromType.BitSize, Moved);
    return storeLanes(I.operand(0), ToDistance, ToType, Moved);
  }
  bool ToIsExplicit = hasExplicitLayout(I.operand(0)->mode());
  bool FromIsExplicit = hasExplicitLayout(I.operand(1)->mode());
  for (uint32_t Child = 0; Child < ToType.numChildren(); ++Child)
    copy(I, ToType.child(Child),
         ToDistance + offsetOfChild(ToType, Child, ToIsExplicit),
         FromType.child(Child),
         FromDistance + offsetOfChild(FromType, Child, FromIsExplicit));
}

/// Made-up memory behind an address suits every type that may lie there. This
/// finds the addresses in it that have turned out to be in the way of data, and
/// those that break a promise of alignment.
void Subgroup::checkPointers(Value Deref) {
  if (Deref->mode() != Mode::Global)
    return;
  if (const Inst &Root = rootOf(Deref); Root.is(Op::DerefCast))
    for (unsigned Lane : LanesOf(Active))
      if (placeOf(Root, Lane).Offset % (1U << Root.get(attr::AlignLog2)) !=
          Root.get(attr::AlignOffset))
        noteHazard("uses an address that is not aligned");
  const Type &Ty = Deref->type();
  if (!Ty.leaf().BitSize || Ty.leaf().BitSize == 64 || isWordPair(Ty) ||
      (Deref->is(Op::DerefArray) && isWordPair(Deref->operand(0)->type())))
    return;
  uint64_t Size = uint64_t{Ty.NumScalars} * bytesOfBits(Ty.leaf().BitSize);
  for (unsigned Lane : LanesOf(Active)) {
    Place P = placeOf(Deref, Lane);
    uint32_t Holder = P.Region - Place::FirstMemory;
    for (auto Link = M->Links.lower_bound(
             {Holder, std::max<uint64_t>(P.Offset, 7) - 7});
         Link != M->Links.end() && *Link < std::pair(Holder, P.Offset + Size);
         Link = M->Links.erase(Link))
      M->Facts.MistakenPointers.push_back(*Link);
  }
}

/// The cell of the invocation's own that all active lanes point to, if any.
std::optional<uint32_t> Subgroup::findCommonCell(Value Deref) {
  if (!Code.isOwnMemory(Deref->mode()) || !reg(Deref).isUniform(Active))
    return std::nullopt;
  Place P = placeOf(Deref, *LanesOf(Active));
  return P.InRange ? std::optional<uint32_t>(P.Offset) : std::nullopt;
}

/// Runs a copy for all lanes at once, if it is into such cells, from others or
/// from a table.
bool Subgroup::copyCells(const Inst &I) {
  std::optional<uint32_t> To = commonCell(I.operand(0));
  if (!To)
    return false;
  Value Source = I.operand(1);
  uint32_t Count = Source->type().NumScalars;
  if (std::optional<uint32_t> From = commonCell(Source)) {
    for (uint32_t C = 0; C < Count; ++C)
      Cells[*To + C].assign(writeMask(), Cells[*From + C]);
    return true;
  }
  if (!Source->is(Op::DerefVar) || Source->mode() != Mode::Constant ||
      Source->variable().Initializer.size() < Count)
    return false;
  for (uint32_t C = 0; C < Count; ++C)
    Cells[*To + C].fill(writeMask(), Source->variable().Initializer[C]);
  return true;
}

void Subgroup::relaxResult(const Inst &I) {
  if ((flagsOf(I) & flag::Relaxed) && I.bitSize() == 32)
    for (unsigned C = 0; C < I.numComponents(); ++C)
      for (unsigned Lane : LanesOf(Active))
        result(I, C).set(Lane, relaxPrecision(result(I, C).get(Lane)));
}

void Subgroup::executeLoadDeref(const Inst &I) {
  Value Deref = I.operand(0);
  if (std::optional<uint32_t> Cell = commonCell(Deref)) {
    for (unsigned C = 0; C < I.numComponents(); ++C)
      result(I, C).assign(writeMask(), Cells[*Cell + C]);
  } else {
    checkPointers(Deref);
    uint64_t Stride = componentStride(Deref);
    for (unsigned C = 0; C < I.numComponents(); ++C)
      loadLanes(Deref, C * Stride, I.bitSize(), result(I, C));
  }
  // A cell has no size, so one that was never set has all of the assumed bits.
  for (unsigned C = 0; M->UndefinedBits && C < I.numComponents(); ++C)
    for (uint64_t &Bits : result(I, C).Bits)
      Bits &= maskOfSize(I.bitSize());
  if (I.hasFlag(flag::Relaxed) && Deref->type().leaf().Kind == TypeKind::Float)
    relaxResult(I);
}

void Subgroup::executeStoreDeref(const Inst &I) {
  Value Deref = I.operand(0);
  std::optional<uint32_t> Cell = commonCell(Deref);
  if (!Cell)
    checkPointers(Deref);
  for (unsigned C = 0; C + 1 < I.numOperands(); ++C) {
    Value V = I.operand(C + 1);
    if (Cell) {
      V.isUndef() ? makeUndefined(Cells[*Cell + C], Active)
                  : Cells[*Cell + C].assign(writeMask(), reg(V));
      continue;
    }
    uint64_t Distance = C * componentStride(Deref);
    if (!V.isUndef()) {
      storeLanes(Deref, Distance, Deref->type().leaf(), reg(V));
      continue;
    }
    Register Old;
    loadLanes(Deref, Distance, V.bitSize(), Old);
    Old.forget(AllLanes);
    storeLanes(Deref, Distance, Deref->type().leaf(), Old);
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
  for (Value V : I.operands())
    if (V->isDeref() && !I.is(Op::DerefArrayLength))
      checkPointers(V);
  if (I.is(Op::CopyDeref)) {
    if (!copyCells(I))
      copy(I, First->type(), 0, I.operand(1)->type(), 0);
    return;
  }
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
    } else {
      result(I).set(Lane, atomic(I, P, I.operands().drop_front(), Lane));
    }
  }
}

} // namespace nir::exec
