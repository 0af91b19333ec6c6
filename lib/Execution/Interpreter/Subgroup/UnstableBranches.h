// What becomes unknown when a lane takes a branch that might have gone the
// other way. The lane follows our value of the condition, but *may stray* until
// the end of the outermost construct whose course the branch can change. All
// that this construct may write then becomes unknown.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_UNSTABLEBRANCHES_H
#define NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_UNSTABLEBRANCHES_H

#include "Frames.h"
#include "SubgroupState.h"

namespace nir::exec {

class UnstableBranches : SubgroupUnit {
public:
  UnstableBranches(SubgroupState &State, FrameStack &Frames)
      : SubgroupUnit(State), Frames(Frames) {}

  void noteBranch(LaneMask Lanes);
  LaneMask steerPastTermination(const Construct &If, LaneMask Unstable,
                                LaneMask Else);
  void strayUntilEndOf(Frame &F, LaneMask Lanes);
  /// For a frame that has just left the stack.
  void noteEnd(const Frame &F);

private:
  const Effects &effectsOf(const Frame &F);
  void forgetEffects(const Effects &Changes, LaneMask Lanes);

  FrameStack &Frames;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_UNSTABLEBRANCHES_H
