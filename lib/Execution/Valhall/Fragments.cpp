// What only fragment programs do: load varyings, discard, and write pixels.

#include "Descriptors.h"

#include <cstring>

namespace nir::valhall::sim {
namespace {

enum SpecialVarying : uint32_t { PointCoord = 0, FragCoordW = 2, FragCoordZ };

/// Ends whole quads in which no lane has coverage any more.
void dropCoverage(Warp &W, LaneMask Dropped) {
  W.Helpers |= Dropped;
  LaneMask Needed = quadsOf((W.Running | W.Parked) & ~W.Helpers);
  W.Running &= Needed;
  W.Parked &= Needed;
}

/// With one sample, the centroid and the sample are the centre.
exec::Barycentrics weightsAt(const Step &S, unsigned Lane, uint32_t Source) {
  const exec::Fragment &F = S.W.Fragments->Lanes[Lane];
  if (S.I.get(field::Sample) != SampleMode::Explicit)
    return F.Center;
  return S.W.Fragments->Weights->at(F.X + fromFixed88(Source),
                                    F.Y + fromFixed88(Source >> 16));
}

Error storePosition(Step &S) {
  const Lanes &Source = S.source(0);
  if (S.I.get(field::Sample) <= SampleMode::Centroid)
    for (unsigned Lane : LanesOf(S.realLanes()))
      if (Source[Lane] != FullCoverage)
        return makeError("source 0 must be the preloaded value of r61");
  for (unsigned Lane : LanesOf(S.W.Running))
    S.W.Position[Lane] = weightsAt(S, Lane, Source[Lane]).Perspective;
  return Error::success();
}

/// One of the four floats of the position, which are linear on the screen.
exec::Word interpolateWindow(const Step &S, const exec::Barycentrics &At,
                             unsigned Channel) {
  double Sum = 0;
  for (unsigned V = 0; V < 3; ++V) {
    float Corner;
    size_t Index = positionIndex(S.W.Fragments->Vertices[V]);
    std::memcpy(&Corner, S.L.Positions->record(Index) + 4 * Channel, 4);
    Sum += At.Linear[V] * Corner;
  }
  return exec::Word::ofFloat(Sum);
}

Error loadSpecialVarying(Step &S) {
  uint32_t Which = S.I.get(field::SpecialVarying);
  if (Which == PointCoord ? S.I.get(field::Sample) == SampleMode::Explicit
                          : Which != FragCoordW && Which != FragCoordZ)
    return S.unmodelled();
  Lanes Source = S.source(0);
  for (unsigned Lane : LanesOf(S.W.Running)) {
    auto [U, V] = S.W.Fragments->Lanes[Lane].PointCoord;
    Word4 Value = {U, V};
    if (Which != PointCoord)
      Value = {interpolateWindow(S, weightsAt(S, Lane, Source[Lane]),
                                 Which == FragCoordZ ? 2 : 3)};
    S.writeFormatted(Lane, Value);
  }
  return Error::success();
}

/// Where a load finds its components in a vertex's record, and in what form.
struct VaryingPlace {
  uint32_t Offset;
  VaryingFormat Stored;
  bool Packed; ///< The registers take 16 bits a component.
};

Expected<VaryingPlace> findVarying(Step &S) {
  const Instruction &I = S.I;
  Expected<uint32_t> Operand =
      S.Info.NumSources > S.Info.has(field::Update)
          ? S.uniformValue(S.source(S.Info.NumSources - 1), "the varying")
      : S.Info.has(field::Table)
          ? tableOfField(I.get(field::Table)) << 24 | I.get(field::Index)
      : S.Info.has(field::FlatOffset) ? I.get(field::FlatOffset)
                                      : I.get(field::VaryingOffset);
  if (!Operand)
    return Operand.takeError();
  if (S.Info.has(field::Stored))
    return VaryingPlace{*Operand, I.get(field::Stored),
                        S.Info.ElementBits == 16};
  bool Packed = is16Bit(I.get(field::Format));
  if (I.Op == Opcode::LD_VAR_BUF_FLAT_IMM || I.Op == Opcode::LD_VAR_BUF_FLAT)
    return VaryingPlace{*Operand,
                        Packed ? VaryingFormat::Flat16 : VaryingFormat::Flat32,
                        Packed};
  if (*Operand >= S.L.Tables.Varyings.size())
    return makeError("the handle is not that of a varying");
  const Varying &V = S.L.Tables.Varyings[*Operand];
  if (isFlat(V.Format) == interpolates(I))
    return makeError("the varying is interpolated in another way");
  return VaryingPlace{V.Offset, V.Format, Packed};
}

Error loadVarying(Step &S) {
  Expected<VaryingPlace> Place = findVarying(S);
  if (!Place)
    return Place.takeError();
  unsigned Count = numComponents(S.I.get(field::Vector));
  unsigned Size = is16Bit(Place->Stored) ? 2 : 4;
  if (isFlat(Place->Stored) && Place->Packed != (Size == 2))
    return S.unmodelled();
  if (Place->Offset % Size ||
      uint64_t(Place->Offset) + Count * Size > S.L.Vertices->RecordBytes)
    return makeError("the vertex shader has no varying at byte " +
                     Twine(Place->Offset));

  uint32_t Corners[4][3] = {};
  for (unsigned C = 0; C < Count; ++C)
    for (unsigned V = 0; V < 3; ++V)
      std::memcpy(&Corners[C][V],
                  S.L.Vertices->record(S.W.Fragments->Vertices[V]) +
                      Place->Offset + C * Size,
                  Size);
  auto Interpolate = [&](unsigned C, unsigned Lane) {
    double Sum = -0.0;
    for (unsigned V = 0; V < 3; ++V)
      if (double Weight = S.W.Position[Lane][V]; Weight != 0)
        Sum += Weight * (Size == 2 ? Fp16 : Fp32).decode(Corners[C][V]);
    return (Place->Packed ? Fp16 : Fp32).encode(Sum);
  };
  for (unsigned Lane : LanesOf(S.W.Running)) {
    uint32_t Components[4];
    for (unsigned C = 0; C < Count; ++C)
      Components[C] =
          isFlat(Place->Stored) ? Corners[C][0] : Interpolate(C, Lane);
    S.writeComponents(Lane, {Components, Count}, Place->Packed);
  }
  return Error::success();
}

/// ATEST and ZS_EMIT return the coverage that is left.
void testCoverage(Step &S, unsigned CoverageSource) {
  Lanes Coverage = S.source(CoverageSource);
  LaneMask Failed = 0;
  for (unsigned Lane : LanesOf(S.W.Running)) {
    Coverage[Lane] &= S.realLanes() >> Lane & 1;
    Failed |= !Coverage[Lane] << Lane;
  }
  S.write(0, Coverage);
  S.W.Tested |= S.W.Running;
  dropCoverage(S.W, Failed);
}

Error blend(Step &S) {
  Expected<uint32_t> Descriptor = S.uniformValue(S.source(0), "the descriptor");
  if (!Descriptor)
    return Descriptor.takeError();
  uint32_t Target = *Descriptor - BlendDescriptorTag;
  if (Target >= exec::MaxRenderTargets)
    return makeError("source 0 is not a blend descriptor");
  constexpr unsigned SecondColorRegister = 4;
  const Lanes &Coverage = S.source(1);
  for (unsigned Lane : LanesOf(S.realLanes())) {
    if (!(Coverage[Lane] & 1))
      continue;
    exec::Fragment &F = S.W.Fragments->Lanes[Lane];
    F.Colors[Target] = S.readFormatted(Lane, S.I.Staging.First);
    if (Target == 0)
      F.SecondColor = S.readFormatted(Lane, SecondColorRegister);
  }
  return Error::success();
}

} // namespace

Error executeVarying(Step &S) {
  if (Error E = S.W.Pending.addVaryingLoad(S.I, S.W.Running))
    return E;
  if (S.I.Op == Opcode::LD_VAR_SPECIAL)
    return loadSpecialVarying(S);
  if (interpolates(S.I) && overwritesPosition(S.I))
    if (Error E = storePosition(S))
      return E;
  return loadVarying(S);
}

Error executeDiscard(Step &S) {
  Condition Which = S.I.get(field::Compare);
  if (Which == Condition::Total)
    return S.unmodelled();
  if (S.W.Running & S.W.Tested)
    return makeError("a discard must come before ATEST");
  FloatFormat Format = FloatFormat::of(32, S.L.Description.Denormals);
  const Lanes &A = S.source(0), &B = S.source(1);
  LaneMask Discarded = 0;
  for (unsigned Lane : LanesOf(S.W.Running))
    Discarded |= holds(Which, Format.decode(A[Lane]), Format.decode(B[Lane]))
                 << Lane;
  dropCoverage(S.W, Discarded);
  return Error::success();
}

Error executeFragmentOutput(Step &S) {
  if (S.I.Op == Opcode::ATEST) {
    testCoverage(S, 0);
    return Error::success();
  }
  if (S.I.Op != Opcode::BLEND && S.I.Op != Opcode::ZS_EMIT)
    return S.unmodelled();
  if (S.realLanes() & ~S.W.Tested)
    return makeError("ATEST must come first");
  if (S.I.Op == Opcode::BLEND)
    return blend(S);
  const Lanes &Depths = S.source(0);
  for (unsigned Lane : LanesOf(S.I.get(field::Depth) ? S.realLanes() : 0u))
    S.W.Fragments->Lanes[Lane].Depth = {Depths[Lane]};
  testCoverage(S, 2);
  return Error::success();
}

} // namespace nir::valhall::sim
