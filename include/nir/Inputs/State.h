// A pipeline's state as JSON. docs/pipeline-state.md describes the format.

#ifndef NIR_INPUTS_STATE_H
#define NIR_INPUTS_STATE_H

#include "nir/IR/PipelineState.h"
#include "nir/Inputs/SpecSettings.h"

namespace nir {

struct ParsedState {
  /// Without its specialization, whose bits depend on the shaders' types.
  PipelineState State;
  std::array<std::vector<SpecSetting>, AllStages.size()> Specialization;
};

Expected<ParsedState> parseState(StringRef Text, StringRef FileName);

} // namespace nir

#endif // NIR_INPUTS_STATE_H
