// Shaders that stand in for the ends that a graphics pipeline lacks.

#ifndef NIR_EXECUTION_SCENARIOS_STANDINS_H
#define NIR_EXECUTION_SCENARIOS_STANDINS_H

#include "nir/IR/Editor.h"

namespace nir::exec {

/// If `P` has no vertex shader, adds one that gives values to the inputs of its
/// first stage. If it has no fragment shader, adds one that shows the outputs
/// of its last stage as colours. Both depend only on locations and types.
///
/// `To` is `P` itself, or a pipeline that `P` outlives.
void addStandIns(const Pipeline &P, PipelineEditor To);

} // namespace nir::exec

#endif // NIR_EXECUTION_SCENARIOS_STANDINS_H
