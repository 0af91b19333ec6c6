// The standard order of passes over a whole pipeline.

#ifndef NIR_DRIVER_PIPELINES_H
#define NIR_DRIVER_PIPELINES_H

#include "nir/IR/Editor.h"

namespace nir {

/// `default`: optimises each stage and links them. The result can be exported.
extern const PipelinePass DefaultPipeline;

/// `specialize`: gives each specialization constant its default.
extern const PipelinePass DefaultSpecialization;

/// What `nllc` runs before the back end.
void prepareForCodeGeneration(PipelineEditor Editor, PassRunner &Runner);

} // namespace nir

#endif // NIR_DRIVER_PIPELINES_H
