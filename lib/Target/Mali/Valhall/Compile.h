// From optimised NIR to an object of Valhall code.

#ifndef NIR_LIB_TARGET_MALI_VALHALL_COMPILE_H
#define NIR_LIB_TARGET_MALI_VALHALL_COMPILE_H

#include "nir/Target/Target.h"

namespace nir::valhall {

/// See `BackEnd::compile`.
Expected<mali::Object> compilePipeline(PipelineEditor Editor,
                                       PassRunner &Runner, const Target &Cpu,
                                       const CodeGenOptions &Options);

} // namespace nir::valhall

#endif // NIR_LIB_TARGET_MALI_VALHALL_COMPILE_H
