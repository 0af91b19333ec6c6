// Sorts the varyings by what may share a location, then by where the consumer
// first needs them, and fills locations in that order.

#include "Packing.h"

#include <tuple>

using namespace nir;
using namespace nir::linking;

/// Varyings may share a location if this is equal. Flat words are just bits,
/// whatever their type. What only the producer reads sorts last, so that the
/// consumer's locations have no gaps.
static auto locationClass(const Varying &V) {
  const Channel &Kind = V.Kind;
  unsigned Bits = Kind.Scalar->BitSize;
  return std::tuple(!V.Needed.First, Kind.Patch, Kind.Interp, Kind.Sample,
                    ~Bits, Bits == 32 ? TypeKind::UInt : Kind.Scalar->Kind);
}

/// Within a location, they may share a variable if this is equal.
static auto variableClass(const Channel &Kind) {
  return std::pair(Kind.Relaxed, Kind.Invariant);
}

/// A convergent value arrives the same when it is flat. Moves the last few
/// interpolated ones into the gap after the flat ones if that frees a location.
static void flattenConvergentTail(ArrayRef<Varying *> Sent) {
  auto IsWord = [](const Varying *V) { return V->Kind.Scalar->BitSize == 32; };
  for (const Varying *Example : Sent) {
    if (!Example->Convergent || Example->Kind.isFlat() || !IsWord(Example))
      continue;
    unsigned NumFlat = 0, NumAlike = 0;
    SmallVector<Varying *, 8> Free;
    for (Varying *V : Sent) {
      NumFlat += V->Kind.isFlat() && IsWord(V);
      NumAlike += V->Kind.behavesLike(Example->Kind);
      if (V->Convergent && V->Kind.behavesLike(Example->Kind))
        Free.push_back(V);
    }
    unsigned Tail = NumAlike % ComponentsPerLocation;
    if (Tail > Free.size() || Tail > -NumFlat % ComponentsPerLocation)
      continue;
    for (Varying *V : ArrayRef<Varying *>(Free).take_back(Tail)) {
      V->Kind.Interp = Interpolation::Flat;
      V->Kind.Sample = Sampling::Center;
    }
  }
}

static void packLocation(ArrayRef<Varying *> Members, uint32_t Location,
                         Layout &Packed) {
  // Integer bits would not be safe in a float.
  const Type *Scalar = Members.front()->Kind.Scalar;
  if (llvm::any_of(Members,
                   [&](const Varying *V) { return V->Kind.Scalar != Scalar; }))
    Scalar = &Context::scalarType(TypeKind::UInt, Scalar->BitSize);

  uint32_t Index = Location * ComponentsPerLocation;
  for (Varying *V : Members) {
    // Nor may a float that is sent as an integer lose its upper half.
    V->Kind.Relaxed &= V->Kind.Scalar == Scalar;
    V->Kind.Scalar = Scalar;
    if (V == Members.front() ||
        variableClass(V->Kind) != variableClass(Packed.back().Kind))
      Packed.push_back({V->Kind, {Index, V->Kind.Patch}, {}});
    Packed.back().Members.push_back(V);
    Index += componentsPerScalar(*Scalar);
  }
}

/// A vector of three is aligned like one of four. Laid out by bytes, a pair and
/// a scalar fit among the other short vectors without gaps.
static void splitVectorsOfThree(Layout &Packed) {
  auto IsShort = [](const Bundle &B) {
    return B.Members.size() * B.Kind.Scalar->BitSize < 128;
  };
  if (llvm::count_if(Packed, IsShort) < 2)
    return;
  for (size_t Index = 0; Index != Packed.size(); ++Index) {
    if (Packed[Index].Members.size() != 3)
      continue;
    Bundle Last{Packed[Index].Kind, Packed[Index].First, {}};
    Last.Members.push_back(Packed[Index].Members.pop_back_val());
    Last.First.Index += 2;
    Packed.insert(Packed.begin() + Index + 1, std::move(Last));
  }
}

Layout linking::packVaryings(Boundary &Link) {
  SmallVector<Varying *, 32> Sent;
  for (Varying *V : Link.varyings())
    if (V->isSent())
      Sent.push_back(V);
  flattenConvergentTail(Sent);
  // A flat location that is sent whole stays whole, so that it takes one load.
  llvm::SmallDenseMap<uint32_t, unsigned, 32> NumFlatAt;
  for (const Varying *V : Sent)
    if (V->Output && V->Kind.isFlat() && Link.feedsFragments())
      ++NumFlatAt[V->Declared.location()];
  auto Rank = [&](const Varying *V) {
    bool IsWhole =
        V->Output && V->Kind.isFlat() &&
        NumFlatAt.lookup(V->Declared.location()) == ComponentsPerLocation;
    return std::tuple(locationClass(*V), variableClass(V->Kind), !IsWhole,
                      IsWhole ? V->Declared.Index : V->Needed.FirstOrder);
  };
  llvm::stable_sort(Sent, [&](const Varying *A, const Varying *B) {
    return Rank(A) < Rank(B);
  });

  Layout Packed;
  uint32_t Location = 0;
  for (ArrayRef<Varying *> Left = Sent; !Left.empty(); ++Location) {
    if (Link.isReserved(Location))
      continue;
    const Varying &First = *Left.front();
    ArrayRef<Varying *> Members =
        Left.take_front(ComponentsPerLocation /
                        componentsPerScalar(*First.Kind.Scalar))
            .take_while([&](const Varying *V) {
              return locationClass(*V) == locationClass(First);
            });
    packLocation(Members, Location, Packed);
    Left = Left.drop_front(Members.size());
  }
  if (Link.Costs.PacksBytes)
    splitVectorsOfThree(Packed);
  return Packed;
}

/// Whether the side has as many variables as `Packed`, none in a later
/// location, and uses each once.
static bool hasNoMoreThan(const Layout &Packed, const Side &Where,
                          const Boundary &Link) {
  auto IsOurs = [&](const Variable *Var) {
    return Where.faces(*Var) && !Link.isPinned(*Var);
  };
  size_t NumVariables = 0, NumAccesses = 0;
  for (const Variable *Var :
       llvm::make_filter_range(Where.shader().variables(), IsOurs))
    if (++NumVariables > Packed.size() ||
        uint32_t(Var->Decor.Location) > Packed.back().First.location())
      return false;
  for (const Access &Use : Where.Accesses) {
    if (IsOurs(Use.Var) && !Use.Deref->is(Op::DerefVar))
      return false;
    NumAccesses += IsOurs(Use.Var);
  }
  return NumVariables == Packed.size() && NumAccesses == Packed.size();
}

bool linking::isAlreadyPacked(const Boundary &Link, const Layout &Packed) {
  auto IsUntouched = [](const Varying *V) {
    if (V->Outcome == Fate::Pinned)
      return true;
    return V->isSent() && V->Input && V->Input->Ty == V->Output->Ty &&
           V->Input->Decor == V->Output->Decor &&
           V->Input->Decor.Relaxed == V->Kind.Relaxed &&
           V->Input->Ty->BitSize == V->Kind.Scalar->BitSize;
  };
  return llvm::all_of(Link.varyings(), IsUntouched) &&
         hasNoMoreThan(Packed, Link.Producer, Link) &&
         hasNoMoreThan(Packed, Link.Consumer, Link);
}
