// How an instruction reads its sources and writes its results.

#include "Warp.h"
#include "nir/Target/Mali/Valhall/Immediates.h"

#include <numeric>

namespace nir::valhall::sim {

static uint64_t readSpecial(SpecialValue Value, const Warp &W) {
  unsigned Target = unsigned(Value) - unsigned(SpecialValue::BlendDescriptor0);
  if (Target < exec::MaxRenderTargets)
    return BlendDescriptorTag + Target;
  switch (Value) {
  case SpecialValue::ThreadLocalPointer:
    return addressOf(Region::ThreadLocal);
  case SpecialValue::WorkgroupLocalPointer:
    return addressOf(Region::Shared);
  case SpecialValue::Sample:
    return addressOf(Region::SamplePositions);
  case SpecialValue::ProgramCounter:
    return 8 * (W.Pc + 1);
  default:
    return uint64_t(Garbage) << 32 | Garbage;
  }
}

Lanes Step::fetchWord(Source S, unsigned Word) const {
  unsigned Index = S.Index + Word;
  Lanes Values;
  switch (S.Kind) {
  case SourceKind::Register:
    return W.Registers[Index];
  case SourceKind::Uniform:
    Values.fill(L.Uniforms[Index]);
    break;
  case SourceKind::Immediate:
    Values.fill(ImmediateTable[Index]);
    break;
  case SourceKind::Special:
    Values.fill(readSpecial(S.specialValue(), W) >> Index % 2 * 32);
    if (Index == Source::special(SpecialValue::LaneId).Index)
      std::iota(Values.begin(), Values.end(), 0);
    break;
  }
  return Values;
}

const Lanes &Step::modifiedSource(unsigned Number) {
  Source S = I.Sources[Number];
  Lanes &Values = Scratch[Number] = fetchWord(S, 0);
  if (S.Swz == Swizzle::None && !S.Neg && !S.Abs && !S.Not)
    return Values;
  if (S.isRegister() || S.Kind == SourceKind::Special)
    applyModifiers(Values, S, Info.Sources[Number]);
  else
    Values.fill(applyModifiers(Values[0], S, Info.Sources[Number]));
  return Values;
}

std::array<uint64_t, WarpSize> Step::source64(unsigned Number) {
  Source S = I.Sources[Number];
  const SourceInfo &Shape = Info.Sources[Number];
  const Lanes &Low = source(Number);
  std::array<uint64_t, WarpSize> Values;
  if (Shape.Words == 1 || S.Swz != Swizzle::None) {
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      Values[Lane] = extendInteger(Low[Lane], 32, Shape.Signed);
    return Values;
  }
  Lanes High = fetchWord(S, 1);
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Values[Lane] = uint64_t(S.Not ? ~High[Lane] : High[Lane]) << 32 | Low[Lane];
  return Values;
}

Expected<uint32_t> Step::uniformValue(const Lanes &Values,
                                      const char *What) const {
  LaneMask Deciding = realLanes();
  uint32_t First = Values[std::countr_zero(Deciding ? Deciding : W.Running)];
  for (unsigned Lane : LanesOf(Deciding))
    if (Values[Lane] != First)
      return makeError(Twine(What) + " differs between lanes");
  return First;
}

Error Step::requireQuads() const {
  if (W.Running & W.Orphaned)
    return makeError("needs helper lanes that an earlier .discard has ended");
  return Error::success();
}

void Step::write(unsigned Word, const Lanes &Values) {
  Lanes &Register = W.Registers[I.Dest.First + Word];
  uint32_t Bits = I.Mask == WriteMask::All   ? ~0u
                  : I.Mask == WriteMask::Low ? 0xFFFF
                                             : 0xFFFF0000;
  if (W.Running == 0xFFFF && Bits == ~0u) {
    Register = Values;
    return;
  }
  for (unsigned Lane : LanesOf(W.Running))
    Register[Lane] = (Register[Lane] & ~Bits) | (Values[Lane] & Bits);
}

void Step::writeComponents(unsigned Lane, ArrayRef<uint32_t> Components,
                           bool Packed) {
  for (unsigned Word = 0; Word < I.Dest.Count; ++Word) {
    auto Half = [&](unsigned C) {
      return (C < Components.size() ? Components[C] : Garbage) & 0xFFFF;
    };
    W.Registers[I.Dest.First + Word][Lane] =
        Packed ? Half(2 * Word) | Half(2 * Word + 1) << 16 : Components[Word];
  }
}

void Step::writeFormatted(unsigned Lane, const Word4 &Value) {
  RegisterFormat Format = I.get(field::Format);
  std::array<uint32_t, 4> Components;
  for (unsigned C = 0; C < 4; ++C)
    Components[C] = Format == RegisterFormat::F16
                        ? Fp16.encode(Value[C].asFloat())
                        : Value[C].Bits;
  writeComponents(Lane,
                  {Components.data(), numComponents(I.get(field::Vector))},
                  is16Bit(Format));
}

Word4 Step::readFormatted(unsigned Lane, unsigned FirstRegister) const {
  RegisterFormat Format = I.get(field::Format);
  Word4 Value = {{{Garbage}, {Garbage}, {Garbage}, {Garbage}}};
  for (unsigned C = 0; C < numComponents(I.get(field::Vector)); ++C) {
    if (!is16Bit(Format)) {
      Value[C].Bits = W.Registers[FirstRegister + C][Lane];
      continue;
    }
    uint16_t Half = W.Registers[FirstRegister + C / 2][Lane] >> C % 2 * 16;
    Value[C].Bits =
        Format == RegisterFormat::F16
            ? widenHalfFloat(Half)
            : extendInteger(Half, 16, Format == RegisterFormat::S16);
  }
  return Value;
}

} // namespace nir::valhall::sim
