// Loads, stores and atomics on shared memory, with bounds and race detection.

#include "TrackedMemory.h"

#include <cstring>

namespace nir::exec {

void TrackedMemory::track(size_t End) {
  if (End <= Bounds.size())
    return;
  size_t Size = std::min(std::max(End, 2 * Bounds.size()), Data.size());
  Bounds.resize(Size);
  Histories.resize(Size / PageBytes + 1);
}

TrackedMemory::History &TrackedMemory::historyAt(size_t Offset) {
  std::vector<History> &Page = Histories[Offset / PageBytes];
  if (Page.empty())
    Page.resize(PageBytes);
  return Page[Offset % PageBytes];
}

Datum TrackedMemory::peek(size_t Offset, unsigned Size) const {
  Datum Value;
  // A copy of a fixed size is much the quicker.
  if (Offset + sizeof(Value.Bits) <= Data.size())
    std::memcpy(&Value.Bits, &Data[Offset], sizeof(Value.Bits));
  else
    std::memcpy(&Value.Bits, &Data[Offset], Size);
  Value.Bits &= ~uint64_t{0} >> (64 - 8 * Size);
  if (!Writable)
    return Value;
  const ByteBound *B = &Bounds[Offset];
  Value.Bound = Clobbered ? Unbounded : B[0].Bound;
  for (unsigned I = 0; I < std::min(Size, MaxTracked); ++I) {
    bool SameFloat = B[I].FloatBytes == Size && B[I].Place == I;
    if (B[I].Bound != Value.Bound || (B[I].Bound > 0 && !SameFloat))
      Value.Bound = Unbounded;
  }
  return Value;
}

void TrackedMemory::poke(size_t Offset, unsigned Size, Datum Value,
                         bool IsFloat) {
  std::memcpy(&Data[Offset], &Value.Bits, Size);
  uint8_t FloatBytes = IsFloat || Value.Bound > 0 ? Size : 0;
  if (Clobbered)
    Value.Bound = Unbounded;
  for (unsigned I = 0; I < std::min(Size, MaxTracked); ++I)
    Bounds[Offset + I] = {Value.Bound, FloatBytes, static_cast<uint8_t>(I),
                          true};
}

bool TrackedMemory::racesWithWriter(const History &H, Stamp Who,
                                    bool IsAtomic) {
  bool Races = !Order->happensBefore(H.Writer, Who) ||
               (H.ManyWriters && H.Writer == Who);
  Contested->Raced |= Races;
  Contested->RacedWithoutAtomics |= Races && !(IsAtomic && H.Family != Plain);
  return Races;
}

bool TrackedMemory::isContested(size_t Offset, uint8_t Reader) const {
  return Offset < Contested->Readers.size() &&
         (Contested->Readers[Offset] & Reader);
}

void TrackedMemory::contest(size_t Offset, uint8_t Reader) {
  if (isContested(Offset, Reader))
    return;
  Contested->Readers.resize(Data.size());
  Contested->Readers[Offset] |= Reader;
  Contested->Grew = Contested->Raced = true;
  Contested->RacedWithoutAtomics |= Reader == ContestedBytes::ByLoad;
}

/// Returns whether the write races with an earlier one.
bool TrackedMemory::recordWrite(size_t Offset, uint8_t Family, Stamp Who,
                                bool Changes) {
  History &H = historyAt(Offset);
  for (Stamp Reader : H.Readers)
    if (Changes && (!Order->happensBefore(Reader, Who) ||
                    (Order->Repeats && Reader == Who)))
      contest(Offset, ContestedBytes::ByLoad);
  bool Races = racesWithWriter(H, Who, Family != Plain);
  if (Races && H.Family != Plain)
    contest(Offset, ContestedBytes::ByAtomic);
  H.ManyWriters = Races;
  H.Writer = Who;
  H.Family = Family;
  return Races;
}

Datum TrackedMemory::load(size_t Offset, unsigned Size, Stamp Who) {
  if (!Writable)
    return peek(Offset, Size);
  track(Offset + Size);
  Datum Value = peek(Offset, Size);
  for (size_t At = Offset; At < endOfTracked(Offset, Size); ++At) {
    History &H = historyAt(At);
    if (racesWithWriter(H, Who, false) ||
        isContested(At, ContestedBytes::ByLoad))
      Value.Bound = Unbounded;
    H.Readers[!Order->happensBefore(H.Readers[0], Who)] = Who;
  }
  return Value;
}

void TrackedMemory::store(size_t Offset, unsigned Size, Datum Value,
                          bool IsFloat, Stamp Who) {
  if (Value.HalvesBound > 0) {
    store(Offset, 2, {Value.Bits & 0xFFFF, Value.HalvesBound}, true, Who);
    store(Offset + 2, 2, {Value.Bits >> 16, Value.HalvesBound}, true, Who);
    return;
  }
  track(Offset + Size);
  Datum Old = peek(Offset, Size);
  bool Changes = Old.Bits != Value.Bits || Old.Bound > 0 || Value.Bound > 0;
  bool Races = false;
  for (size_t At = Offset; At < endOfTracked(Offset, Size); ++At)
    Races |= recordWrite(At, Plain, Who, Changes);
  // It does not matter who wins a race between stores of one value.
  if (Races)
    Value.Bound =
        Old.Bits == Value.Bits ? std::max(Old.Bound, Value.Bound) : Unbounded;
  poke(Offset, Size, Value, IsFloat);
}

Datum TrackedMemory::update(size_t Offset, unsigned Size, uint8_t Family,
                            Stamp Who, function_ref<Datum(Datum)> Update) {
  track(Offset + Size);
  Datum Old = peek(Offset, Size);
  Datum New = Update(Old);
  if (Order->Repeats) {
    Old.Bound = Unbounded;
    if (Update(New).Bits != New.Bits)
      New.Bound = Unbounded;
  }
  for (size_t At = Offset; At < endOfTracked(Offset, Size); ++At) {
    bool Commutes = Family != 0 && historyAt(At).Family == Family;
    bool Races = recordWrite(At, Family, Who, true);
    if (Races && !Commutes)
      New.Bound = Unbounded;
    if (Races || isContested(At, ContestedBytes::ByAtomic))
      Old.Bound = Unbounded;
  }
  poke(Offset, Size, New, false);
  return Old;
}

void TrackedMemory::clobber() {
  if (Clobbered || !Writable)
    return;
  Clobbered = true;
  track(Data.size());
  for (ByteBound &B : Bounds)
    B.Bound = Unbounded;
}

void TrackedMemory::moveTo(MutableArrayRef<uint8_t> Longer) {
  Data = Longer;
  if (std::exchange(Clobbered, false))
    clobber();
}

void TrackedMemory::reset() {
  Clobbered = false;
  Bounds.assign(Data.size(), {Unbounded});
  Histories.resize(Data.size() / PageBytes + 1);
  for (std::vector<History> &Page : Histories)
    Page.clear();
}

} // namespace nir::exec
