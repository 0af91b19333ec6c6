// Who reads each value. The IR itself keeps only counts.

#ifndef NIR_ANALYSIS_USERS_H
#define NIR_ANALYSIS_USERS_H

#include "nir/IR/Function.h"

#include <vector>

namespace nir {

/// An operand of an instruction.
struct Use {
  const Inst *User;
  unsigned Index;

  /// Where the value is needed: for a phi, that is in the predecessor.
  const Block &block() const {
    return User->isPhi() ? *User->block().predecessors()[Index] : User->block();
  }
};

/// Uses are listed in program order. Those of constants are left out.
class Users {
public:
  using Unit = Function;
  static constexpr const char *Name = "users";
  static constexpr Change Reads = Change::ControlFlow | Change::Insertion |
                                  Change::Removal | Change::Operand;

  explicit Users(const Function &F);
  void print(raw_ostream &OS, const Function &F) const;

  ArrayRef<Use> of(Value V) const { return between(V.id(), V.id() + 1); }
  /// Of one component after the other.
  ArrayRef<Use> of(const Inst &I) const {
    return between(I.id(), I.id() + I.numComponents());
  }

private:
  ArrayRef<Use> between(uint32_t FirstId, uint32_t EndId) const {
    if (EndId >= Starts.size())
      return {};
    return {Uses.data() + Starts[FirstId], Uses.data() + Starts[EndId]};
  }

  std::vector<uint32_t> Starts;
  std::vector<Use> Uses;
};

} // namespace nir

#endif // NIR_ANALYSIS_USERS_H
