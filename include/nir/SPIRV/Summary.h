// What a module declares, for those who need it before or without importing.

#ifndef NIR_SPIRV_SUMMARY_H
#define NIR_SPIRV_SUMMARY_H

#include "nir/IR/Stage.h"
#include "nir/IR/Type.h"

#include <optional>

namespace nir::spirv {

struct ModuleSummary {
  /// One for each entry point; empty for a stage that the IR does not have.
  SmallVector<std::optional<Stage>, 1> Stages;
  /// Those that the application can set: only their ids and types.
  SmallVector<SpecConstant, 0> SpecConstants;
  /// The header's word for the tool that wrote it.
  uint32_t Generator = 0;
};

Expected<ModuleSummary> summarizeModule(StringRef Bytes);

} // namespace nir::spirv

#endif // NIR_SPIRV_SUMMARY_H
