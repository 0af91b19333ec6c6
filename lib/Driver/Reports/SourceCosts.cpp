#include "SourceCosts.h"

#include "OneLine.h"

#include "nir/Target/Mali/Valhall/Listing.h"

#include <map>

using namespace nir;

/// For SPIR-V 1.0, glslang puts comments and a `#line 1` before the source.
static StringRef withoutPreamble(StringRef Text) {
  if (Text.take_front(20) == "// OpModuleProcessed")
    return Text.split("#line 1\n").second;
  return withoutByteOrderMark(Text);
}

SourceLines::SourceLines(const Compilation &Result) : Code(Result.Code) {
  for (size_t Index = 0; Index != Code.Files.size(); ++Index) {
    StringRef Text = Result.Sources[Index];
    SmallVector<StringRef, 0> &Lines = Files.emplace_back();
    if (!Text.empty())
      withoutPreamble(Text).rtrim().split(Lines, '\n');
    for (StringRef &Line : Lines)
      Line = Line.rtrim();
  }
}

std::string SourceLines::place(valhall::SourceLine Where) const {
  if (!Where.Line)
    return "(code that belongs to no line)";
  return Code.Files[Where.File] + ':' + std::to_string(Where.Line);
}

std::string SourceLines::quote(valhall::SourceLine Where) const {
  constexpr size_t Longest = 120;
  if (!Where.Line || Where.Line > Files[Where.File].size())
    return onOneLine(place(Where));
  StringRef Text = Files[Where.File][Where.Line - 1].ltrim();
  // Cutting at a blank leaves every character whole.
  size_t Cut = Text.size() > Longest ? Text.rfind(' ', Longest) : Text.size();
  return onOneLine(place(Where) + ": " + Text.take_front(Cut) +
                   (Cut < Text.size() ? " ..." : ""));
}

std::vector<LineCost> nir::costsByLine(const valhall::Program &P,
                                       const valhall::Core &Core) {
  std::map<std::pair<uint32_t, uint32_t>,
           std::pair<unsigned, valhall::UnitWork>>
      Totals;
  std::vector<valhall::Instruction> Code = valhall::decodeLeniently(P.Code);
  for (size_t Index = 0; Index != Code.size(); ++Index) {
    valhall::SourceLine Where = lineOf(P, Index);
    auto &[Count, Work] = Totals[{Where.Line ? Where.File : 0, Where.Line}];
    ++Count;
    Work.add(Code[Index]);
  }
  valhall::Cycles Whole = valhall::computeStatistics(P, Core).Total;
  std::vector<LineCost> Costs;
  Costs.reserve(Totals.size());
  for (const auto &[Where, Total] : Totals)
    Costs.push_back({{Where.first, Where.second},
                     Total.first,
                     valhall::Cycles::ofPart(Total.second, Whole, Core)});
  return Costs;
}
