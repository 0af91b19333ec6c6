// Chooses which of a pilot's values the main program is given.

#ifndef NIR_LIB_TRANSFORMS_PILOT_PILOTSELECTION_H
#define NIR_LIB_TRANSFORMS_PILOT_PILOTSELECTION_H

#include "nir/Analysis/Cost.h"
#include "nir/IR/Function.h"

namespace nir {

/// Works on a pilot that computes everything uniform, each value once. The main
/// program must compute itself whatever it needs and is not given.
class PilotSelection {
public:
  PilotSelection(const Function &Pilot, const TargetInfo &Target)
      : Pilot(Pilot), Target(Target), Nodes(Pilot.numIds()) {}

  /// The main program has this value too, in that many loops.
  void noteOriginal(Value V, unsigned LoopDepth);
  /// Something in the main program that is not uniform reads it.
  void noteUse(Value V);

  /// Returns whether anything was chosen.
  bool choose(unsigned MaxWords);
  bool isChosen(Value V) const { return Nodes[V].Chosen; }

private:
  struct Node {
    /// Of a value: its readers among what the main program runs.
    uint32_t Readers = 0;
    /// Of an instruction: its cost, with its share of its operands'.
    float Worth = 0;
    /// Of an instruction: how many of its values the main program computes.
    uint8_t NumComputed = 0;
    uint8_t LoopDepth = 0;
    bool HasOriginal = false;
    bool IsWanted = false;
    bool Chosen = false;
  };
  struct Candidate {
    const Inst *Def;
    float WorthPerWord;
  };

  bool chooseAllWanted(unsigned MaxWords);
  void countReaders();
  SmallVector<Candidate, 32> rankCandidates();
  void tryToChoose(const Inst &I, unsigned MaxWords);
  void stopComputing(Value V);

  const Function &Pilot;
  const TargetInfo &Target;
  IdMap<Node> Nodes;
  unsigned Words = 0;
  bool AnyChosen = false;
};

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_PILOT_PILOTSELECTION_H
