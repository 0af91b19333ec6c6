// Static counts over a whole program, as Mesa 26.2 defines them.

#include "nir/Target/Mali/Valhall/Statistics.h"

#include "nir/Target/Mali/Valhall/Listing.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <bit>

namespace nir::valhall {

void UnitWork::add(const Instruction &I, uint64_t Times) {
  const OpInfo &Info = I.info();
  uint64_t Words = Info.Form == DataForm::Result64 ? 2 * Times : Times;
  switch (Info.RunsOn) {
  case Unit::FMA:
    Fma += Words;
    break;
  case Unit::CVT:
    Cvt += Words;
    break;
  case Unit::SFU:
    Sfu += Words;
    break;
  case Unit::V: {
    bool Narrow = Info.has(field::Format) ? is16Bit(I.get(field::Format))
                                          : Info.ElementBits == 16;
    V += Times * numComponents(I.get(field::Vector)) * (Narrow ? 1 : 2);
    break;
  }
  case Unit::T:
    T += Times;
    break;
  case Unit::LS:
    Ls += Times;
    break;
  case Unit::VT:
    T += Times;
    Ls += 4 * Times;
    break;
  case Unit::None:
    break;
  }
}

Cycles Cycles::of(const UnitWork &Work, const Core &On) {
  Cycles C;
  C.Fma = double(Work.Fma) / On.FmaRate;
  C.Cvt = double(Work.Cvt) / On.CvtRate;
  C.Sfu = double(Work.Sfu) / On.SfuRate;
  C.Alu = std::max({C.sharedIssue(On), C.Fma, C.Cvt, C.Sfu});
  C.V = double(Work.V) / On.VaryingRate;
  C.T = double(Work.T) / On.TextureRate;
  C.Ls = double(Work.Ls);
  return C;
}

Cycles Cycles::ofPart(const UnitWork &Part, const Cycles &Whole,
                      const Core &On) {
  Cycles C = of(Part, On);
  C.Alu = Whole.Alu == Whole.sharedIssue(On) ? C.sharedIssue(On)
          : Whole.Alu == Whole.Fma           ? C.Fma
          : Whole.Alu == Whole.Cvt           ? C.Cvt
                                             : C.Sfu;
  return C;
}

double Cycles::sharedIssue(const Core &On) const {
  return On.Architecture >= 10 ? Fma + Cvt + Sfu / 4 : 0;
}

double Cycles::bound() const { return std::max({Alu, V, T, Ls}); }

unsigned paddedCodeSize(size_t NumInstructions) {
  return NumInstructions ? llvm::alignTo(8 * NumInstructions + 16, 128) : 0;
}

Statistics computeStatistics(const Program &P, const Core &On) {
  Statistics Stats;
  UnitWork Work;
  RegisterMask Used = 0;
  unsigned Arithmetic = 0, Narrow = 0;
  std::vector<Instruction> Code = decodeLeniently(P.Code);
  for (const Instruction &I : Code) {
    Work.add(I);
    Used |= I.readRegisters() | I.Dest.mask();
    for (Source S : I.sources())
      if (S.Kind == SourceKind::Uniform)
        Stats.Uniforms = std::max(Stats.Uniforms, S.Index / 2 + 1u);
    if (I.info().Class == OpClass::Arithmetic && I.Op != Opcode::MOV_I32) {
      ++Arithmetic;
      Narrow += I.info().ElementBits <= 16;
    }
  }
  Stats.Instructions = P.Code.size();
  Stats.Total = Cycles::of(Work, On);
  Stats.CodeSize = paddedCodeSize(P.Code.size());
  Stats.Threads = P.Registers <= 32 ? 2 : 1;
  Stats.Loops = P.Loops;
  Stats.Spills = P.Spills;
  Stats.Fills = P.Fills;
  Stats.Registers = std::popcount(Used);
  Stats.Copies = countCopies(Code);
  Stats.NarrowShare = Arithmetic ? double(Narrow) / Arithmetic : 0;
  return Stats;
}

static bool accessesSpillArea(const Instruction &I, const Program &P) {
  return I.info().has(field::Offset) &&
         I.Sources[0] == Source::special(SpecialValue::ThreadLocalPointer) &&
         P.isInSpillArea(I.get(field::Offset));
}

RepeatedStatistics computeRepeatedStatistics(const Program &P, const Core &On) {
  RepeatedStatistics Stats;
  UnitWork Work;
  std::vector<Instruction> Code = decodeLeniently(P.Code);
  for (size_t Index = 0; Index != Code.size(); ++Index) {
    const Instruction &I = Code[Index];
    const uint32_t Times = P.repeatsOf(Index);
    Work.add(I, Times);
    Stats.Instructions += Times;
    if (accessesSpillArea(I, P))
      (I.info().readsStaging() ? Stats.Spills : Stats.Fills) += Times;
  }
  Stats.Total = Cycles::of(Work, On);
  return Stats;
}

StringRef executableName(ShaderStage Stage, ProgramKind Kind) {
  static constexpr const char *Mains[] = {"vertex", "vertex varying",
                                          "fragment", "compute"};
  static constexpr const char *Pilots[] = {"pilot vertex", "pilot fragment",
                                           "pilot compute"};
  if (Kind == ProgramKind::PointPosition)
    return "point position";
  return Kind == ProgramKind::Pilot ? Pilots[unsigned(Stage)]
                                    : Mains[unsigned(Kind)];
}

} // namespace nir::valhall
