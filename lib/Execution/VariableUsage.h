// How a shader uses its variables, through any chain of calls.

#ifndef NIR_LIB_EXECUTION_VARIABLEUSAGE_H
#define NIR_LIB_EXECUTION_VARIABLEUSAGE_H

#include "nir/IR/Shader.h"

namespace nir::exec {

inline const Shader *findStage(ArrayRef<const Shader *> Shaders, Stage Wanted) {
  const auto *Found = llvm::find_if(
      Shaders, [&](const Shader *S) { return S->stage() == Wanted; });
  return Found == Shaders.end() ? nullptr : *Found;
}

inline bool anyInstruction(ArrayRef<const Shader *> Shaders,
                           function_ref<bool(const Inst &)> Holds) {
  return llvm::any_of(Shaders, [&](const Shader *S) {
    return llvm::any_of(S->functions(), [&](const Function *F) {
      return llvm::any_of(F->instructions(), Holds);
    });
  });
}

class VariableUsage {
public:
  enum Kind : uint8_t {
    Named = 1,
    Written = 2,
    Atomic = 4,
    DepthCompared = 8,
    Fetched = 16,
    /// For a sampler, that it is used with an image of integers.
    SamplesIntegers = 32,
    Measured = 64
  };

  explicit VariableUsage(const Shader &S);
  bool has(const Variable &Var, Kind Use) const { return Uses[Var.Id] & Use; }
  /// The types that the shader reads or writes at device addresses.
  ArrayRef<const Type *> pointees() const { return Pointees; }

private:
  std::vector<uint8_t> Uses;
  std::vector<const Type *> Pointees;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_VARIABLEUSAGE_H
