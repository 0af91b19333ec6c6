// Figures that follow the control flow: path and loop costs, live registers.

#include "nir/Target/Mali/Valhall/Listing.h"
#include "nir/Target/Mali/Valhall/Statistics.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace nir::valhall {
namespace {

Listing listLeniently(const Program &P) {
  std::vector<Instruction> Code;
  Code.reserve(P.Code.size());
  for (uint64_t Word : P.Code)
    Code.push_back(decode(Word).value_or(Instruction()));
  return Listing(std::move(Code));
}

template <typename CombineFn>
Cycles combineCycles(const Cycles &A, const Cycles &B, CombineFn Combine) {
  Cycles Result;
  for (double Cycles::*Unit :
       {&Cycles::Fma, &Cycles::Cvt, &Cycles::Sfu, &Cycles::Alu, &Cycles::V,
        &Cycles::T, &Cycles::Ls})
    Result.*Unit = Combine(A.*Unit, B.*Unit);
  return Result;
}

/// Finds extreme paths in one sweep, as only loops branch backwards.
class PathFinder {
public:
  PathFinder(const Listing &Code, const Core &On)
      : Blocks(Code.blocks()), LastLatch(Blocks.size(), NoLatch) {
    for (const ListingBlock &Block : Blocks) {
      UnitWork Work;
      for (unsigned I = Block.Begin; I < Block.End; ++I)
        Work.add(Code.instructions()[I]);
      // Along a path, `Alu` sums only the use of a shared issue port.
      Cycles C = Cycles::of(Work, On);
      C.Alu = On.Architecture >= 10 ? C.Fma + C.Cvt + C.Sfu / 4 : 0;
      for (unsigned Next : Block.Successors)
        if (Next <= Costs.size())
          LastLatch[Next] = Costs.size();
      Costs.push_back(C);
    }
  }

  PathCosts run() const {
    PathCosts Result;
    Result.Shortest = findExtreme(0, Blocks.size(), /*Longest=*/false);
    Result.Longest = findExtreme(0, Blocks.size(), /*Longest=*/true);
    SmallVector<unsigned> Open;
    for (unsigned Header = 0; Header < Blocks.size(); ++Header) {
      unsigned Latch = LastLatch[Header];
      if (Latch == NoLatch)
        continue;
      while (!Open.empty() && Open.back() < Header)
        Open.pop_back();
      Result.Loops.push_back({Blocks[Header].Begin, Blocks[Latch].Last,
                              unsigned(Open.size()),
                              findExtreme(Header, Latch + 1, true)});
      Open.push_back(Latch);
    }
    return Result;
  }

private:
  static constexpr unsigned NoLatch = ~0u;

  /// Over the paths that start at block `Begin` and stay before block `End`.
  Cycles findExtreme(unsigned Begin, unsigned End, bool Longest) const {
    std::vector<std::optional<Cycles>> Reached(End - Begin + 1);
    auto Reach = [&](unsigned Block, const Cycles &Cost) {
      std::optional<Cycles> &Best = Reached[std::min(Block, End) - Begin];
      Best = combineCycles(Best.value_or(Cost), Cost, [&](double A, double B) {
        return Longest ? std::max(A, B) : std::min(A, B);
      });
    };
    Reach(Begin, Cycles());
    for (unsigned B = Begin; B < End; ++B) {
      if (!Reached[B - Begin])
        continue;
      Cycles Cost = combineCycles(*Reached[B - Begin], Costs[B], std::plus());
      if (Blocks[B].Successors.empty())
        Reach(End, Cost);
      for (unsigned Next : Blocks[B].Successors) {
        if (Next > B)
          Reach(Next, Cost);
        else if (Longest) // After one iteration, go on behind the loop.
          Reach(LastLatch[Next] + 1, Cost);
      }
    }
    Cycles Result = Reached.back().value_or(Cycles());
    Result.Alu = std::max({Result.Alu, Result.Fma, Result.Cvt, Result.Sfu});
    return Result;
  }

  ArrayRef<ListingBlock> Blocks;
  std::vector<Cycles> Costs;
  std::vector<unsigned> LastLatch; ///< For each block that starts a loop.
};

/// The registers that some path has written.
struct WrittenRegisters {
  RegisterMask Mask;

  void step(const Instruction &I) {
    Mask = (Mask & ~I.killedRegisters()) | I.Dest.mask();
  }
  bool join(const WrittenRegisters &Other) {
    bool Grows = Other.Mask & ~Mask;
    Mask |= Other.Mask;
    return Grows;
  }
};

/// For each instruction, the registers that are read later.
std::vector<RegisterMask> findNeededAfter(const Listing &Code) {
  ArrayRef<ListingBlock> Blocks = Code.blocks();
  std::vector<RegisterMask> After(Code.instructions().size());
  std::vector<RegisterMask> OnEntry(Blocks.size());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (unsigned B = Blocks.size(); B-- > 0;) {
      RegisterMask Needed = 0;
      for (unsigned Next : Blocks[B].Successors)
        Needed |= OnEntry[Next];
      for (unsigned Index = Blocks[B].End; Index-- > Blocks[B].Begin;) {
        const Instruction &I = Code.instructions()[Index];
        After[Index] = Needed;
        if (I.writtenBytes() == 0xF)
          Needed &= ~I.Dest.mask();
        Needed |= I.readRegisters();
      }
      Changed |= std::exchange(OnEntry[B], Needed) != Needed;
    }
  return After;
}

} // namespace

PathCosts computePathCosts(const Program &P, const Core &On) {
  return PathFinder(listLeniently(P), On).run();
}

std::vector<uint8_t> countLiveRegisters(const Program &P) {
  Listing Code = listLeniently(P);
  ArrayRef<Instruction> Instructions = Code.instructions();
  // A register that is filled half by half would otherwise seem to be needed
  // since the start of the program.
  auto Written = Code.solveForward(
      WrittenRegisters{RegisterMask(P.Preload) << 48},
      [&](const ListingBlock &Block, WrittenRegisters &State) {
        for (unsigned Index = Block.Begin; Index < Block.End; ++Index)
          State.step(Instructions[Index]);
      });
  std::vector<RegisterMask> Needed = findNeededAfter(Code);

  std::vector<uint8_t> Counts(Instructions.size());
  for (unsigned B = 0; B < Written.size(); ++B) {
    WrittenRegisters State = Written[B].value_or(WrittenRegisters{0});
    for (unsigned Index = Code.blocks()[B].Begin; Index < Code.blocks()[B].End;
         ++Index) {
      const Instruction &I = Instructions[Index];
      RegisterMask Kept =
          I.writtenBytes() == 0xF ? 0 : I.Dest.mask() & State.Mask;
      State.step(I);
      RegisterMask Through = Needed[Index] & State.Mask & ~I.Dest.mask();
      Counts[Index] =
          std::max(std::popcount(Through | Kept | I.readRegisters()),
                   std::popcount(Through | I.Dest.mask()));
    }
  }
  return Counts;
}

} // namespace nir::valhall
