// Finds how a function uses its locals, privates and constant tables.

#ifndef NIR_LIB_TRANSFORMS_MEMORY_VARIABLESURVEY_H
#define NIR_LIB_TRANSFORMS_MEMORY_VARIABLESURVEY_H

#include "nir/Analysis/Dominance.h"
#include "nir/IR/SSABuilder.h"

namespace nir {

enum class VariableFate : uint8_t { Stays, Dropped, Promoted, Table };

struct VariableUse {
  const Variable *Var = nullptr;
  /// The last function that named it.
  const Function *User = nullptr;
  bool Escapes = false;
  bool IsLoaded = false;
  bool StoresOnlyConstants = true;
  uint32_t NumAccesses = 0;
  /// What its dynamic indices would cost; 0 if it has none.
  uint64_t NumSelects = 0;
  /// The block of a store to all of it that dominates its other accesses. No
  /// loop around that block carries it. Only found if there are loops.
  const Block *Birth = nullptr;
  /// All of them, if it stores only constants.
  SmallVector<const Inst *, 0> Stores = {};

  // What the pass then decides.
  VariableFate Outcome = VariableFate::Stays;
  SSABuilder::Slot FirstSlot = 0;
  /// The constant variable that holds its contents.
  const Variable *Table = nullptr;
};

/// Where a deref points, counted in scalars.
struct ScalarPlace {
  VariableUse *Use = nullptr;
  /// With each dynamic index taken as 0.
  uint32_t Offset = 0;
  /// The number of places that the dynamic indices choose among; 0 if a
  /// constant index is out of bounds.
  uint32_t NumChoices = 1;
};

/// What the dynamic indices of a load or store would cost.
uint64_t selectsFor(const Inst &Access, const ScalarPlace &Place);

/// The loop whose body the block ends, or null.
inline const Construct *loopEndedBy(const Block &B) {
  const Construct *Parent = B.parent();
  return Parent && Parent->isLoop() && &Parent->last() == &B ? Parent : nullptr;
}

class VariableSurvey {
public:
  /// `Uses` is indexed by variable, and shared by the functions of the shader.
  VariableSurvey(const Function &F, MutableArrayRef<VariableUse> Uses);

  /// `Use` is null for any other value than a deref of such a variable.
  const ScalarPlace &placeOf(Value Deref) const {
    return Places[PlaceIndices.lookup(Deref)];
  }
  ArrayRef<VariableUse *> variables() const { return Seen; }
  ArrayRef<const Inst *> derefs() const { return Derefs; }
  /// Stores, and the terminators that open and end loops, in order.
  ArrayRef<const Inst *> storesAndLoops() const { return StoresAndLoops; }

private:
  void survey(const Inst &I);
  void surveyDeref(const Inst &I);
  void surveyAccess(const Inst &I);
  ScalarPlace placeOfVariable(const Variable &Var);
  ScalarPlace placeOfPart(const Inst &I) const;

  const Function &F;
  MutableArrayRef<VariableUse> Uses;
  std::shared_ptr<const Dominance> Tree;
  SmallVector<VariableUse *, 16> Seen;
  IdMap<uint32_t> PlaceIndices;
  SmallVector<ScalarPlace, 32> Places{ScalarPlace()};
  SmallVector<const Inst *, 32> Derefs;
  SmallVector<const Inst *, 32> StoresAndLoops;
};

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_MEMORY_VARIABLESURVEY_H
