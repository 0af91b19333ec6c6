// Copies uniform expressions from one stage into another.

#ifndef NIR_LIB_LINKING_MOTION_TRANSPLANTER_H
#define NIR_LIB_LINKING_MOTION_TRANSPLANTER_H

#include "../StageInterface.h"
#include "nir/Analysis/Cost.h"

namespace nir::linking {

/// Ordered, so that an expression is as portable as its least portable part.
enum class Portability : uint8_t {
  /// It may differ between invocations.
  Varies,
  /// It is uniform, but the other stage cannot be trusted to compute it.
  Stranded,
  Portable,
};

/// Copies go to the start of the other stage, whose first instruction must
/// stay while this lives. Each instruction is judged once and copied once.
class Transplanter {
public:
  Transplanter(const StageInterface &From, StageInterface &To,
               const TargetInfo &Target);

  Portability classify(Value V) { return judge(V.def(), 0).Verdict; }
  bool isPortable(Value V) { return classify(V) == Portability::Portable; }
  /// A bit for each operand of `I` that is not portable.
  unsigned variableOperands(const Inst &I);

  /// Whether the other stage may run this ALU instruction on any operands, and
  /// gets what this one would.
  bool canRun(const Inst &I) const;

  /// What a portable instruction is computed from. A phi is taken for a
  /// selection by the condition of its if.
  static ValueVector sourcesOf(const Inst &I);
  /// The other stage's variable for a uniform buffer or push constants, or
  /// null.
  const Variable *counterpartOf(const Variable &Buffer) const;
  /// `V` must be portable.
  Value copy(Value V);
  /// Builds where the copies are.
  Builder &builder() { return B; }

private:
  struct Judgement {
    Portability Verdict = Portability::Varies;
    /// The longest chain of instructions that ends here; 0 until it is judged.
    uint8_t Height = 0;
  };

  Judgement judge(const Inst &I, unsigned Depth);
  Portability judgeAlone(const Inst &I) const;
  const Type *typeInOtherStage(const Inst &Deref) const;
  ValueVector copyInstruction(const Inst &I);

  const StageInterface &From;
  const StageInterface &To;
  const TargetInfo &Target;
  Builder B;
  bool SameFloatControls;
  IdMap<Judgement> Judgements;
  IdMap<Value> Copies;
};

} // namespace nir::linking

#endif // NIR_LIB_LINKING_MOTION_TRANSPLANTER_H
