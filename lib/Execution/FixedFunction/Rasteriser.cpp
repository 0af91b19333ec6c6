// Takes a draw from vertices to pixels, calling on an engine for the shaders.

#include "ScreenPrimitive.h"

#include <cmath>

namespace nir::exec {
namespace {

Error shadeInstance(const Draw &Call, uint32_t Instance, GraphicsStages &Stages,
                    Geometry &Shaded) {
  uint32_t Base = Shaded.Vertices.size();
  Shaded.Vertices.resize(Base + Call.NumVertices);
  for (uint32_t First = 0; First < Call.NumVertices;
       First += Stages.subgroupSize()) {
    VertexWave Wave = {Call.FirstVertex + First, Instance, Base + First,
                       MutableArrayRef<ShadedVertex>(Shaded.Vertices)
                           .drop_front(Base + First)
                           .take_front(Stages.subgroupSize())};
    if (Error E = Stages.shadeVertices(Wave))
      return E;
  }
  unsigned Size = Call.verticesPerPrimitive();
  for (uint32_t Id = 0; Id < Call.NumVertices / Size; ++Id) {
    Primitive &P = Shaded.Primitives.emplace_back();
    P.Id = Id;
    for (unsigned I = 0; I < Size; ++I)
      P.Vertices.push_back(Base + Id * Size + I);
  }
  return Error::success();
}

/// Only a geometry shader sees the neighbours of a line or a triangle.
void dropAdjacency(Primitive &P) {
  if (P.Vertices.size() == 4)
    P.Vertices = {P.Vertices[1], P.Vertices[2]};
  else if (P.Vertices.size() == 6)
    P.Vertices = {P.Vertices[0], P.Vertices[2], P.Vertices[4]};
}

bool mayHaveEitherSign(Word Distance) {
  return Distance.Bound > 0 && !(std::abs(Distance.asFloat()) > Distance.Bound);
}

Word blendDualSource(Word First, Word Second, Word Destination) {
  float Product = Second.asFloat() * Destination.asFloat();
  float Bound =
      First.Bound + Second.Bound * std::abs(Destination.asFloat()) +
      Destination.Bound * (std::abs(Second.asFloat()) + Second.Bound) +
      (std::abs(First.asFloat()) + std::abs(Product)) * 0x1p-21F;
  return Word::ofFloat(First.asFloat() + Product,
                       std::isfinite(Bound) ? Bound : Unbounded);
}

void forgetPixel(Outputs &Results, size_t Pixel) {
  Results.Covered[Pixel] = true;
  Results.Candidates.erase(Pixel);
  for (std::vector<Word4> &Target : Results.Targets)
    for (Word &Channel : Target[Pixel])
      Channel.Bound = Unbounded;
  if (!Results.Depth.empty())
    Results.Depth[Pixel].Bound = Unbounded;
}

void forgetPicture(Outputs &Results) {
  for (size_t Pixel = 0; Pixel < Results.Covered.size(); ++Pixel)
    forgetPixel(Results, Pixel);
}

/// Draws one primitive.
class PrimitiveRasteriser {
public:
  PrimitiveRasteriser(const Draw &Call, const Geometry &Shaded,
                      const Primitive &P, GraphicsStages &Stages,
                      Outputs &Results)
      : Call(Call), Stages(Stages), Results(Results),
        NumVertices(std::min<size_t>(P.Vertices.size(), 3)) {
    for (unsigned I = 0; I < 3; ++I) {
      Wave.Vertices[I] = P.Vertices[std::min(I, NumVertices - 1)];
      Vertices[I] = &Shaded.Vertices[Wave.Vertices[I]];
    }
    Wave.PrimitiveId = P.Id;
  }

  Error run();

private:
  template <class Fn> std::array<Word, 3> atVertices(Fn Get) const {
    return {Get(*Vertices[0]), Get(*Vertices[1]), Get(*Vertices[2])};
  }
  bool isCulled();
  PixelCoverage coverage(uint32_t X, uint32_t Y) const;
  void addQuad(uint32_t X, uint32_t Y);
  void setUp(Fragment &F, uint32_t X, uint32_t Y) const;
  Error flush();
  Error scan();
  size_t pixelOf(const Fragment &F) const {
    return size_t{F.Y} * Call.Width + F.X;
  }
  void write(const Fragment &F);
  void writePerhaps(const Fragment &F, bool Survives);

  const Draw &Call;
  GraphicsStages &Stages;
  Outputs &Results;
  unsigned NumVertices;
  std::array<const ShadedVertex *, 3> Vertices;
  std::unique_ptr<ScreenPrimitive> Outline;
  FragmentWave Wave;
  unsigned NumQueued = 0;
  bool Doubtful = false;
};

bool PrimitiveRasteriser::isCulled() {
  for (size_t I = 0; I < Vertices[0]->CullDistances.size(); ++I) {
    auto Distances = atVertices([&](auto &V) { return V.CullDistances[I]; });
    if (llvm::any_of(Distances, mayHaveEitherSign))
      Doubtful = true;
    else if (llvm::all_of(Distances, [](Word D) { return D.asFloat() < 0; }))
      return true;
  }
  return false;
}

PixelCoverage PrimitiveRasteriser::coverage(uint32_t X, uint32_t Y) const {
  if (X >= Call.Width || Y >= Call.Height)
    return {};
  PixelCoverage Result = Outline->covers(X + 0.5, Y + 0.5);
  if (!Result.Inside && !Result.Doubtful)
    return {};
  for (size_t I = 0; I < Vertices[0]->ClipDistances.size(); ++I) {
    // Clipping makes new edges, which are snapped like any other.
    constexpr double SnappedWeight = 0x1p-8;
    Barycentrics B = Outline->at(X + 0.5, Y + 0.5);
    Word Distance =
        interpolate(B.Perspective, B.PerspectiveBound + SnappedWeight,
                    atVertices([&](auto &V) { return V.ClipDistances[I]; }));
    Result.Inside &= Distance.asFloat() >= 0;
    if (mayHaveEitherSign(Distance))
      Result.Doubtful = true;
    else if (Distance.asFloat() < 0)
      return {};
  }
  Result.Doubtful |= Doubtful;
  return Result;
}

void PrimitiveRasteriser::setUp(Fragment &F, uint32_t X, uint32_t Y) const {
  F.X = X;
  F.Y = Y;
  F.Center = Outline->at(X + 0.5, Y + 0.5);
  F.PointCoord = Outline->pointCoord(X + 0.5, Y + 0.5);
  auto Linear = [&](unsigned Channel) {
    return interpolate(F.Center.Linear, F.Center.LinearBound,
                       atVertices([&](auto &V) { return V.Window[Channel]; }));
  };
  F.Depth = F.Z = Linear(2);
  F.InverseW = Linear(3);
  // The shader may see its depth before or after the clamp.
  F.Z.Bound += std::abs(F.Z.asFloat() - std::clamp(F.Z.asFloat(), 0.F, 1.F));
  F.SecondColor = UnknownWord4;
  F.Colors.fill(UnknownWord4);
}

void PrimitiveRasteriser::addQuad(uint32_t X, uint32_t Y) {
  unsigned Inside = 0;
  unsigned Unsure = 0;
  for (unsigned I = 0; I < LanesPerQuad; ++I) {
    PixelCoverage C = coverage(X + I % 2, Y + I / 2);
    Inside |= C.Inside << I;
    Unsure |= C.Doubtful << I;
  }
  if (!Inside && !Unsure)
    return;
  for (unsigned I = 0; I < LanesPerQuad; ++I)
    setUp(Wave.Lanes[NumQueued + I], X + I % 2, Y + I / 2);
  Wave.Active |= 0xF << NumQueued;
  Wave.Covered |= Inside << NumQueued;
  Wave.Doubtful |= Unsure << NumQueued;
  NumQueued += LanesPerQuad;
}

void PrimitiveRasteriser::write(const Fragment &F) {
  size_t Pixel = pixelOf(F);
  Results.Covered[Pixel] = true;
  Results.Candidates.erase(Pixel);
  for (size_t I = 0; I < Call.Targets.size(); ++I) {
    const RenderTarget &Target = Call.Targets[I];
    const Word4 &Color = F.Colors[Target.Location];
    Word4 &Stored = Results.Targets[I][Pixel];
    for (unsigned C = 0; C < 4; ++C)
      if (Target.WriteMask >> C & 1)
        Stored[C] = Target.DualSource
                        ? blendDualSource(Color[C], F.SecondColor[C], Stored[C])
                        : Color[C];
  }
  if (Call.HasDepth)
    Results.Depth[Pixel] =
        Word::ofFloat(std::clamp(F.Depth.asFloat(), 0.F, 1.F), F.Depth.Bound);
}

/// For a fragment that a device may or may not discard.
void PrimitiveRasteriser::writePerhaps(const Fragment &F, bool Survives) {
  size_t Pixel = pixelOf(F);
  PixelValues Before = Results.valuesOfPixel(Pixel);
  std::vector<PixelValues> Candidates = std::move(Results.Candidates[Pixel]);
  if (Candidates.empty())
    Candidates.push_back(Before);
  write(F);
  Candidates.push_back(Results.valuesOfPixel(Pixel));
  if (!Survives) {
    for (size_t I = 0; I < 4 * Results.Targets.size(); ++I)
      Results.Targets[I / 4][Pixel][I % 4] = Before[I];
    if (Call.HasDepth)
      Results.Depth[Pixel] = Before.back();
  }
  forgetPixel(Results, Pixel);
  Results.Candidates[Pixel] = std::move(Candidates);
}

Error PrimitiveRasteriser::flush() {
  if (NumQueued == 0)
    return Error::success();
  LaneMask Inside = Wave.Covered;
  LaneMask OnEdge = Wave.Doubtful;
  if (Error E = Stages.shadeFragments(Wave))
    return E;
  for (unsigned Lane : LanesOf(Inside | OnEdge)) {
    const Fragment &F = Wave.Lanes[Lane];
    bool Survives = Wave.Covered >> Lane & 1;
    if ((Wave.Doubtful & ~OnEdge) >> Lane & 1)
      writePerhaps(F, Survives);
    else if (Survives)
      write(F);
    if (OnEdge >> Lane & 1)
      forgetPixel(Results, pixelOf(F));
  }
  Wave.Active = Wave.Covered = Wave.Doubtful = 0;
  NumQueued = 0;
  return Error::success();
}

Error PrimitiveRasteriser::scan() {
  Outline = ScreenPrimitive::create(
      ArrayRef<const ShadedVertex *>(Vertices).take_front(NumVertices));
  Wave.Weights = Outline.get();
  Wave.FrontFacing = Outline->isFrontFacing();
  auto QuadsAlong = [&](unsigned Axis, double Size) {
    auto [Low, High] = Outline->range(Axis);
    return std::pair<uint32_t, uint32_t>(
        std::clamp(Low, 0.0, Size) / 2,
        std::ceil(std::clamp(High, 0.0, Size) / 2));
  };
  auto [Left, Right] = QuadsAlong(0, Call.Width);
  auto [Top, Bottom] = QuadsAlong(1, Call.Height);
  for (uint32_t Y = Top; Y < Bottom; ++Y)
    for (uint32_t X = Left; X < Right; ++X) {
      addQuad(2 * X, 2 * Y);
      if (NumQueued == Stages.subgroupSize())
        if (Error E = flush())
          return E;
    }
  return flush();
}

Error PrimitiveRasteriser::run() {
  bool Finite = true;
  bool Trusted = true;
  for (const ShadedVertex *V : Vertices) {
    for (unsigned C : {0, 1, 3}) {
      Finite &= std::isfinite(V->Window[C].asFloat());
      Trusted &= V->Window[C].isKnown();
    }
    // Devices differ in where they cut a primitive that passes the eye.
    Trusted &= V->Window[3].asFloat() > V->Window[3].Bound;
  }
  if (isCulled())
    return Error::success();

  if (Finite)
    if (Error E = scan())
      return E;
  if (!Finite || !Trusted)
    forgetPicture(Results);
  return Error::success();
}

void clearAttachments(const Draw &Call, Outputs &Results) {
  size_t NumPixels = size_t{Call.Width} * Call.Height;
  Results.Covered.assign(NumPixels, false);
  for (const RenderTarget &Target : Call.Targets) {
    const auto &[R, G, B, A] = Target.Clear;
    Results.Targets.emplace_back(NumPixels,
                                 Word4{Word{R}, Word{G}, Word{B}, Word{A}});
  }
  if (Call.HasDepth)
    Results.Depth.assign(NumPixels, Word::ofFloat(1));
}

} // namespace

Error runDraw(const Draw &Call, GraphicsStages &Stages, Outputs &Results) {
  clearAttachments(Call, Results);
  Geometry Shaded;
  for (uint32_t Instance = 0; Instance < Call.NumInstances; ++Instance)
    if (Error E = shadeInstance(Call, Instance, Stages, Shaded))
      return E;
  if (Error E = Stages.expandPrimitives(Shaded))
    return E;
  llvm::for_each(Shaded.Primitives, dropAdjacency);
  for (const Primitive &P : Shaded.Primitives)
    if (Error E = PrimitiveRasteriser(Call, Shaded, P, Stages, Results).run())
      return E;
  if (Shaded.Unknown)
    forgetPicture(Results);
  return Error::success();
}

} // namespace nir::exec
