// Pipeline state that a scenario does not follow.

#ifndef NIR_EXECUTION_SCENARIOS_IGNOREDSTATE_H
#define NIR_EXECUTION_SCENARIOS_IGNOREDSTATE_H

#include "nir/Execution/Scenarios/Scenario.h"

namespace nir::exec {

/// Fails, naming the member, if the state is known to differ from what the
/// scenario's draw does in a way that may change its results.
Error refuseIgnoredState(const PipelineState &State, const Scenario &Inputs);

} // namespace nir::exec

#endif // NIR_EXECUTION_SCENARIOS_IGNOREDSTATE_H
