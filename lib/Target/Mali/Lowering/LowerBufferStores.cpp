// A store to a buffer needs a device address, and finding it is as costly as
// the store. So the start of each buffer is looked up once, by a pilot if there
// is one, and offsets are added to it.

#include "Formula.h"
#include "Passes.h"
#include "nir/IR/Walk.h"

#include "llvm/ADT/DenseMap.h"

namespace nir::mali {
namespace {

struct WrittenBuffer {
  const Variable *Var;
  SmallVector<const Inst *, 8> Writes;
  /// Whether selection would look up more than one address.
  bool HasSeveralPlaces = false;
};

bool isBufferWrite(const Inst &I) {
  return I.has(op::InBuffer) && I.has(op::Writes);
}

SmallVector<WrittenBuffer, 4> findWrittenBuffers(const Function &F) {
  SmallVector<WrittenBuffer, 4> Buffers;
  llvm::SmallDenseMap<std::pair<int32_t, int32_t>, unsigned, 8> Indices;
  forEachIntrinsic(F, [&](const Inst &I) {
    // An element of an array need not be bound unless it is reached.
    if (!isBufferWrite(I) || I.variable().Ty->isArray())
      return;
    const Decorations &Decor = I.variable().Decor;
    auto [Entry, IsNew] =
        Indices.try_emplace({Decor.Set, Decor.Binding}, Buffers.size());
    if (IsNew)
      Buffers.push_back({&I.variable(), {}});
    WrittenBuffer &Buffer = Buffers[Entry->second];
    if (const Inst *First = IsNew ? &I : Buffer.Writes.front();
        &First->block() != &I.block() || First->operand(1) != I.operand(1))
      Buffer.HasSeveralPlaces = true;
    Buffer.Writes.push_back(&I);
  });
  return Buffers;
}

void writeByAddress(FunctionEditor &Editor, const WrittenBuffer &Buffer) {
  Builder B(Editor);
  Formula F(B);
  B.moveToStart(Editor.function().entry());
  Value Start = B.create(InstDesc(Op::LoadSsboAddress, 64).referTo(*Buffer.Var),
                         {B.int32(0), B.int32(0)});

  // An offset alone may be negative, so the first write with it in a block
  // includes its base, and the others go by their distance from that one.
  struct Anchor {
    const Block *In = nullptr;
    Value Address;
    int32_t Base = 0;
  };
  llvm::SmallDenseMap<uint32_t, Anchor, 8> Anchors;
  for (const Inst *Write : Buffer.Writes) {
    B.standIn(*Write);
    Value Offset = Write->operand(1);
    int32_t Base = Write->get(attr::Base);
    Anchor &Near = Anchors[Offset.id()];
    if (Offset.isConstant() && Offset.asUInt() == 0 && Base >= 0)
      Near = {nullptr, Start, 0};
    else if (Near.In != &Write->block() ||
             !llvm::isInt<32>(int64_t(Base) - Near.Base))
      Near = {
          &Write->block(),
          F(Op::IAdd, Start, B.convert(Op::U2U, 64, F(Op::IAdd, Offset, Base))),
          Base};

    InstDesc Desc = Write->desc();
    Desc.Opcode = Write->is(Op::StoreSsbo)    ? Op::StoreGlobal
                  : Write->is(Op::SsboAtomic) ? Op::GlobalAtomic
                                              : Op::GlobalAtomicSwap;
    Desc.Ref = nullptr;
    SmallVector<Value, 5> Operands = {Near.Address};
    llvm::append_range(Operands, Write->operands().drop_front(2));
    Editor.replace(
        *Write,
        B.create(Desc.set(attr::Base, Base - Near.Base), Operands).results());
  }
}

void lowerBufferStores(FunctionEditor &Editor, PassContext &Context) {
  const Function &F = Editor.function();
  if (!F.hasAny(Op::StoreSsbo, Op::SsboAtomic, Op::SsboAtomicSwap))
    return;
  bool HasPilot = isUniformWorkFree(Context);
  for (const WrittenBuffer &Buffer : findWrittenBuffers(F))
    if (HasPilot || Buffer.HasSeveralPlaces)
      writeByAddress(Editor, Buffer);
}

} // namespace

constinit const FunctionPass BufferStoreLowering{
    {"lower-buffer-stores", "Write each storage buffer through one address",
     "pilot"},
    lowerBufferStores};

} // namespace nir::mali
