// Running a whole dispatch or draw on the interpreter's subgroups.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_RUNS_H
#define NIR_LIB_EXECUTION_INTERPRETER_RUNS_H

#include "Subgroup.h"

#include <deque>

namespace nir::exec {

/// A shader with its subgroups, which are costly to make and so are reused.
class StageRunner {
public:
  explicit StageRunner(const Shader &S) : Code(S) {}

  Program &program() { return Code; }
  const ShaderInfo &info() const { return Code.shader().info(); }
  TrackedMemory &groupMemory() { return Common->Group.Tracked; }

  /// Begins a draw or dispatch, and runs the pilot if there is one.
  Error prepare(Machine &Run);

  /// Gives an input of one invocation its value.
  using InputSource =
      function_ref<Datum(const InterfaceScalar &, unsigned Invocation)>;
  /// Starts a subgroup on its own, whose lane 0 is invocation `First`.
  Subgroup &launch(LaneMask Lanes, unsigned First, InputSource Inputs,
                   StageServices *Services = nullptr);
  /// Runs a workgroup or patch to its end.
  Error runGroup(unsigned NumInvocations, InputSource Inputs);

private:
  Subgroup &launchAt(unsigned Index, LaneMask Lanes, unsigned First,
                     InputSource Inputs, StageServices *Services);
  void beginGroup();

  Program Code;
  std::deque<Subgroup> Subgroups;
  Machine *M = nullptr;
  std::optional<StageMemory> Common;
};

/// By stage; empty where the pipeline has none.
using StageRunners = std::array<std::optional<StageRunner>, AllStages.size()>;

Error interpretDispatch(StageRunner &Kernel, Machine &Run);
Error interpretDraw(StageRunners &Stages, Machine &Run, bool AnotherTessellator,
                    Outputs &Results);

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_RUNS_H
