// Instructions and the SSA values that they define.
//
// Every operand is a scalar: one component of an instruction's result. So there
// is no instruction that builds or takes apart a vector.
//
// There are no use lists, only counts. Replacing an instruction leaves a
// forwarding address, which readers of an operand follow; it takes constant
// time, and nobody sees the old value again.

#ifndef NIR_IR_INST_H
#define NIR_IR_INST_H

#include "nir/IR/Context.h"
#include "nir/IR/Fold/Evaluate.h"
#include "nir/IR/Variable.h"

namespace nir {

class Block;
class Construct;
class Function;
class Inst;

constexpr unsigned MaxComponents = 4;

/// One component of an instruction's result, or nothing.
class Value {
public:
  Value() = default;
  Value(const Inst &Def, unsigned Component = 0)
      : Tagged(reinterpret_cast<uintptr_t>(&Def) | Component) {}

  explicit operator bool() const { return Tagged != 0; }
  bool operator==(const Value &) const = default;

  const Inst &def() const {
    return *reinterpret_cast<const Inst *>(Tagged & ~ComponentMask);
  }
  const Inst *operator->() const { return &def(); }
  unsigned component() const { return Tagged & ComponentMask; }

  /// Dense within the function: the id of the definition plus the component.
  inline uint32_t id() const;
  inline Op op() const;
  inline unsigned bitSize() const;
  inline uint32_t numUses() const;
  bool isConstant() const { return op() == Op::Const; }
  bool isUndef() const { return op() == Op::Undef; }
  /// Of a constant: its bits extended with zeros, with its sign, or as a float.
  inline uint64_t asUInt() const;
  int64_t asInt() const { return signExtend(asUInt(), bitSize()); }
  double asFloat() const { return decodeFloat(asUInt(), bitSize()); }

  /// What stands for this value now. Operands are always current; a value that
  /// a pass kept aside over a replacement is not.
  inline Value current() const;

private:
  static constexpr uintptr_t ComponentMask = MaxComponents - 1;
  [[gnu::cold]] Value followReplacements() const;

  uintptr_t Tagged = 0;
};

using ValueVector = SmallVector<Value, MaxComponents>;

/// All that an instruction is, apart from its operands and place.
struct InstDesc {
  /// The variable, type, callee, specialization constant, foreign operation or
  /// construct.
  const void *Ref = nullptr;
  /// The fields of `attr::`, or the bits of a constant.
  uint64_t Attrs = 0;
  Op Opcode;
  /// Both 0 if there is no result.
  uint8_t BitSize;
  uint8_t NumComponents;
  /// A set of `flag::` bits.
  uint8_t Flags = 0;

  /// An instruction without a result.
  explicit InstDesc(Op O) : InstDesc(O, 0, 0) {}
  InstDesc(Op O, unsigned BitSize, unsigned NumComponents = 1)
      : Opcode(O), BitSize(BitSize), NumComponents(NumComponents) {}

  template <typename T> T get(Attribute<T> Field) const {
    return Field.from(Attrs);
  }
  template <typename T>
  InstDesc &set(Attribute<T> Field, std::type_identity_t<T> New) {
    Attrs = Field.into(Attrs, New);
    return *this;
  }
  template <typename T> InstDesc &referTo(const T &Entity) {
    Ref = &Entity;
    return *this;
  }
  bool operator==(const InstDesc &) const = default;
};

class Inst : private InstDesc {
public:
  Inst(const Inst &) = delete;
  Inst &operator=(const Inst &) = delete;

  const InstDesc &desc() const { return *this; }
  Op op() const { return Opcode; }
  bool is(Op O) const { return Opcode == O; }
  /// Whether its op has any of the `op::` properties.
  bool has(uint64_t Properties) const { return nir::has(Opcode, Properties); }
  bool isALU() const { return nir::isALU(Opcode); }
  bool isPhi() const { return Opcode == Op::Phi; }
  bool isDeref() const { return has(op::Deref); }
  bool isTerminator() const { return has(op::Terminator); }

  /// Shares one dense range with the values of the function.
  uint32_t id() const { return Id; }
  unsigned bitSize() const { return BitSize; }
  unsigned numComponents() const { return NumComponents; }
  Value result(unsigned Component = 0) const { return {*this, Component}; }
  ValueVector results() const {
    ValueVector Results = {result(0), result(1), result(2), result(3)};
    Results.truncate(NumComponents);
    return Results;
  }
  uint32_t numUses(unsigned Component) const { return Uses[Component]; }
  bool hasUses() const { return Uses[0] | Uses[1] | Uses[2] | Uses[3]; }
  /// A bit for each component that is used.
  unsigned usedComponents() const {
    return unsigned(Uses[0] != 0) | unsigned(Uses[1] != 0) << 1 |
           unsigned(Uses[2] != 0) << 2 | unsigned(Uses[3] != 0) << 3;
  }

  unsigned numOperands() const { return NumOperands; }
  Value operand(unsigned Index) const {
    assert(Index < NumOperands && "no such operand");
    Value Found = Operands[Index];
    return Found->Life == State::Replaced ? refresh(Operands[Index]) : Found;
  }
  ArrayRef<Value> operands() const {
    ArrayRef<Value> All(Operands, NumOperands);
    for (const Value &Slot : All)
      if (Slot->Life == State::Replaced)
        refresh(const_cast<Value &>(Slot));
    return All;
  }
  /// Of a phi: its operand for that predecessor.
  inline Value incoming(const Block &Predecessor) const;

  uint8_t flags() const { return Flags; }
  /// Whether it has any of the `flag::` bits.
  bool hasFlag(uint8_t Mask) const { return Flags & Mask; }
  using InstDesc::get;
  SourceLoc loc() const { return Loc; }

  const Variable &variable() const { return ref<Variable>(op::HasVariable); }
  const Function &callee() const { return ref<Function>(op::HasCallee); }
  const SpecConstant &spec() const { return ref<SpecConstant>(op::HasSpec); }
  const Foreign &foreign() const { return ref<Foreign>(op::HasForeign); }
  /// What an if, loop or scope opens, or a break or continue jumps out of.
  const Construct &construct() const {
    assert(isTerminator() && Ref && "no construct");
    return *static_cast<const Construct *>(Ref);
  }
  /// Of a deref: what it points to, and where.
  const Type &type() const {
    assert(isDeref() && "only derefs have a type");
    return is(Op::DerefVar) ? *variable().Ty : *static_cast<const Type *>(Ref);
  }
  Mode mode() const { return get(attr::DerefMode); }

  /// Whether it must stay although its result is unused.
  bool hasSideEffects() const {
    return has(op::Writes | op::Terminator) ||
           (has(op::Reads) && (get(attr::Access) & access::Volatile));
  }
  inline bool isPure() const;

  /// Constants and undefined values stand in no block.
  bool isFloating() const { return Life == State::Floating; }
  /// Whether it was erased or replaced. It stays readable, but has no operands.
  bool isErased() const { return Life >= State::Erased; }
  const Block &block() const {
    assert(Life == State::Placed && "not in a block");
    return *Parent;
  }
  /// Its neighbours in the function, across blocks; null at either end. An
  /// erased instruction still leads back into the list.
  const Inst *next() const { return skipErased<&Inst::Next>(); }
  const Inst *previous() const { return skipErased<&Inst::Previous>(); }
  const Inst *nextInBlock() const { return isTerminator() ? nullptr : next(); }
  const Inst *nextPhi() const { return next()->isPhi() ? next() : nullptr; }

private:
  friend class ControlFlowEditor;
  friend class FunctionEditor;
  friend class Value;

  enum class State : uint8_t { Placed, Floating, Erased, Replaced };

  Inst(const InstDesc &Desc, uint32_t Id) : InstDesc(Desc), Id(Id) {}

  /// Makes an operand current, and returns it.
  [[gnu::cold]] static Value refresh(Value &Slot);
  template <typename T> const T &ref([[maybe_unused]] uint32_t Kind) const {
    assert((infoOf(Opcode).Attributes & Kind) && "no such attribute");
    return *static_cast<const T *>(Ref);
  }
  template <Inst *Inst::*Link> const Inst *skipErased() const {
    const Inst *Neighbour = this->*Link;
    while (Neighbour && Neighbour->isErased())
      [[unlikely]] Neighbour = Neighbour->*Link;
    return Neighbour;
  }

  State Life = State::Floating;
  uint32_t Id;
  uint32_t NumOperands = 0;
  /// Once replaced, the values that stand for its results.
  Value *Operands = nullptr;
  Inst *Next = nullptr;
  Inst *Previous = nullptr;
  Block *Parent = nullptr;
  uint32_t Uses[MaxComponents] = {};
  SourceLoc Loc;
  uint32_t OperandCapacity = 0;
};

static_assert(sizeof(Inst) <= 88, "instructions are the bulk of the IR");

/// Whether the result depends on the operands alone, so that an equal
/// instruction that dominates it can stand for it. It may still be unsafe to
/// run where the program would not, and may need whole quads.
inline bool isPure(const InstDesc &Desc, ArrayRef<Value> Operands) {
  Op O = Desc.Opcode;
  if (has(O, op::Writes | op::Terminator | op::CrossLane) || O == Op::Phi)
    return false;
  if (!has(O, op::Reads))
    return true;
  uint8_t Access = Desc.get(attr::Access);
  return !(Access & access::Volatile) &&
         ((Access & access::CanReorder) ||
          (O == Op::LoadDeref && isReadOnly(Operands[0]->mode())));
}

bool Inst::isPure() const {
  return nir::isPure(*this, {Operands, NumOperands});
}

uint32_t Value::id() const { return def().Id + component(); }
Op Value::op() const { return def().op(); }
unsigned Value::bitSize() const { return def().bitSize(); }
uint32_t Value::numUses() const { return def().Uses[component()]; }
uint64_t Value::asUInt() const {
  assert(isConstant() && "not a constant");
  return def().desc().Attrs;
}
Value Value::current() const {
  return def().Life == Inst::State::Replaced ? followReplacements() : *this;
}

} // namespace nir

#endif // NIR_IR_INST_H
