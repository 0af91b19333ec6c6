// Structured control flow and calls under a lane mask.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_CONTROLFLOW_H
#define NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_CONTROLFLOW_H

#include "UnstableBranches.h"

namespace nir::exec {

class ControlFlow : SubgroupUnit {
public:
  explicit ControlFlow(SubgroupState &State)
      : SubgroupUnit(State), Branches(State, Frames) {}

  void start(const Function &F) {
    Frames.clear();
    enterFunction(F, nullptr);
  }
  bool isFinished() const { return !Next; }
  /// The instruction to run now.
  const Inst &advance() { return *std::exchange(Next, Next->next()); }

  void executeTerminator(const Inst &I);
  void executeCall(const Inst &I);
  void executeDiscard(const Inst &I, LaneMask Lanes);
  Register *callResults();

private:
  void enterFunction(const Function &F, const Inst *Call);
  void selectFunction(const Function &F);
  void enterBlock(const Block &B, LaneMask Lanes);
  void takeEdge(const Block &From);
  void executeReturn(const Inst &I);
  void runWaitingLanes();

  FrameStack Frames;
  UnstableBranches Branches;
  /// For the simultaneous assignment of a block's phis.
  std::vector<Register> Incoming;
  /// Null once every lane has finished.
  const Inst *Next = nullptr;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_CONTROLFLOW_H
