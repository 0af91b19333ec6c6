// Copies code through a builder, so that the copy is folded as it is made and
// a branch that cannot be taken is never copied.

#ifndef NIR_TRANSFORMS_CONTROLFLOW_CLONER_H
#define NIR_TRANSFORMS_CONTROLFLOW_CLONER_H

#include "nir/IR/Builder.h"

namespace nir {

/// One cloner can make many copies, each in time proportional to its size: a
/// later copy of a value takes the place of the earlier one. The originals must
/// all lie either in the builder's function or outside it.
class Cloner {
public:
  explicit Cloner(Builder &B) : B(B) {}

  void map(Value Original, Value Copy) { Values[Original] = Copy; }
  /// A value that was neither copied nor mapped stands for itself.
  Value lookup(Value Original);

  /// The next copy of this if is just that branch.
  void decide(const Construct &If, bool TakeThen) { Decided = {&If, TakeThen}; }

  /// Copies any instruction but a phi or terminator.
  void clone(const Inst &I);

  /// Copies an instruction that is not a phi and the rest of its list, without
  /// a final fallthrough. A jump out of that range keeps its target, whose phis
  /// get operands for the new edge. The builder may end up unreachable.
  void cloneRestOfList(const Inst &From);

  /// Copies a function of the same shader as if it were called, with fresh
  /// locals. Gives its result, unless the builder ends up unreachable.
  ValueVector cloneCall(const Function &Callee, ArrayRef<Value> Arguments);

private:
  struct OpenConstruct {
    const Construct *Original;
    /// Null for an if of which only the branch taken is copied.
    const Construct *Copy;
    bool InElse = false;
  };

  const Inst *open(const Construct &C);
  const Inst *endList(const Inst &Terminator);
  const Inst *resumeAfterList();
  const Inst *enterFrom(const Block &Original, const Block &Predecessor);
  void cloneJump(const Inst &Jump);
  void closeHeader(const Block &Original, const Block &Copy);
  Value merge(const Block &Join, function_ref<Value(const Block &)> Incoming);

  Builder &B;
  IdMap<Value> Values;
  IdMap<const Construct *> Constructs;
  /// For each block of the copy that ends a list, the one that it came from.
  IdMap<const Block *> Origins;
  SmallVector<OpenConstruct, 8> Open;

  std::pair<const Construct *, bool> Decided;

  bool InCall = false;
  ArrayRef<Value> Parameters;
  llvm::SmallDenseMap<const Variable *, const Variable *, 8> Locals;
  const Construct *ReturnScope = nullptr;
};

} // namespace nir

#endif // NIR_TRANSFORMS_CONTROLFLOW_CLONER_H
