// Edits to structured control flow. They keep predecessors and phis in step: a
// new edge gives each phi an undefined operand, and a lost edge takes its own.

#ifndef NIR_IR_CONTROLFLOWEDITOR_H
#define NIR_IR_CONTROLFLOWEDITOR_H

#include "nir/IR/Editor.h"

namespace nir {

class ControlFlowEditor {
public:
  explicit ControlFlowEditor(FunctionEditor Editor) : Editor(Editor) {}

  /// Puts an empty if, loop or scope before an instruction that is not a phi.
  /// The block keeps what came earlier; the rest moves to `after()`, in time
  /// proportional to its length. So go backwards to split one block many times.
  const Construct &insertConstruct(Op Kind, const Inst &Before,
                                   Value Condition = {}, SourceLoc Loc = {});

  /// Gives the last block of a list another terminator. `Target` is for break
  /// and continue, and `Results` for return. The old successor may be left
  /// without predecessors: see `removeIfUnreachable`.
  void setJump(const Block &B, Op Jump, const Construct *Target = nullptr,
               ArrayRef<Value> Results = {}, SourceLoc Loc = {});

  /// If the block has no predecessors, erases its list from there on, and
  /// whatever that makes unreachable in turn.
  void removeIfUnreachable(const Block &B);
  /// Erases an instruction that is not a phi and the rest of its list, ends the
  /// block with a jump, and erases whatever that leaves unreachable.
  void truncate(const Inst &From, Op Jump = Op::Unreachable,
                const Construct *Target = nullptr,
                ArrayRef<Value> Results = {});

  /// Replaces an if by one of its branches. `before()` lives on.
  void foldIf(const Construct &If, bool TakeThen);
  /// Replaces a scope by its body. Only the last block may lead to `after()`.
  void dissolveScope(const Construct &Scope);
  /// Turns a loop without back edges into a scope.
  void turnIntoScope(const Construct &Loop);
  /// Erases a construct that no jump leaves for an outer one, and after which
  /// there are no phis. Its values must be unused outside.
  void eraseConstruct(const Construct &C);

  /// Moves a part of one list, from `From` up to but without `To`, before an
  /// instruction of another. None of the three is a phi. Jumps keep their
  /// targets.
  void moveRange(const Inst &From, const Inst &To, const Inst &Before);

  void setUnrollHint(const Construct &Loop, UnrollHint Hint);

private:
  using BlockWorklist = SmallVector<const Block *, 8>;

  static Inst &writable(const Inst &I) { return FunctionEditor::writable(I); }
  static Block &writable(const Block &B) { return FunctionEditor::writable(B); }

  static void chain(Block &First, Block *Second);
  Block &appendBlock(Construct &Parent);
  void addEdge(Block &From, Block &To);
  void removeEdge(Block &From, Block &To);
  void takeOverEdges(Block &From);
  void eraseRestOfList(const Inst &From, BlockWorklist &Orphans);
  void eraseOrphans(BlockWorklist &Orphans);
  void eraseBlock(const Block &B);
  void resolvePhisOfOnlyEdge(const Block &B);
  void mergeWithNext(Block &B);
  void mergeIntoNext(Block &B);
  void adoptTail(Block &B, Inst &From, unsigned IndexInSuccessor);
  void splice(const Construct &C, const Block &First);

  FunctionEditor Editor;
};

} // namespace nir

#endif // NIR_IR_CONTROLFLOWEDITOR_H
