// Checking pipelines whose bounds are loose only because 16 bits are allowed.

#ifndef NIR_EXECUTION_CHECKS_RELAXEDPRECISION_H
#define NIR_EXECUTION_CHECKS_RELAXEDPRECISION_H

#include "nir/Execution/Scenarios/MadeUpInputs.h"

namespace nir::exec {

bool usesRelaxedPrecision(ArrayRef<const Shader *> Shaders);
/// Whether any float is spelled out as one of 16 bits.
bool roundsToHalves(ArrayRef<const Shader *> Shaders);

/// If the first trial is not conclusive, puts one before it that is the best
/// at full precision, so that engines can be seen to come close on it.
void addTrialFromFullPrecision(std::vector<Trial> &Trials,
                               const PipelineInterface &Interface,
                               Interpreter &Reference, SearchOptions Options);

} // namespace nir::exec

#endif // NIR_EXECUTION_CHECKS_RELAXEDPRECISION_H
