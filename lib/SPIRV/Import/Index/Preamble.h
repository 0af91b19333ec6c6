// What a module says before its types: the features that it needs, its entry
// points and their execution modes.

#ifndef NIR_LIB_SPIRV_IMPORT_INDEX_PREAMBLE_H
#define NIR_LIB_SPIRV_IMPORT_INDEX_PREAMBLE_H

#include "Module.h"
#include "nir/SPIRV/Import.h"

namespace nir::spirv {

struct EntryPoint {
  /// Its OpEntryPoint.
  Instruction Declaration;
  const FunctionFacts *Body;
  ShaderInfo Info = {};
  /// Its LocalSizeId, which can be read only after the constants.
  std::optional<Instruction> SizeByIds = std::nullopt;

  /// Its FPFastMathDefault modes, which name types and constants.
  SmallVector<Instruction, 2> FastMathDefaults = {};
  SmallVector<spv::ExecutionMode, 0> ForeignModes = {};

  Stage stage() const { return Stage(Declaration[1]); }
  StringRef name() const { return Declaration.string(3); }
  ArrayRef<Id> interface() const {
    return Declaration.from(4 + name().size() / sizeof(uint32_t));
  }
};

/// Refuses what is not supported, and finds the entry point that is asked for.
Expected<EntryPoint> readPreamble(const Module &M,
                                  const ImportOptions &Options);

} // namespace nir::spirv

#endif // NIR_LIB_SPIRV_IMPORT_INDEX_PREAMBLE_H
