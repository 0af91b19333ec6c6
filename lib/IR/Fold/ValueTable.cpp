#include "nir/IR/Fold/ValueTable.h"

#include "nir/IR/Shader.h"

#include <bit>

using namespace nir;

ValueTable::ValueTable(const Function &F, unsigned Expected)
    : ByNewestOperand(F.numIds() + Expected),
      Crowded(&F.lastBlock().terminator()),
      Entries(std::bit_ceil(std::max(F.size() + Expected, 64U) * 3 / 4)),
      Blocks(F.numBlockIds()),
      MayComputePosition(precedesRasteriser(F.shader().stage())) {
  Blocks[F.entry()].Depth = 0;
  Open.push_back(&F.entry());
}

uint32_t ValueTable::depthOfOpenDominator(const Block &B) {
  const Block *Found = &B;
  while (Found && !isOpen(*Found))
    Found = Blocks.lookup(*Found).Dominator;
  // A block that was never entered tells us nothing.
  if (!Found)
    return 0;
  // Blocks do not open again, so the path may be shortened.
  for (const Block *Step = &B; Step != Found;)
    Step = std::exchange(Blocks[*Step].Dominator, Found);
  return Blocks[*Found].Depth;
}

void ValueTable::enter(const Block &B) {
  ArrayRef<const Block *> Forward = B.predecessors();
  if (B.isLoopHeader())
    Forward = Forward.take_front();
  uint32_t Depth = Open.size() - 1;
  for (const Block *Predecessor : Forward)
    Depth = std::min(Depth, depthOfOpenDominator(*Predecessor));
  while (Open.size() > Depth + 1)
    Blocks[*Open.pop_back_val()].Depth = Closed;
  Blocks[B] = {Open.back(), Depth + 1};
  Open.push_back(&B);
}

/// The same for either order of a commutative op's operands, and on every run.
static uint32_t hashOfInst(const InstDesc &Desc, ArrayRef<Value> Operands) {
  constexpr uint64_t Mixer = 0x9e3779b97f4a7c15;
  uint64_t Hash = (Desc.Attrs + uint64_t(Desc.Opcode)) * Mixer;
  if (infoOf(Desc.Opcode).Attributes & op::HasVariable)
    Hash += static_cast<const Variable *>(Desc.Ref)->Id;
  else if (Desc.Opcode == Op::SpecConst)
    Hash += static_cast<const SpecConstant *>(Desc.Ref)->Id;
  if (has(Desc.Opcode, op::Commutative)) {
    uint64_t A = Operands[0].id(), B = Operands[1].id();
    Hash = (Hash ^ (std::min(A, B) << 24) ^ std::max(A, B)) * Mixer;
    Operands = Operands.drop_front(2);
  }
  for (Value Operand : Operands)
    Hash = (std::rotl(Hash, 23) ^ Operand.id()) * Mixer;
  return (Hash ^ Hash >> 29) * Mixer >> 32;
}

bool ValueTable::isSameInst(const Inst &I, const InstDesc &Desc,
                            ArrayRef<Value> Operands) const {
  if (I.desc() != Desc)
    return false;
  ArrayRef<Value> Own = I.operands();
  if (Own.size() != Operands.size())
    return false;
  bool Swapped =
      I.has(op::Commutative) && Own[0] == Operands[1] && Own[1] == Operands[0];
  // The order of its operands decides how the position's formula is regrouped,
  // so it must not be taken from other code.
  if (Swapped && MayComputePosition && op::isFloat(infoOf(I.op()).resultKind()))
    Swapped = I.hasFlag(flag::Exact);
  for (size_t Index = Swapped ? 2 : 0; Index != Own.size(); ++Index)
    if (Own[Index] != Operands[Index])
      return false;
  return true;
}

void ValueTable::grow() {
  std::vector<Entry> Old(Entries.size() * 4);
  Entries.swap(Old);
  for (const Entry &Moved : Old) {
    if (!Moved.Def)
      continue;
    size_t Index = Moved.Hash;
    while (Entries[Index & (Entries.size() - 1)].Def)
      ++Index;
    Entries[Index & (Entries.size() - 1)] = Moved;
  }
}

const Inst *&ValueTable::slotBeside(const Inst *&Filed, const InstDesc &Desc,
                                    ArrayRef<Value> Operands) {
  if (Filed != Crowded) {
    if (!isAvailable(*Filed))
      return Filed = nullptr;
    if (isSameInst(*Filed, Desc, Operands))
      return Filed;
    const Inst &Earlier = *std::exchange(Filed, Crowded);
    if (const Inst *&Slot = hashedSlotFor(Earlier.desc(), Earlier.operands());
        !Slot)
      Slot = &Earlier;
  }
  return hashedSlotFor(Desc, Operands);
}

const Inst *&ValueTable::hashedSlotFor(const InstDesc &Desc,
                                       ArrayRef<Value> Operands) {
  if (NumEntries * 2 >= Entries.size())
    grow();
  uint32_t Hash = hashOfInst(Desc, Operands);
  for (size_t Index = Hash;; ++Index) {
    Entry &Slot = Entries[Index & (Entries.size() - 1)];
    if (!Slot.Def) {
      ++NumEntries;
      Slot.Hash = Hash;
      return Slot.Def;
    }
    if (Slot.Hash != Hash)
      continue;
    if (!isAvailable(*Slot.Def))
      return Slot.Def = nullptr;
    if (isSameInst(*Slot.Def, Desc, Operands))
      return Slot.Def;
  }
}
