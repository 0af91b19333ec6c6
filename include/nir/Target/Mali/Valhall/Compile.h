// The Valhall back end, from optimised NIR to an object.

#ifndef NIR_TARGET_MALI_VALHALL_COMPILE_H
#define NIR_TARGET_MALI_VALHALL_COMPILE_H

#include "nir/IR/Editor.h"
#include "nir/Target/Mali/Passes.h"
#include "nir/Target/Mali/Valhall/Object.h"

namespace nir::valhall {

struct CodeGenOptions {
  /// Whether work that is the same for every invocation moves to a pilot.
  bool UsePilot = true;
  /// 9 or 10.
  unsigned Architecture = 10;
  mali::AllocationOptions Allocation;
  /// If set, gets each machine function as `-stop-after` left it.
  raw_ostream *StoppedMachineText = nullptr;
};

/// Refuses a pipeline with a stage that Mali has no hardware for. `compile`
/// does so too; this is for saying so before any work is done.
Error checkStages(const Pipeline &P);

/// Compiles a pipeline that is specialized, inlined and optimised, and lowers
/// it in place on the way. A lone stage keeps its interface.
///
/// If `Runner.stopped()` afterwards, the object is incomplete. The result is
/// then the machine text if there is any, and otherwise the pipeline itself.
Expected<Object> compile(PipelineEditor Editor, PassRunner &Runner,
                         const CodeGenOptions &Options = {});

/// The back end's own passes over NIR, each of which can run alone.
ArrayRef<const FunctionPass *> functionPasses();
ArrayRef<const ShaderPass *> shaderPasses();

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_COMPILE_H
