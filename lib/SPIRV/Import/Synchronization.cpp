// Barriers and atomics.

#include "../Correspondence.h"
#include "Importer.h"

using namespace nir;
using namespace nir::spirv;

SyncScope Importer::syncScope(Id Operand) {
  std::optional<SyncScope> Scope =
      toNir(Scopes, spv::Scope(constantInt(Operand)));
  expect(Scope.has_value(), "its scope is not supported");
  return Scope.value_or(SyncScope::None);
}

template <size_t N>
static uint8_t
readSemantics(const Match<spv::MemorySemanticsMask, uint8_t> (&Table)[N],
              uint32_t Mask) {
  uint8_t Bits = 0;
  for (auto [Theirs, Ours] : Table)
    Bits |= Mask & uint32_t(Theirs) ? Ours : 0;
  return Bits;
}

/// `Keep` selects among the `semantics::` bits.
void Importer::barrier(SyncScope Execution, SyncScope Memory, uint32_t Mask,
                       uint8_t Keep) {
  const uint8_t Order = readSemantics(OrderingBits, Mask) & Keep;
  const uint8_t Storage = readSemantics(StorageBits, Mask);
  InstDesc Desc(Op::Barrier);
  Desc.set(attr::ExecutionScope, Execution);
  if (Order && Storage && Memory > SyncScope::Invocation)
    Desc.set(attr::MemoryScope, Memory)
        .set(attr::Semantics, Order)
        .set(attr::Storage, Storage);
  if (Desc.Attrs)
    B.create(Desc);
}

void Importer::translateControlBarrier() {
  const SyncScope Execution = syncScope(word(1));
  SyncScope Memory = syncScope(word(2));
  uint32_t Mask = constantInt(word(3));
  // In this stage it implicitly orders the outputs.
  if (Entry.stage() == Stage::TessControl) {
    Memory = std::max(Memory, SyncScope::Workgroup);
    Mask |= uint32_t(spv::MemorySemanticsMask::AcquireRelease |
                     spv::MemorySemanticsMask::OutputMemory);
  }
  barrier(Execution, Memory, Mask);
}

/// An atomic that orders other accesses gets a barrier on either side.
void Importer::translateAtomic() {
  const bool IsStore = In.is(spv::Op::OpAtomicStore);
  const unsigned First = IsStore ? 1 : 3;
  const Pointer &P = pointer(word(First));
  const SyncScope Scope = syncScope(word(First + 1));
  uint32_t Mask = constantInt(word(First + 2));
  const bool IsTexel = P.Is == Step::Texel;
  expect(IsTexel || P.Where == Mode::Ssbo || P.Where == Mode::Shared ||
             P.Where == Mode::Global,
         "atomics need buffer, image or workgroup memory");
  expect(P.Ty->isScalar() && P.Ty->BitSize >= 32,
         "atomics need a scalar of 32 or 64 bits");
  if (failed())
    return;

  using enum spv::MemorySemanticsMask;
  Mask |= uint32_t(IsTexel                   ? ImageMemory
                   : P.Where == Mode::Shared ? WorkgroupMemory
                                             : UniformMemory);
  MemoryAccess How{P.Access, Scope, P.Ty->BitSize / 8U};
  if (Mask & uint32_t(Volatile))
    How.Access |= access::Volatile;
  barrier(SyncScope::None, Scope, Mask,
          semantics::Release | semantics::MakeAvailable);
  Value Old = atomic(P, How);
  barrier(SyncScope::None, Scope, Mask,
          semantics::Acquire | semantics::MakeVisible);
  if (!IsStore && !failed())
    defineScalars(Old);
}

Value Importer::atomic(const Pointer &P, MemoryAccess How) {
  using enum spv::Op;
  const unsigned Bits = P.Ty->BitSize;
  const bool IsTexel = P.Is == Step::Texel;
  auto Operand = [&](unsigned Index) {
    return vector(word(Index), Numeric::Any, 1, Bits)[0];
  };
  InstDesc Desc(IsTexel ? Op::ImageAtomic : Op::DerefAtomic, Bits);
  SmallVector<Value, 3> Data;
  switch (In.opcode()) {
  case OpAtomicLoad:
    Desc.Opcode = IsTexel ? Op::ImageLoad : Op::LoadDeref;
    How.Access |= access::Atomic | access::Coherent;
    break;
  case OpAtomicStore:
    Desc = InstDesc(IsTexel ? Op::ImageStore : Op::StoreDeref);
    How.Access |= access::Atomic | access::Coherent;
    Data = {Operand(4)};
    break;
  case OpAtomicCompareExchange:
  case OpAtomicCompareExchangeWeak:
    Desc.Opcode = IsTexel ? Op::ImageAtomicSwap : Op::DerefAtomicSwap;
    Data = {Operand(8), Operand(7)};
    break;
  case OpAtomicIIncrement:
  case OpAtomicIDecrement:
    Data = {B.constant(Bits, In.is(OpAtomicIIncrement) ? 1 : -1)};
    break;
  case OpAtomicISub:
    Data = {alu(Op::INeg, Operand(6))};
    break;
  default:
    Desc.set(attr::Atomic, *toNir(AtomicOpcodes, In.opcode()));
    Data = {Operand(6)};
  }
  How.applyTo(Desc);
  if (IsTexel)
    return accessTexel(P, Desc, Data);
  Data.insert(Data.begin(), deref(P, How.Alignment));
  return B.create(Desc, Data);
}
