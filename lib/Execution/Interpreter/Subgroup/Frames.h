// The constructs and calls that a subgroup has under way.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_FRAMES_H
#define NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_FRAMES_H

#include "nir/Execution/Lanes.h"
#include "nir/IR/Function.h"

namespace nir::exec {

struct Frame {
  /// Null for a call.
  const Construct *Region;
  /// The call instruction; null for the outermost function.
  const Inst *Call;
  const Function *Within;
  /// The lanes that wait to run the else branch or the next iteration.
  LaneMask Pending = 0;
  /// The lanes that wait for its end.
  LaneMask Finished = 0;
  /// The lanes that may be on another path until its end.
  LaneMask MayStray = 0;
  /// For a call, the caller's `FirstSite`.
  uint32_t CallerSite = 0;
};

/// The innermost is last.
struct FrameStack : SmallVector<Frame, 16> {
  /// The innermost frame of that construct; for null, that of the current call.
  Frame &of(const Construct *Region) {
    return *llvm::find_if(llvm::reverse(*this),
                          [&](const Frame &F) { return F.Region == Region; });
  }
  bool hasLoop() const {
    return llvm::any_of(
        *this, [](const Frame &F) { return F.Region && F.Region->isLoop(); });
  }
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_FRAMES_H
