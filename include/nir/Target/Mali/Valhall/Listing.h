// A program decoded from its words, and divided into basic blocks.

#ifndef NIR_TARGET_MALI_VALHALL_LISTING_H
#define NIR_TARGET_MALI_VALHALL_LISTING_H

#include "nir/IR/Support/Support.h"
#include "nir/Target/Mali/Object/CodeFacts.h"
#include "nir/Target/Mali/Valhall/Instruction.h"

#include <optional>
#include <utility>
#include <vector>

namespace nir::valhall {

/// "instruction 7 (FADD.f32 r0, r1, r2): Message"
Error makeInstructionError(unsigned Index, const Instruction &I,
                           const Twine &Message);

/// Decodes every word; fails at the first that is not a well-formed
/// instruction.
Expected<std::vector<Instruction>> decodeAll(ArrayRef<uint64_t> Code);

/// The same, but a word that does not decode becomes a NOP.
std::vector<Instruction> decodeLeniently(ArrayRef<uint64_t> Code);

/// Where the `BRANCHZ` at `Index` goes; possibly outside the program.
inline int64_t branchTarget(const Instruction &Branch, unsigned Index) {
  return int64_t(Index) + 1 + Branch.get(field::BranchOffset);
}

/// Whether `I` calls a blend shader. It and the instruction before it follow
/// each `BLEND`, which skips them when blending is fixed-function.
inline bool isBlendCall(const Instruction &I) {
  return I.Op == Opcode::BRANCHZI && I.get(field::Absolute);
}

struct ListingBlock : CodeBlock {
  unsigned NumPredecessors = 0; ///< The program's entry counts as one.
  bool LeavesProgram = false;   ///< By a branch or by running off its end.
};

class Listing {
public:
  explicit Listing(std::vector<Instruction> Instructions);

  ArrayRef<Instruction> instructions() const { return Code; }
  /// In the order of the code.
  ArrayRef<ListingBlock> blocks() const { return Blocks; }

  /// The next instruction, taking a `BLEND` and its call as one step.
  unsigned nextAfter(unsigned Index) const;

  /// Runs a forward analysis to its fixed point, and returns the state on entry
  /// to each block that can be reached. `Step(Block, State)` moves a state
  /// through a block; `State::join(Other)` says whether it changed anything.
  template <typename State, typename StepFn>
  std::vector<std::optional<State>> solveForward(const State &Entry,
                                                 StepFn Step) const {
    std::vector<std::optional<State>> States(Blocks.size());
    if (Blocks.empty())
      return States;
    States[0] = Entry;
    std::vector<bool> Stale(Blocks.size(), true);
    for (bool Again = true; std::exchange(Again, false);)
      for (unsigned B = 0; B < Blocks.size(); ++B) {
        if (!States[B] || !Stale[B])
          continue;
        Stale[B] = false;
        State Out = *States[B];
        Step(Blocks[B], Out);
        for (unsigned Next : Blocks[B].Successors) {
          if (!States[Next])
            States[Next] = Out;
          else if (!States[Next]->join(Out))
            continue;
          Stale[Next] = true;
          Again |= Next <= B;
        }
      }
    return States;
  }

private:
  void findBlocks();
  void linkBlocks();

  std::vector<Instruction> Code;
  std::vector<ListingBlock> Blocks;
};

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_LISTING_H
