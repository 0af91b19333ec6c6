// The instructions that need nothing but the state of a subgroup.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_UNITS_H
#define NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_UNITS_H

#include "SubgroupState.h"

namespace nir::exec {

void executeDeref(SubgroupState &State, const Inst &I);
void executeLoadDeref(SubgroupState &State, const Inst &I);
void executeStoreDeref(SubgroupState &State, const Inst &I);
/// Any other access to memory.
void executeMemory(SubgroupState &State, const Inst &I);
/// One by byte offset or address.
void executeLowered(SubgroupState &State, const Inst &I);
void executePreamble(SubgroupState &State, const Inst &I);
void executeInterpolation(SubgroupState &State, const Inst &I);
void executeImage(SubgroupState &State, const Inst &I);
void executeDerivative(SubgroupState &State, const Inst &I);
void executeCrossLane(SubgroupState &State, const Inst &I);

/// In the active lanes, the derivative of `V` along an axis of the window, as
/// the current instruction takes it.
Register derivativeOf(const SubgroupState &State, Value V, unsigned Axis);

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_UNITS_H
