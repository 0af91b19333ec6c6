// Subdivides a patch. Triangles and quads are both built from rows of points,
// with the band between two rows filled by triangles.

#include "Tessellator.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace nir::exec {
namespace {

/// Ascending positions from 0 to 1 that cut an edge into segments.
using Cuts = std::vector<double>;
using DomainPoint = std::array<double, 2>;

float clampLevel(float Level, TessellatorMode::Spacing Kind) {
  constexpr float MaxLevel = 64;
  float Low = Kind == TessellatorMode::FractionalEven ? 2 : 1;
  float High = Kind == TessellatorMode::FractionalOdd ? MaxLevel - 1 : MaxLevel;
  return std::isnan(Level) ? Low : std::clamp(Level, Low, High);
}

unsigned countSegments(float Level, TessellatorMode::Spacing Kind) {
  unsigned Count = std::ceil(clampLevel(Level, Kind));
  if (Kind == TessellatorMode::Equal)
    return Count;
  return Count + (Count % 2 != (Kind == TessellatorMode::FractionalOdd));
}

class PatchDivider {
public:
  explicit PatchDivider(const TessellatorMode &Mode) : Mode(Mode) {}
  Tessellation run(const Word4 &Outer, const std::array<Word, 2> &Inner);

private:
  /// Points along one side, each with its position for matching up two rows.
  using Row = std::vector<std::pair<double, uint32_t>>;

  Cuts cut(Word Level, TessellatorMode::Spacing Kind);
  Cuts cutInner(Word Level);
  uint32_t vertex(DomainPoint P);
  Row row(ArrayRef<double> Positions, unsigned Inset, DomainPoint From,
          DomainPoint To);
  void triangle(uint32_t A, uint32_t B, uint32_t C);
  void stitch(const Row &A, const Row &B);
  void divideIsolines(const Word4 &Outer);
  void divideTriangle(const Word4 &Outer, Word Inner);
  void divideQuad(const Word4 &Outer, const std::array<Word, 2> &Inner);

  const TessellatorMode &Mode;
  Tessellation Result;
  std::map<std::array<float, 3>, uint32_t> VertexIds;
};

Cuts PatchDivider::cut(Word Level, TessellatorMode::Spacing Kind) {
  float Value = Level.asFloat();
  unsigned Count = countSegments(Value, Kind);
  Result.Unstable |= countSegments(Value - Level.Bound, Kind) != Count ||
                     countSegments(Value + Level.Bound, Kind) != Count;
  double Whole =
      Kind == TessellatorMode::Equal ? Count : clampLevel(Value, Kind);
  Result.Unique &= Whole == Count;
  // A fractional level makes two shorter segments, which go in the middle.
  Cuts Positions(Count + 1, 0.5);
  for (unsigned I = 0; 2 * I < Count; ++I) {
    bool BordersMiddle = Count % 2 == 1 && 2 * I + 1 == Count;
    double T = BordersMiddle ? 0.5 - 0.5 / Whole : I / Whole;
    // On a grid, so that 1 - T is exact and shared edges meet.
    Positions[I] = std::round(T * 0x1p23) * 0x1p-23;
    Positions[Count - I] = 1 - Positions[I];
  }
  return Positions;
}

/// An inner level of one counts as slightly more, if anything is divided.
Cuts PatchDivider::cutInner(Word Level) {
  Cuts Positions = cut(Level, Mode.Segments);
  return Positions.size() > 2 ? Positions
                              : cut(Word::ofFloat(1 + 0x1p-16F), Mode.Segments);
}

uint32_t PatchDivider::vertex(DomainPoint P) {
  auto Snap = [](double X) -> float {
    return std::round(X * 0x1p23) * 0x1p-23;
  };
  std::array<float, 3> Coord = {Snap(P[0]), Snap(P[1]), 0};
  if (Mode.Domain == TessellatorMode::Triangles)
    Coord[2] = 1 - Coord[0] - Coord[1];
  auto [Entry, IsNew] = VertexIds.try_emplace(Coord, Result.Vertices.size());
  if (IsNew)
    Result.Vertices.push_back(Coord);
  return Entry->second;
}

/// The positions less `Inset` at each end, stretched from `From` to `To`.
PatchDivider::Row PatchDivider::row(ArrayRef<double> Positions, unsigned Inset,
                                    DomainPoint From, DomainPoint To) {
  Positions = Positions.drop_front(Inset).drop_back(Inset);
  double Span = Positions.back() - Positions.front();
  Row Points;
  for (double T : Positions) {
    double Share = Span > 0 ? (T - Positions.front()) / Span : 0;
    Points.emplace_back(T, vertex({std::lerp(From[0], To[0], Share),
                                   std::lerp(From[1], To[1], Share)}));
  }
  return Points;
}

void PatchDivider::triangle(uint32_t A, uint32_t B, uint32_t C) {
  const auto &V = Result.Vertices;
  float Area = (V[B][0] - V[A][0]) * (V[C][1] - V[A][1]) -
               (V[C][0] - V[A][0]) * (V[B][1] - V[A][1]);
  if ((Area > 0) != Mode.Clockwise)
    std::swap(B, C);
  Result.Primitives.push_back({A, B, C});
}

void PatchDivider::stitch(const Row &A, const Row &B) {
  for (size_t I = 0, J = 0; I + 1 < A.size() || J + 1 < B.size();) {
    bool AdvanceA = J + 1 == B.size() ||
                    (I + 1 < A.size() && A[I].first + A[I + 1].first <=
                                             B[J].first + B[J + 1].first);
    uint32_t FromA = A[I].second;
    uint32_t FromB = B[J].second;
    triangle(FromA, FromB, AdvanceA ? A[++I].second : B[++J].second);
  }
}

void PatchDivider::divideIsolines(const Word4 &Outer) {
  Cuts Lines = cut(Outer[0], TessellatorMode::Equal);
  Cuts Along = cut(Outer[1], Mode.Segments);
  Lines.pop_back();
  for (double V : Lines) {
    Row Points = row(Along, 0, {0, V}, {1, V});
    for (size_t I = 0; I + 1 < Points.size(); ++I)
      Result.Primitives.push_back({Points[I].second, Points[I + 1].second});
  }
}

void PatchDivider::divideTriangle(const Word4 &Outer, Word Inner) {
  // The side opposite corner `Side` of the ring whose ends are cut off at T.
  auto SideOf = [&](const Cuts &Positions, unsigned Ring, unsigned Side) {
    double Near = Positions[Ring] * 2 / 3;
    double Far = 2 * Ring + 1 == Positions.size() ? Near : 1 - 2 * Near;
    DomainPoint Corners[3] = {{Far, Near}, {Near, Far}, {Near, Near}};
    return row(Positions, Ring, Corners[(Side + 1) % 3],
               Corners[(Side + 2) % 3]);
  };
  std::array<Row, 3> Ring;
  for (unsigned Side = 0; Side < 3; ++Side)
    Ring[Side] = SideOf(cut(Outer[Side], Mode.Segments), 0, Side);
  if (Result.Vertices.size() > 3 || cut(Inner, Mode.Segments).size() > 2) {
    Result.Unique &= Mode.Points;
    Cuts Positions = cutInner(Inner);
    for (unsigned Depth = 1; 2 * Depth < Positions.size(); ++Depth)
      for (unsigned Side = 0; Side < 3; ++Side) {
        Row Next = SideOf(Positions, Depth, Side);
        stitch(Ring[Side], Next);
        Ring[Side] = std::move(Next);
      }
  }
  if (Ring[0].size() == 2)
    triangle(Ring[1][1].second, Ring[2][1].second, Ring[0][1].second);
}

void PatchDivider::divideQuad(const Word4 &Outer,
                              const std::array<Word, 2> &Inner) {
  Result.Unique &= Mode.Points;
  auto OuterCuts = [&](unsigned Side) {
    return cut(Outer[Side], Mode.Segments);
  };
  Row Left = row(OuterCuts(0), 0, {0, 0}, {0, 1});
  Row Top = row(OuterCuts(1), 0, {0, 0}, {1, 0});
  Row Right = row(OuterCuts(2), 0, {1, 0}, {1, 1});
  Row Bottom = row(OuterCuts(3), 0, {0, 1}, {1, 1});
  auto IsWhole = [&](Word Level) {
    return cut(Level, Mode.Segments).size() == 2;
  };
  if (Result.Vertices.size() == 4 && llvm::all_of(Inner, IsWhole))
    return stitch(Top, Bottom);

  Cuts U = cutInner(Inner[0]);
  Cuts V = cutInner(Inner[1]);
  auto Across = [&](double At) {
    return row(U, 1, {U[1], At}, {1 - U[1], At});
  };
  auto Down = [&](double At) { return row(V, 1, {At, V[1]}, {At, 1 - V[1]}); };
  stitch(Left, Down(U[1]));
  stitch(Top, Across(V[1]));
  stitch(Right, Down(1 - U[1]));
  stitch(Bottom, Across(1 - V[1]));
  for (size_t I = 1; I + 2 < V.size(); ++I)
    stitch(Across(V[I]), Across(V[I + 1]));
}

Tessellation PatchDivider::run(const Word4 &Outer,
                               const std::array<Word, 2> &Inner) {
  constexpr unsigned NumOuterLevels[] = {3, 4, 2};
  bool Discarded = false;
  for (Word Level :
       ArrayRef<Word>(Outer).take_front(NumOuterLevels[Mode.Domain])) {
    Discarded |= !(Level.asFloat() > 0);
    Result.Unstable |=
        Level.Bound > 0 && !(std::abs(Level.asFloat()) > Level.Bound);
  }
  if (Discarded)
    return std::move(Result);

  if (Mode.Domain == TessellatorMode::Triangles)
    divideTriangle(Outer, Inner[0]);
  else if (Mode.Domain == TessellatorMode::Quads)
    divideQuad(Outer, Inner);
  else
    divideIsolines(Outer);
  if (Mode.Points) {
    Result.Primitives.clear();
    for (uint32_t I = 0; I < Result.Vertices.size(); ++I)
      Result.Primitives.push_back({I});
  }
  return std::move(Result);
}

} // namespace

Tessellation tessellate(const TessellatorMode &Mode, const Word4 &Outer,
                        const std::array<Word, 2> &Inner) {
  return PatchDivider(Mode).run(Outer, Inner);
}

} // namespace nir::exec
