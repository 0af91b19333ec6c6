// Turns derefs of memory into byte offsets. Each deref gets an address, in two
// parts: what must be computed, and a constant that ends up in `base`. Inputs,
// outputs, images and samplers keep their derefs.

#include "nir/Transforms/Memory/Layout.h"

#include "nir/IR/Walk.h"
#include "nir/Transforms/Memory.h"

#include "llvm/Support/MathExtras.h"

#include <bit>

using namespace nir;

namespace {

/// Of buffer descriptors, push constants, and shared and scratch memory.
constexpr unsigned BaseAlignLog2 = 4;
constexpr uint64_t BaseAlignment = 1 << BaseAlignLog2;
constexpr uint64_t MaxLaidOutBytes = uint64_t(1) << 31;

struct DerefAddress {
  const Variable *Var = nullptr;
  MemoryLayout *Layout = nullptr;
  /// The index into an array of buffers.
  Value Descriptor = {};
  /// A 32-bit offset, or a device address.
  Value Dynamic = {};
  uint64_t Constant = 0;
  /// `Dynamic` is `Residue` plus a multiple of 2^AlignLog2.
  uint8_t AlignLog2 = BaseAlignLog2;
  uint8_t Residue = 0;
  /// Whether it still points to an array of buffers.
  bool SelectsBuffer = false;
  bool NonUniform = false;
};

struct LoweredOps {
  Op Load, Store, Atomic, AtomicSwap;
};

LoweredOps loweredOpsFor(Mode Where) {
  switch (Where) {
  case Mode::Ubo:
    return {Op::LoadUbo, {}, {}, {}};
  case Mode::PushConstant:
    return {Op::LoadPushConstant, {}, {}, {}};
  case Mode::Constant:
    return {Op::LoadConstant, {}, {}, {}};
  case Mode::Ssbo:
    return {Op::LoadSsbo, Op::StoreSsbo, Op::SsboAtomic, Op::SsboAtomicSwap};
  case Mode::Shared:
    return {Op::LoadShared, Op::StoreShared, Op::SharedAtomic,
            Op::SharedAtomicSwap};
  case Mode::Global:
    return {Op::LoadGlobal, Op::StoreGlobal, Op::GlobalAtomic,
            Op::GlobalAtomicSwap};
  default:
    return {Op::LoadScratch, Op::StoreScratch, {}, {}};
  }
}

bool isAddressedByOffset(Mode Where) {
  return Where != Mode::Input && Where != Mode::Output &&
         Where != Mode::Resource;
}

/// Gives variables their places as they are first used.
class VariableAllocator {
public:
  VariableAllocator(ShaderEditor &Editor, const Shader &S)
      : Editor(Editor), SharedSize(S.info().SharedSize),
        ScratchSize(S.info().ScratchSize), BlockOffset(SharedSize),
        Offsets(S.numVariableIds(), Unplaced) {
    for (const Variable *Var : S.variables())
      if (isSharedBlock(*Var))
        SharedSize =
            std::max(SharedSize, BlockOffset + Declared.sizeOf(*Var->Ty));
  }

  MemoryLayout &declaredLayout() { return Declared; }

  MemoryLayout &layoutOf(const Variable &Var) {
    bool IsOurs = Var.VarMode == Mode::Constant ||
                  (takesSpace(Var) && !isSharedBlock(Var));
    return IsOurs ? Aligned : Declared;
  }

  /// The variable that accesses name. `load_constant` knows nothing of padding,
  /// so a table that needs some is replaced by its words.
  const Variable &storageOf(const Variable &Var) {
    if (Var.VarMode != Mode::Constant ||
        Aligned.sizeOf(*Var.Ty) == Packed.sizeOf(*Var.Ty))
      return Var;
    const Variable *&Padded = PaddedTables[&Var];
    if (!Padded) {
      SmallVector<uint64_t, 0> Words;
      llvm::append_range(Words, Aligned.wordsOf(Var));
      const Type &Ty = Editor.shader().context().arrayType(
          Context::scalarType(TypeKind::UInt, 32), {uint32_t(Words.size())});
      Padded = &Editor.addVariable({Var.Name, &Ty, Mode::Constant, {}, Words});
    }
    return *Padded;
  }

  uint64_t offsetOf(const Variable &Var) {
    if (!takesSpace(Var))
      return 0;
    if (isSharedBlock(Var))
      return BlockOffset;
    if (Offsets[Var.Id] == Unplaced) {
      uint64_t &End = Var.VarMode == Mode::Shared ? SharedSize : ScratchSize;
      uint64_t Size = std::max<uint64_t>(Aligned.sizeOf(*Var.Ty), 1);
      Offsets[Var.Id] =
          llvm::alignTo(End, std::min(llvm::PowerOf2Ceil(Size), BaseAlignment));
      End = Offsets[Var.Id] + Size;
    }
    return Offsets[Var.Id];
  }

  Error finish() const {
    if (std::max(SharedSize, ScratchSize) > MaxLaidOutBytes)
      return makeError("the variables take more than 2 GiB");
    if (SharedSize || ScratchSize) {
      ShaderInfo Info = Editor.shader().info();
      Info.SharedSize = llvm::alignTo(SharedSize, BaseAlignment);
      Info.ScratchSize = llvm::alignTo(ScratchSize, BaseAlignment);
      Editor.setInfo(Info);
    }
    Editor.eraseVariablesIf(takesSpace);
    return Error::success();
  }

private:
  static constexpr uint64_t Unplaced = ~uint64_t(0);

  static bool takesSpace(const Variable &Var) {
    return Var.VarMode == Mode::Local || Var.VarMode == Mode::Private ||
           Var.VarMode == Mode::Shared;
  }
  /// Workgroup blocks have declared layouts, and all lie at one place.
  static bool isSharedBlock(const Variable &Var) {
    return Var.VarMode == Mode::Shared && Var.Ty->IsBlock;
  }

  ShaderEditor &Editor;
  MemoryLayout Declared{MemoryLayout::Rules::Declared};
  MemoryLayout Aligned{MemoryLayout::Rules::Aligned};
  MemoryLayout Packed{MemoryLayout::Rules::Packed};
  uint64_t SharedSize;
  uint64_t ScratchSize;
  uint64_t BlockOffset;
  SmallVector<uint64_t, 32> Offsets;
  llvm::DenseMap<const Variable *, const Variable *> PaddedTables;
};

class DerefLowering {
public:
  DerefLowering(FunctionEditor &Editor, VariableAllocator &Allocator)
      : Editor(Editor), B(Editor), Allocator(Allocator),
        Indices(Editor.function().numIds()) {}

  void run() {
    forEachInst(Editor.function(), [&](const Inst &I) {
      if (I.isALU())
        return;
      if (I.isDeref()) {
        if (isAddressedByOffset(I.mode()))
          addDeref(I);
      } else if (I.numOperands() && I.operand(0)->isDeref() &&
                 isAddressedByOffset(I.operand(0)->mode())) {
        lowerAccess(I);
      }
    });
    for (const Inst *Deref : llvm::reverse(Derefs))
      Editor.erase(*Deref);
    Editor.eraseLocalsIf([](const Variable &) { return true; });
  }

private:
  const DerefAddress &addressOf(Value Deref) const {
    return Addresses[Indices.lookup(Deref)];
  }

  void addDeref(const Inst &I) {
    Derefs.push_back(&I);
    if (!I.hasUses())
      return;
    B.standIn(I);
    DerefAddress Address = I.is(Op::DerefVar)    ? addressOfVariable(I)
                           : I.is(Op::DerefCast) ? addressOfCast(I)
                                                 : addressOfPart(I);
    Indices[I] = Addresses.size();
    Addresses.push_back(Address);
  }

  DerefAddress addressOfVariable(const Inst &I) {
    const Variable &Var = I.variable();
    Value Zero = B.int32(0);
    DerefAddress Address{&Allocator.storageOf(Var), &Allocator.layoutOf(Var),
                         Zero, Zero, Allocator.offsetOf(Var)};
    Address.SelectsBuffer = Var.isDescriptor() && Var.Ty->isArray();
    return Address;
  }

  DerefAddress addressOfCast(const Inst &I) {
    DerefAddress Address{
        nullptr, &Allocator.declaredLayout(), {}, I.operand(0)};
    Address.AlignLog2 = I.get(attr::AlignLog2);
    Address.Residue = I.get(attr::AlignOffset);
    return Address;
  }

  DerefAddress addressOfPart(const Inst &I) {
    DerefAddress Address = addressOf(I.operand(0));
    const Type &Parent = I.operand(0)->type();
    if (I.is(Op::DerefStruct)) {
      Address.Constant += Address.Layout->offsetOf(Parent, I.get(attr::Index));
    } else if (Address.SelectsBuffer) {
      Address.Descriptor = B.alu(
          Op::IAdd,
          B.alu(Op::IMul, Address.Descriptor, B.int32(Parent.numChildren())),
          I.operand(1));
      Address.SelectsBuffer = I.type().isArray();
      Address.NonUniform |= I.hasFlag(flag::NonUniform);
    } else {
      addIndex(Address, I.operand(1), Address.Layout->strideOf(Parent));
    }
    return Address;
  }

  void addIndex(DerefAddress &Address, Value Index, uint64_t Stride) {
    if (Index.isConstant()) {
      Address.Constant += Index.asInt() * Stride;
      return;
    }
    // Under a sign extension this holds only if the sum does not overflow, and
    // adding a positive constant can overflow only into an invalid index.
    unsigned BitSize = Address.Dynamic.bitSize();
    if (Index.op() == Op::IAdd && Index->operand(1).isConstant() &&
        (BitSize == 32 || Index->operand(1).asInt() > 0)) {
      Address.Constant += Index->operand(1).asInt() * Stride;
      Index = Index->operand(0);
    }
    if (BitSize == 64)
      Index = B.convert(Op::I2I, 64, Index);
    Value Distance = B.alu(Op::IMul, Index, B.constant(BitSize, Stride));
    Address.Dynamic = B.alu(Op::IAdd, Address.Dynamic, Distance);
    Address.AlignLog2 =
        std::min<unsigned>(Address.AlignLog2, std::countr_zero(Stride));
  }

  /// `Access` at `Distance` bytes past its deref, with another op and size.
  const Inst &build(const Inst &Access, InstDesc Desc, uint64_t Distance,
                    ArrayRef<Value> Data) {
    const DerefAddress &Address = addressOf(Access.operand(0));
    uint64_t Constant = Address.Constant + Distance;
    Desc.Attrs = Access.desc().Attrs;
    Desc.Flags = Access.flags() | (Address.NonUniform ? flag::NonUniform : 0);
    Desc.set(attr::AlignLog2, Address.AlignLog2)
        .set(attr::AlignOffset,
             (Constant + Address.Residue) % (1U << Address.AlignLog2));

    SmallVector<Value, 6> Operands;
    if (infoOf(Desc.Opcode).Attributes & op::HasVariable)
      Desc.referTo(*Address.Var);
    if (Address.Var && Address.Var->isDescriptor())
      Operands.push_back(Address.Descriptor);
    if (Address.Dynamic.bitSize() == 64 && !llvm::isInt<32>(Constant)) {
      Operands.push_back(
          B.alu(Op::IAdd, Address.Dynamic, B.constant(64, Constant)));
    } else {
      Operands.push_back(Address.Dynamic);
      Desc.set(attr::Base, int32_t(Constant));
    }
    llvm::append_range(Operands, Data);
    return B.create(Desc, Operands);
  }

  /// The distance between the components of a column of a row-major matrix; 0
  /// if they are adjacent.
  uint64_t gatherStride(Value Deref) const {
    const Type &Ty = Deref->type();
    if (Ty.isScalar())
      return 0;
    MemoryLayout &Layout = *addressOf(Deref).Layout;
    uint64_t Stride = Layout.strideOf(Ty);
    return Stride == Layout.sizeOf(*Ty.Element) ? 0 : Stride;
  }

  void lowerLoad(const Inst &I, Op Lowered) {
    unsigned BitSize = bitsInMemory(I.bitSize());
    ValueVector Results;
    if (uint64_t Stride = gatherStride(I.operand(0)))
      for (unsigned Index = 0; Index != I.numComponents(); ++Index)
        Results.push_back(build(I, {Lowered, BitSize}, Index * Stride, {}));
    else
      Results =
          build(I, {Lowered, BitSize, I.numComponents()}, 0, {}).results();
    if (I.bitSize() == 1)
      for (Value &V : Results)
        V = B.alu(Op::INe, V, B.int32(0));
    Editor.replace(I, Results);
  }

  void lowerStore(const Inst &I, Op Lowered) {
    ValueVector Data(I.operands().begin() + 1, I.operands().end());
    for (Value &V : Data)
      if (V.bitSize() == 1)
        V = B.convert(Op::B2I, 32, V);
    if (uint64_t Stride = gatherStride(I.operand(0)))
      for (unsigned Index = 0; Index != Data.size(); ++Index)
        build(I, InstDesc(Lowered), Index * Stride, Data[Index]);
    else
      build(I, InstDesc(Lowered), 0, Data);
    Editor.erase(I);
  }

  Value arrayLength(Value Array) {
    const DerefAddress &Address = addressOf(Array);
    InstDesc Desc(Op::GetSsboSize, 32);
    Desc.Flags = Address.NonUniform ? flag::NonUniform : 0;
    Value Size = B.create(Desc.referTo(*Address.Var), Address.Descriptor);
    if (Address.Constant)
      Size = B.alu(Op::USubSat, Size, B.int32(Address.Constant));
    return B.alu(Op::UDiv, Size,
                 B.int32(Address.Layout->strideOf(Array->type())));
  }

  void lowerAccess(const Inst &I) {
    B.standIn(I);
    LoweredOps Ops = loweredOpsFor(I.operand(0)->mode());
    if (I.is(Op::LoadDeref))
      return lowerLoad(I, Ops.Load);
    if (I.is(Op::StoreDeref))
      return lowerStore(I, Ops.Store);
    if (I.is(Op::DerefArrayLength))
      return Editor.replace(I, arrayLength(I.operand(0)));
    Op Atomic = I.is(Op::DerefAtomic) ? Ops.Atomic : Ops.AtomicSwap;
    Editor.replace(
        I,
        build(I, {Atomic, I.bitSize()}, 0, I.operands().drop_front()).result());
  }

  FunctionEditor &Editor;
  Builder B;
  VariableAllocator &Allocator;
  IdMap<uint32_t> Indices;
  SmallVector<DerefAddress, 32> Addresses;
  SmallVector<const Inst *, 32> Derefs;
};

/// What has no counterpart among the ops that take offsets.
const char *obstacleToLowering(const Inst &I) {
  auto IsMemory = [](Value V) {
    return V->isDeref() && isAddressedByOffset(V->mode());
  };
  if ((I.is(Op::DerefParam) && IsMemory(I)) ||
      (I.has(op::AnyEffect) && llvm::any_of(I.operands(), IsMemory)))
    return "memory is passed by reference; inline calls first";
  if (I.is(Op::CopyDeref) && llvm::any_of(I.operands(), IsMemory))
    return "a copy could not be split; give specialization constants values";
  if ((I.is(Op::DerefAtomic) || I.is(Op::DerefAtomicSwap)) &&
      IsMemory(I.operand(0)) &&
      isALU(loweredOpsFor(I.operand(0)->mode()).Atomic))
    return "an atomic needs a buffer or workgroup memory";
  if (I.is(Op::DerefArrayLength) && I.operand(0)->mode() != Mode::Ssbo)
    return "only an array in a storage buffer has a length to ask for";
  return nullptr;
}

void lowerExplicitIO(ShaderEditor &Editor, PassContext &Context) {
  const Shader &S = Editor.shader();
  if (llvm::any_of(S.functions(),
                   [](const Function *F) { return F->count(Op::CopyDeref); }))
    Context.runner().run(AggregateSplitting, Editor);
  for (const Function *F : S.functions())
    if (F->hasAny(Op::DerefParam, Op::Call, Op::Foreign, Op::CopyDeref,
                  Op::DerefAtomic, Op::DerefAtomicSwap, Op::DerefArrayLength))
      for (const Inst &I : F->instructions())
        if (const char *Obstacle = obstacleToLowering(I))
          return Context.fail(within(F->label(), makeError(Obstacle)));

  VariableAllocator Allocator(Editor, S);
  Editor.forEachChild(
      [&](FunctionEditor &Child) { DerefLowering(Child, Allocator).run(); });
  if (Error Failure = Allocator.finish())
    Context.fail(within(S.label(), std::move(Failure)));
}

} // namespace

constinit const ShaderPass nir::ExplicitIOLowering{
    {"lower-explicit-io", "Turn derefs of memory into byte offsets", "",
     /*Required=*/true},
    lowerExplicitIO};
