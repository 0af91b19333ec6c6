// Value numbering for code that is built or swept in program order.

#ifndef NIR_IR_FOLD_VALUETABLE_H
#define NIR_IR_FOLD_VALUETABLE_H

#include "nir/IR/Function.h"

namespace nir {

/// Finds an equal instruction that dominates the current place.
///
/// It tracks a chain of *open* blocks, each dominating the next and ending in
/// the current one, and so needs no dominator tree, which could not
/// follow the blocks that a builder adds meanwhile. Entries are never removed:
/// one whose block has closed is simply overwritten.
///
/// Equal instructions have the same newest operand, and most values are that
/// for just one. So an instruction is filed under that operand, and is hashed
/// only once it has company there.
class ValueTable {
public:
  /// `Expected` is a guess at the number of values yet to be built.
  explicit ValueTable(const Function &F, unsigned Expected = 256);

  /// Call on reaching each block after the entry, in program order. Its forward
  /// predecessors must have been reached before.
  void enter(const Block &B);
  /// Whether the block is known to dominate the current one, or is it.
  bool isOpen(const Block &B) const { return Blocks.lookup(B).Depth != Closed; }
  bool wasEntered(const Block &B) const {
    return Blocks.lookup(B).Dominator || isOpen(B);
  }

  /// An equal instruction that is available here; if there is none, the one
  /// that `Make` returns, which is remembered. `Make` must not use the table.
  template <typename MakeFn>
  const Inst &findOrAdd(const InstDesc &Desc, ArrayRef<Value> Operands,
                        MakeFn Make) {
    const Inst *&Slot = slotFor(Desc, Operands);
    if (!Slot)
      Slot = &Make();
    return *Slot;
  }
  /// The same for a pure instruction that stands at the current place.
  const Inst &findOrAdd(const Inst &I) {
    // The usual case, in one look at the operands.
    Key Newest{0};
    for (unsigned Index = 0, End = I.numOperands(); Index != End; ++Index)
      Newest.Id = std::max(Newest.Id, I.operand(Index).id());
    if (const Inst *&Filed = ByNewestOperand[Newest]; !Filed && I.numOperands())
      return *(Filed = &I);
    return findOrAdd(I.desc(), I.operands(),
                     [&]() -> const Inst & { return I; });
  }

private:
  static constexpr uint32_t Closed = ~0U;

  struct Key {
    uint32_t Id;
    uint32_t id() const { return Id; }
  };
  struct Entry {
    const Inst *Def = nullptr;
    uint32_t Hash = 0;
  };
  struct BlockState {
    /// Some block that dominates it.
    const Block *Dominator = nullptr;
    /// Its place in `Open`.
    uint32_t Depth = Closed;
  };

  /// Holds an available equal instruction, or null.
  const Inst *&slotFor(const InstDesc &Desc, ArrayRef<Value> Operands) {
    if (Operands.empty())
      return hashedSlotFor(Desc, Operands);
    Key Newest{0};
    for (Value Operand : Operands)
      Newest.Id = std::max(Newest.Id, Operand.id());
    const Inst *&Filed = ByNewestOperand[Newest];
    return Filed ? slotBeside(Filed, Desc, Operands) : Filed;
  }
  const Inst *&slotBeside(const Inst *&Filed, const InstDesc &Desc,
                          ArrayRef<Value> Operands);
  const Inst *&hashedSlotFor(const InstDesc &Desc, ArrayRef<Value> Operands);
  bool isAvailable(const Inst &I) const {
    return !I.isErased() && isOpen(I.block());
  }
  bool isSameInst(const Inst &I, const InstDesc &Desc,
                  ArrayRef<Value> Operands) const;
  [[gnu::cold]] void grow();
  uint32_t depthOfOpenDominator(const Block &B);

  /// Null, the only such instruction, or `Crowded` if they are in `Entries`.
  IdMap<const Inst *> ByNewestOperand;
  /// A terminator, which is never numbered.
  const Inst *Crowded;
  std::vector<Entry> Entries;
  uint32_t NumEntries = 0;
  IdMap<BlockState> Blocks;
  SmallVector<const Block *, 32> Open;
  bool MayComputePosition;
};

} // namespace nir

#endif // NIR_IR_FOLD_VALUETABLE_H
