// Links the stages of a pipeline and shrinks the traffic between them.

#ifndef NIR_LINKING_LINKER_H
#define NIR_LINKING_LINKER_H

#include "nir/IR/Editor.h"

namespace nir {

enum class LinkMove : uint8_t {
  Constants,
  Uniforms,
  Duplicates,
  Backward,
  Forward,
  Narrow,
};

/// The kinds of move that the linker tries, which is all by default. Turn one
/// off to see its worth. Hand it to `PassRunner::provide`.
struct LinkMoves {
  /// A bit for each `LinkMove`.
  unsigned Disabled = 0;

  bool has(LinkMove Move) const { return !(Disabled >> unsigned(Move) & 1); }
};

/// `opt-varyings`: optimises each stage as far as linking needs, then links.
extern const PipelinePass VaryingOptimization;
/// `link-stages`: only links, for callers that have run
/// `optimizeBeforeLinking`.
extern const PipelinePass StageLinking;

ArrayRef<const PipelinePass *> pipelinePasses();

} // namespace nir

#endif // NIR_LINKING_LINKER_H
