// The table of cores.
//
// The rates of the G57, G310 and G610 are those of Mesa's model table. Arm's
// libGPUInfo gives the G68, G77 and G78 the G57's arithmetic and texture rates,
// and the G710 and the largest G510 the G610's.

#include "nir/Target/Mali/Valhall/Cores.h"

#include "llvm/Support/Format.h"

namespace nir::valhall {

static constexpr Core CoreTable[] = {
    {"g57", "Mali-G57", 9, 32, 32, 8, 8, 4},
    {"g68", "Mali-G68", 9, 32, 32, 8, 8, 4},
    {"g77", "Mali-G77", 9, 32, 32, 8, 8, 4},
    {"g78", "Mali-G78", 9, 32, 32, 8, 8, 4},
    {"g310", "Mali-G310", 10, 16, 16, 4, 8, 2},
    {"g310v2", "Mali-G310v2", 10, 32, 32, 8, 16, 4},
    {"g310v3", "Mali-G310v3", 10, 48, 48, 12, 16, 4},
    {"g310v4", "Mali-G310v4", 10, 48, 48, 12, 16, 8},
    {"g310v5", "Mali-G310v5", 10, 64, 64, 16, 16, 8},
    {"g510", "Mali-G510", 10, 64, 64, 16, 16, 8},
    {"g610", "Mali-G610", 10, 64, 64, 16, 16, 8},
    {"g710", "Mali-G710", 10, 64, 64, 16, 16, 8},
};

const Core &defaultCore() { return llvm::cantFail(findCore("g610")); }

Expected<const Core &> findCore(StringRef Name) {
  if (Name == "valhall")
    return defaultCore();
  for (const Core &C : CoreTable)
    if (Name.equals_insensitive(C.Name) || Name.equals_insensitive(C.Product))
      return C;
  SmallVector<StringRef, 16> Names = {"valhall"};
  for (const Core &C : CoreTable)
    Names.push_back(C.Name);
  std::string Hint = suggestion(Name, Names);
  return makeError("unknown CPU '" + Name + "'" +
                   (Hint.empty() ? "; -mcpu=help lists them" : Hint));
}

void printCores(raw_ostream &OS) {
  OS << "Cores for -mcpu, with their work per cycle:\n"
     << "  name     product      arch  FMA  CVT  SFU  varying  texture\n";
  for (const Core &C : CoreTable)
    OS << llvm::format("  %-8s %-12s v%-3u %4u %4u %4u %8u %8u\n",
                       C.Name.data(), C.Product.data(), C.Architecture,
                       C.FmaRate, C.CvtRate, C.SfuRate, C.VaryingRate,
                       C.TextureRate);
  OS << "  valhall  means " << defaultCore().Name << "\n";
}

} // namespace nir::valhall
