// One of the two stages at a boundary, and where in it the interface is used.

#ifndef NIR_LIB_LINKING_STAGEINTERFACE_H
#define NIR_LIB_LINKING_STAGEINTERFACE_H

#include "Slots.h"
#include "nir/Analysis/FloatPolicy.h"
#include "nir/IR/Builder.h"

namespace nir::linking {

/// The stretch of a function in which a value is needed.
struct Span {
  const Inst *First = nullptr;
  uint32_t FirstOrder = ~0U;
  uint32_t LastOrder = 0;

  void include(const Span &Other) {
    if (Other.FirstOrder < FirstOrder) {
      First = Other.First;
      FirstOrder = Other.FirstOrder;
    }
    LastOrder = std::max(LastOrder, Other.LastOrder);
  }
};

/// An instruction that takes a deref of an input or output, or is such a deref
/// and unused.
struct Access {
  const Inst *User;
  Value Deref;
  const Variable *Var;
  /// Accesses with the same number lie in one block, with no barrier or emit
  /// between them.
  uint32_t Stretch;
};

inline bool picksPushedMember(const Inst &Deref) {
  return Deref.is(Op::DerefStruct) && Deref.mode() == Mode::PushConstant &&
         Deref.operand(0).op() == Op::DerefVar;
}

inline int32_t offsetOfMember(const Inst &Deref) {
  return Deref.operand(0)->type().Members[Deref.get(attr::Index)].Decor.Offset;
}

class StageInterface {
public:
  /// `Direction` says whether its inputs or its outputs face the boundary.
  StageInterface(ShaderEditor Editor, Mode Direction)
      : Editor(Editor), Direction(Direction) {}

  /// Fills in the members below, in one walk.
  void scan();

  const Shader &shader() const { return Editor.shader(); }
  const Function &function() const { return shader().entryPoint(); }
  Stage stage() const { return shader().stage(); }
  bool faces(const Variable &Var) const {
    return isUserVariable(Var, Direction);
  }

  Span spanOf(const Inst &I) const { return {&I, Order[I], Order[I]}; }
  /// The latest instruction outside all loops that dominates the whole span.
  const Inst &placeFor(const Span &Needed) const;
  /// Whether every invocation runs `I`, unless it is discarded.
  bool alwaysRuns(const Inst &I) const {
    return !I.block().parent() && Order[I] < FirstExit;
  }
  bool followsDiscard(const Inst &I) const { return Order[I] > FirstDiscard; }
  /// Erases what has no effect or use, and in turn whatever only it needed.
  void eraseWithOperands(const Inst &I);

  ShaderEditor Editor;
  const Mode Direction;
  /// In program order, built-ins included.
  SmallVector<Access, 32> Accesses;
  /// The uniform buffers and push constants that it uses.
  SmallVector<const Variable *, 4> Buffers;
  /// The offsets of the first and last members of its push constants that it
  /// uses. A stage has one range, which so covers those and all between.
  int32_t FirstPushed = INT32_MAX;
  int32_t LastPushed = INT32_MIN;
  Magnitudes Sizes;
  /// The position of each instruction at the time of the scan.
  IdMap<uint32_t> Order;
  /// How many scalars it takes from them.
  unsigned NumUniformWords = 0;
  bool HasRelaxedCode = false;

private:
  void notePushedMember(const Inst &Deref);
  void scanOperands(const Inst &I, uint32_t Stretch);

  uint32_t FirstExit = ~0U;
  uint32_t FirstDiscard = ~0U;
};

/// Gathers new values for components of instructions, and then replaces each
/// instruction once.
class Replacements {
public:
  explicit Replacements(StageInterface &Where) : Where(Where) {}

  void add(Value Old, Value New);
  /// A component that is used and got no new value comes from a copy of the old
  /// instruction, or else with `KeepRest` false is undefined.
  void apply(bool KeepRest);

private:
  struct Entry {
    const Inst *Old;
    ValueVector New;
  };

  StageInterface &Where;
  SmallVector<Entry, 16> Entries;
  llvm::SmallDenseMap<const Inst *, unsigned, 32> EntryOf;
};

} // namespace nir::linking

#endif // NIR_LIB_LINKING_STAGEINTERFACE_H
