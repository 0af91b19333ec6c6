#include "SourceCosts.h"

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

StringRef SourceLines::text(valhall::SourceLine Where) const {
  if (!Where.Line || Where.Line > Files[Where.File].size())
    return "";
  return Files[Where.File][Where.Line - 1].ltrim();
}

std::string SourceLines::place(valhall::SourceLine Where) const {
  if (!Where.Line)
    return "(no line)";
  return Code.Files[Where.File] + ':' + std::to_string(Where.Line);
}

std::vector<LineCost> nir::costsByLine(const valhall::Program &P,
                                       const valhall::Core &Core) {
  std::map<std::pair<uint32_t, uint32_t>,
           std::pair<unsigned, valhall::UnitWork>>
      Totals;
  std::vector<valhall::Instruction> Code =
      llvm::cantFail(valhall::decodeAll(P.Code));
  for (size_t Index = 0; Index != Code.size(); ++Index) {
    valhall::SourceLine Where = lineOf(P, Index);
    auto &[Count, Work] = Totals[{Where.Line ? Where.File : 0, Where.Line}];
    ++Count;
    Work.add(Code[Index]);
  }
  std::vector<LineCost> Costs;
  Costs.reserve(Totals.size());
  for (const auto &[Where, Total] : Totals)
    Costs.push_back({{Where.first, Where.second},
                     Total.first,
                     valhall::Cycles::of(Total.second, Core)});
  return Costs;
}

std::string nir::boundingUnits(const valhall::Cycles &Busy) {
  std::string Names;
  for (const ReportedUnit &Unit : ReportedUnits)
    if (Unit.bounds(Busy))
      Names += (Names.empty() ? "" : ", ") + std::string(Unit.Column);
  return Names.empty() ? "-" : Names;
}

std::string nir::onOneLine(StringRef Text) {
  std::string Line = Text.str();
  std::replace_if(
      Line.begin(), Line.end(),
      [](unsigned char C) { return C < ' ' || C == 0x7f; }, ' ');
  return Line;
}
