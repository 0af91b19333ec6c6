// Adds a subgroup's instructions to the flow graph of a traced run.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_TRACING_TRACER_H
#define NIR_LIB_EXECUTION_INTERPRETER_TRACING_TRACER_H

#include "../Subgroup/ControlFlow.h"

namespace nir::exec {

class Tracer : SubgroupUnit {
public:
  /// Begins with the inputs of a subgroup that has just been reset.
  Tracer(SubgroupState &State, ControlFlow &Control);

  /// After arithmetic has run.
  void traceArithmetic(const Inst &I, const Register *const *Operands);
  /// Before any other instruction runs.
  void traceTransfer(const Inst &I);
  void traceFailure();
  /// Hands the lane's outputs on to the next stage.
  void traceVertex(unsigned Lane) const;

private:
  void traceOutcomes(const Inst &I, const Register *const *Operands);
  void traceLaterGroups(const Inst &I);
  void traceCopy(Register &To, const Register &From);
  void traceEscape(const Inst &I);
  TagSet inputsReadBy(const Inst &I);
  FlowNode traceFetch(const Inst &I);
  bool traceVariableAccess(const Inst &I);
  void traceJump(const Inst &I);

  ControlFlow &Control;
  FlowGraph &Flows;
  /// What the tests that may end a loop have come from.
  TagSet LoopSources;
  /// The same for the tests of an invocation's place in the launch.
  TagSet GuardSources;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_TRACING_TRACER_H
