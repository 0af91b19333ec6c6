// Static counts over a whole program, as Mesa 26.2 defines them.

#include "nir/Target/Mali/Valhall/Statistics.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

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
  // From v10 on, the three units share one issue port.
  C.Alu = On.Architecture >= 10 ? std::max(C.Fma + C.Cvt + C.Sfu / 4, C.Sfu)
                                : std::max({C.Fma, C.Cvt, C.Sfu});
  C.V = double(Work.V) / On.VaryingRate;
  C.T = double(Work.T) / On.TextureRate;
  C.Ls = double(Work.Ls);
  return C;
}

double Cycles::bound() const { return std::max({Alu, V, T, Ls}); }

unsigned paddedCodeSize(size_t NumInstructions) {
  return NumInstructions ? llvm::alignTo(8 * NumInstructions + 16, 128) : 0;
}

/// For `a ^= b`: the registers a and b.
static std::optional<std::pair<uint8_t, uint8_t>>
matchXorInPlace(Instruction I) {
  if (I.Op != Opcode::LSHIFT_XOR_I32 || I.Sources[1].isRegister() ||
      I.Sources[1].Index != 0 || !I.Sources[0].isRegister() ||
      !I.Sources[2].isRegister())
    return std::nullopt;
  if (I.Sources[0].Index != I.Dest.First)
    std::swap(I.Sources[0], I.Sources[2]);
  if (I.Sources[0].Index != I.Dest.First)
    return std::nullopt;
  return std::pair(I.Dest.First, I.Sources[2].Index);
}

namespace {

/// Counts copies, including swaps that are spelled `a ^= b; b ^= a; a ^= b`.
class CopyCounter {
public:
  void add(const Instruction &I) {
    auto Xor = matchXorInPlace(I);
    bool Mirrors = Xor && Run && *Xor == std::pair(Last.second, Last.first);
    Run = Mirrors ? Run + 1 : Xor.has_value();
    if (Xor)
      Last = *Xor;
    Count += Run == 3 ? std::exchange(Run, 0) : isCopy(I);
  }
  unsigned count() const { return Count; }

private:
  std::pair<uint8_t, uint8_t> Last;
  unsigned Run = 0;
  unsigned Count = 0;
};

} // namespace

Statistics computeStatistics(const Program &P, const Core &On) {
  Statistics Stats;
  UnitWork Work;
  CopyCounter Copies;
  RegisterMask Used = 0;
  unsigned Arithmetic = 0, Narrow = 0;
  for (uint64_t Word : P.Code) {
    Instruction I = decode(Word).value_or(Instruction());
    Work.add(I);
    Copies.add(I);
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
  Stats.Copies = Copies.count();
  Stats.NarrowShare = Arithmetic ? double(Narrow) / Arithmetic : 0;
  return Stats;
}

StringRef executableName(ShaderStage Stage, ProgramKind Kind) {
  static constexpr const char *Mains[] = {"vertex", "vertex varying",
                                          "fragment", "compute"};
  static constexpr const char *Pilots[] = {"pilot vertex", "pilot fragment",
                                           "pilot compute"};
  return Kind == ProgramKind::Pilot ? Pilots[unsigned(Stage)]
                                    : Mains[unsigned(Kind)];
}

void writeJson(raw_ostream &OS, StringRef Name, const Statistics &Stats) {
  OS << R"({"name": ")" << Name << '"';
  auto Member = [&](StringRef Key, double Value) {
    char Text[64];
    char *End =
        std::to_chars(Text, std::end(Text), Value, std::chars_format::fixed)
            .ptr;
    OS << ", \"" << Key << "\": " << StringRef(Text, End - Text);
  };
  Member("instrs", Stats.Instructions);
  Member("cycles", Stats.Total.bound());
  Member("alu", Stats.Total.Alu);
  Member("fma", Stats.Total.Fma);
  Member("cvt", Stats.Total.Cvt);
  Member("sfu", Stats.Total.Sfu);
  Member("v", Stats.Total.V);
  Member("t", Stats.Total.T);
  Member("ls", Stats.Total.Ls);
  Member("code_size", Stats.CodeSize);
  Member("threads", Stats.Threads);
  Member("loops", Stats.Loops);
  Member("spills", Stats.Spills);
  Member("fills", Stats.Fills);
  Member("registers", Stats.Registers);
  Member("uniforms", Stats.Uniforms);
  Member("copies", Stats.Copies);
  OS << '}';
}

void writeExecutablesJson(raw_ostream &OS, const Object &Obj, const Core &On) {
  OS << '[';
  StringRef Separator;
  for (const Shader &S : Obj.Shaders)
    for (const Program &P : S.Programs) {
      OS << std::exchange(Separator, ", ");
      writeJson(OS, executableName(S.Stage, P.Kind), computeStatistics(P, On));
    }
  OS << ']';
}

} // namespace nir::valhall
