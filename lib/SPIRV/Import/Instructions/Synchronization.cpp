// Barriers and atomics.

#include "../../Correspondence.h"
#include "../Translation.h"

using namespace nir;
using namespace nir::spirv;

SyncScope spirv::syncScope(Translation &T, Id Operand) {
  std::optional<SyncScope> Scope =
      toNir(Scopes, spv::Scope(T.constantInt(Operand)));
  T.expect(Scope.has_value(), "its scope is not supported");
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
void spirv::barrier(Translation &T, SyncScope Execution, SyncScope Ordered,
                    uint32_t Mask, uint8_t Keep) {
  const uint8_t Order = readSemantics(OrderingBits, Mask) & Keep;
  const uint8_t Storage = readSemantics(StorageBits, Mask);
  InstDesc Desc(Op::Barrier);
  Desc.set(attr::ExecutionScope, Execution);
  if (Order && Storage && Ordered > SyncScope::Invocation)
    Desc.set(attr::MemoryScope, Ordered)
        .set(attr::Semantics, Order)
        .set(attr::Storage, Storage);
  if (Desc.Attrs)
    T.B.create(Desc);
}

void spirv::translateControlBarrier(Translation &T) {
  const SyncScope Execution = syncScope(T, T.word(1));
  SyncScope Ordered = syncScope(T, T.word(2));
  uint32_t Mask = T.constantInt(T.word(3));
  // In this stage it implicitly orders the outputs.
  if (T.Entry.stage() == Stage::TessControl) {
    Ordered = std::max(Ordered, SyncScope::Workgroup);
    Mask |= uint32_t(spv::MemorySemanticsMask::AcquireRelease |
                     spv::MemorySemanticsMask::OutputMemory);
  }
  barrier(T, Execution, Ordered, Mask);
}

static Value atomic(Translation &T, const Pointer &P, MemoryAccess How) {
  using enum spv::Op;
  const unsigned Bits = P.Ty->BitSize;
  const bool IsTexel = P.Is == Step::Texel;
  auto Operand = [&](unsigned Index) {
    return T.vector(T.word(Index), Numeric::Any, 1, Bits)[0];
  };
  InstDesc Desc(IsTexel ? Op::ImageAtomic : Op::DerefAtomic, Bits);
  SmallVector<Value, 3> Data;
  switch (T.In.opcode()) {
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
    Data = {T.B.constant(Bits, T.In.is(OpAtomicIIncrement) ? 1 : -1)};
    break;
  case OpAtomicISub:
    Data = {T.alu(Op::INeg, Operand(6))};
    break;
  default:
    Desc.set(attr::Atomic, *toNir(AtomicOpcodes, T.In.opcode()));
    Data = {Operand(6)};
  }
  How.applyTo(Desc);
  if (IsTexel)
    return accessTexel(T, P, Desc, Data);
  Data.insert(Data.begin(), deref(T, P, How.Alignment));
  return T.B.create(Desc, Data);
}

/// An atomic that orders other accesses gets a barrier on either side.
void spirv::translateAtomic(Translation &T) {
  const bool IsStore = T.In.is(spv::Op::OpAtomicStore);
  const unsigned First = IsStore ? 1 : 3;
  const Pointer &P = T.pointer(T.word(First));
  const SyncScope Scope = syncScope(T, T.word(First + 1));
  uint32_t Mask = T.constantInt(T.word(First + 2));
  const bool IsTexel = P.Is == Step::Texel;
  T.expect(IsTexel || P.Where == Mode::Ssbo || P.Where == Mode::Shared ||
               P.Where == Mode::Global,
           "atomics need buffer, image or workgroup memory");
  T.expect(P.Ty->isScalar() && P.Ty->BitSize >= 32,
           "atomics need a scalar of 32 or 64 bits");
  if (T.failed())
    return;

  using enum spv::MemorySemanticsMask;
  Mask |= uint32_t(IsTexel                   ? ImageMemory
                   : P.Where == Mode::Shared ? WorkgroupMemory
                                             : UniformMemory);
  MemoryAccess How{P.Access, Scope, P.Ty->BitSize / 8U};
  if (Mask & uint32_t(Volatile))
    How.Access |= access::Volatile;
  barrier(T, SyncScope::None, Scope, Mask,
          semantics::Release | semantics::MakeAvailable);
  Value Old = atomic(T, P, How);
  barrier(T, SyncScope::None, Scope, Mask,
          semantics::Acquire | semantics::MakeVisible);
  if (!IsStore && !T.failed())
    T.defineScalars(Old);
}
