#include "nir/IR/Op.h"

#include "llvm/ADT/StringMap.h"

using namespace nir;

std::optional<Op> nir::findOp(StringRef Name) {
  static const llvm::StringMap<Op> ByName = [] {
    llvm::StringMap<Op> Map(NumOps);
    for (unsigned Index = 0; Index != NumOps; ++Index)
      Map[op::Table[Index].Name] = Op(Index);
    return Map;
  }();
  auto Found = ByName.find(Name);
  if (Found == ByName.end())
    return std::nullopt;
  return Found->second;
}
