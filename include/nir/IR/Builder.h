// Builds instructions and control flow at a cursor, folding and numbering
// values as it goes.

#ifndef NIR_IR_BUILDER_H
#define NIR_IR_BUILDER_H

#include "nir/IR/Editor.h"

namespace nir {

class ValueTable;

/// What the builder may do in place of building what it was asked for.
enum class Folding : uint8_t {
  None,
  /// As if every instruction had flag::Exact.
  ExactOnly,
  All,
};

class Builder {
public:
  /// Builds before `Before`.
  Builder(FunctionEditor Editor, const Inst &Before)
      : Editor(Editor), Cursor(&Before) {}
  /// Builds at the end of the function.
  explicit Builder(FunctionEditor Editor)
      : Builder(Editor, Editor.function().lastBlock().terminator()) {}

  /// Given to each instruction that `alu` or `convert` builds.
  uint8_t Flags = 0;
  /// Given to each instruction.
  SourceLoc Loc;
  Folding Folds = Folding::All;
  /// If set, pure instructions are looked up in it and added to it. The cursor
  /// must then only move forwards; `begin...` and `end` keep it informed.
  ValueTable *Numbering = nullptr;

  FunctionEditor &editor() { return Editor; }
  const Function &function() const { return Editor.function(); }
  const Inst &cursor() const { return *Cursor; }
  const Block &block() const { return Cursor->block(); }
  void moveBefore(const Inst &I) { Cursor = &I; }
  /// After `I`, and after the phis if it is one.
  void moveAfter(const Inst &I) {
    Cursor = I.isPhi() ? &I.block().firstNonPhi() : I.next();
  }
  void moveToStart(const Block &B) { Cursor = &B.firstNonPhi(); }
  void moveToEnd(const Block &B) { Cursor = &B.terminator(); }
  /// Before `I`, with its line and the flags that carry over to a replacement.
  void standIn(const Inst &I) {
    Cursor = &I;
    Loc = I.loc();
    Flags = I.flags() & (flag::Exact | flag::PreserveSpecial | flag::Relaxed);
  }

  Value constant(unsigned BitSize, uint64_t Bits) {
    return Editor.constant(BitSize, Bits);
  }
  Value int32(uint32_t Bits) { return constant(32, Bits); }
  Value boolean(bool Truth) { return constant(1, Truth); }
  Value floatConstant(unsigned BitSize, double Number) {
    return constant(BitSize, encodeFloat(Number, BitSize));
  }
  Value undef(unsigned BitSize) { return Editor.undef(BitSize); }

  /// An ALU instruction with the flags of `Desc`, or what it folds to.
  Value alu(const InstDesc &Desc, ArrayRef<Value> Operands);
  /// Any ALU op but a conversion. The size follows from the operands.
  Value alu(Op O, ArrayRef<Value> Operands);
  template <typename... More> Value alu(Op O, Value First, More... Rest) {
    const Value Operands[] = {First, Rest...};
    return alu(O, ArrayRef<Value>(Operands));
  }
  Value convert(Op O, unsigned BitSize, Value From);

  /// Any instruction but a phi or terminator. It is numbered, but not folded.
  const Inst &create(const InstDesc &Desc, ArrayRef<Value> Operands = {});

  Value derefVar(const Variable &Var);
  Value derefParam(unsigned Index);
  /// `Alignment` is a power of two.
  Value derefCast(Value Address, const Type &Ty, unsigned Alignment);
  Value derefArray(Value Parent, Value Index, bool NonUniform = false);
  Value derefStruct(Value Parent, unsigned MemberIndex);
  /// A member or an element.
  Value derefChild(Value Parent, unsigned Index);
  /// `Access` is a set of `access::` bits. The load has the builder's Relaxed.
  const Inst &load(Value Deref, uint8_t Access = 0);
  const Inst &store(Value Deref, ArrayRef<Value> Components,
                    uint8_t Access = 0);

  /// Each of these puts a construct at the cursor and moves into it.
  const Construct &beginIf(Value Condition);
  const Construct &beginLoop();
  const Construct &beginScope();
  void beginElse(const Construct &If);
  /// Moves to what follows the construct, and erases that if nothing leads
  /// there.
  void end(const Construct &C);
  /// Ends the list at the cursor; anything after it is erased. See `setJump`.
  void jump(Op Jump, const Construct *Target = nullptr,
            ArrayRef<Value> Results = {});
  /// False after a jump, and after a construct that nothing leaves normally.
  /// Nothing may be built until `beginElse` or `end` makes it true again.
  bool isReachable() const { return Reachable; }
  /// After `end(If)`: the value of whichever branch ran.
  Value merge(const Construct &If, Value Then, Value Else);

private:
  const Inst &findOrInsert(const InstDesc &Desc, ArrayRef<Value> Operands,
                           bool IsPure);
  const Construct &begin(Op Kind, Value Condition);
  void enter(const Block &B);
  Value deref(InstDesc &Desc, Mode Where, ArrayRef<Value> Operands);

  FunctionEditor Editor;
  const Inst *Cursor;
  bool Reachable = true;
};

} // namespace nir

#endif // NIR_IR_BUILDER_H
