// Constants and specialization constants. They are built once, at the top of
// the entry point; sizes and other functions take copies of what they need.

#include "../Correspondence.h"
#include "Importer.h"
#include "nir/IR/Fold/Folder.h"

using namespace nir;
using namespace nir::spirv;

/// Gives `Root` and all that it depends on an entry in `Done`, operands first.
template <typename T, typename Fn>
static T mapExpression(Value Root, IdMap<T> &Done, Fn Make) {
  SmallVector<Value, 8> Stack = {Root};
  while (!Stack.empty()) {
    Value Top = Stack.back();
    const size_t Depth = Stack.size();
    SmallVector<T, 4> Operands;
    for (Value Operand : Top->operands())
      if (!Operands.emplace_back(Done.lookup(Operand)))
        Stack.push_back(Operand);
    if (Stack.size() != Depth)
      continue;
    if (!Done.lookup(Top))
      Done[Top] = Make(Top.def(), Operands);
    Stack.pop_back();
  }
  return Done.lookup(Root);
}

bool Importer::declareConstant() {
  using enum spv::Op;
  const spv::Op Opcode = In.opcode();
  switch (Opcode) {
  case OpConstant:
  case OpSpecConstant:
    declareScalarConstant(word(3) | uint64_t(In[4]) << 32,
                          Opcode == OpSpecConstant);
    break;
  case OpConstantTrue:
  case OpConstantFalse:
    declareScalarConstant(Opcode == OpConstantTrue, false);
    break;
  case OpSpecConstantTrue:
  case OpSpecConstantFalse:
    declareScalarConstant(Opcode == OpSpecConstantTrue, true);
    break;
  case OpConstantComposite:
  case OpSpecConstantComposite:
    translateConstruct();
    break;
  case OpConstantNull:
  case OpUndef:
    defineFilled(Opcode == OpConstantNull);
    break;
  case OpSpecConstantOp:
    declareSpecOperation();
    break;
  default:
    if (Opcode != OpConstantCompositeReplicateEXT &&
        Opcode != OpSpecConstantCompositeReplicateEXT)
      return false;
    translateReplicate();
  }
  return true;
}

void Importer::declareScalarConstant(uint64_t Bits, bool Specializable) {
  const Type &Ty = resultType(Numeric::Any);
  if (!expect(Ty.isScalar(), "its type must be a scalar"))
    return;
  std::optional<uint32_t> SpecId;
  if (Specializable)
    SpecId = M.decoration(In[2], spv::Decoration::SpecId);
  bool Symbolic = SpecId && !Options.DefaultTheRest;
  ArrayRef<SpecValue> OfStage, OfAll = Options.SpecValues;
  if (Options.State)
    OfStage = Options.State->Specialization[unsigned(Entry.stage())];
  for (const SpecValue &Given : llvm::concat<const SpecValue>(OfStage, OfAll))
    if (Given.Id == SpecId) {
      Bits = Ty.BitSize == 1 ? Given.Value != 0 : Given.Value;
      Symbolic = false;
    }
  if (!Symbolic)
    return shareScalars(&keep(B.constant(Ty.BitSize, Bits)));

  const SpecConstant &Spec =
      Ctx.specConstant({.BitSize = Ty.BitSize,
                        .IsFloat = Ty.Kind == TypeKind::Float,
                        .IsSigned = Ty.Kind == TypeKind::Int,
                        .Id = *SpecId,
                        .Value = Bits & maskOfSize(Ty.BitSize),
                        .Name = M.nameOf(In[2])});
  shareScalars(&keep(
      B.create(InstDesc(Op::SpecConst, Ty.BitSize).referTo(Spec)).result()));
}

/// Translates the operation as the ordinary instruction that it wraps.
void Importer::declareSpecOperation() {
  const auto Opcode = spv::Op(word(3));
  if (!isSpecializable(Opcode))
    return fail(spell(Opcode) + " is not allowed in a constant");
  Wrapper = In;
  SmallVector<uint32_t, 8> Words = {
      (In.size() - 1) << spv::WordCountShift | In[3], In[1], In[2]};
  llvm::append_range(Words, In.from(4));
  In = Instruction(Words.data());
  translate(Opcode);
  In = *std::exchange(Wrapper, std::nullopt);
  if (failed())
    return;

  // The rewrite rules could bring in ops that SPIR-V's constants lack, so only
  // what is wholly constant is folded.
  const Definition &Def = Defs[In[2]];
  for (Value &Scalar : MutableArrayRef<Value>(Def.Scalars, Def.Ty->NumScalars))
    if (Scalar = Scalar.current(); Scalar->isALU())
      if (Value Folded =
              foldConstants(B.editor(), Scalar->desc(), Scalar->operands()))
        B.editor().replace(std::exchange(Scalar, Folded).def(), Folded);
}

void Importer::readWorkgroupSize() {
  if (Entry.stage() != Stage::Compute)
    return;
  if (Entry.SizeByIds)
    for (unsigned Axis = 0; Axis != 3; ++Axis)
      Info.WorkgroupSize[Axis] = extentOf(int32((*Entry.SizeByIds)[3 + Axis]));
  if (M.WorkgroupSize) {
    ArrayRef<Value> Size = vector(M.WorkgroupSize, Numeric::Integer, 3, 32);
    for (unsigned Axis = 0; Axis != 3; ++Axis)
      Info.WorkgroupSize[Axis] = extentOf(Size[Axis]);
  }
  for (Extent Side : Info.WorkgroupSize)
    expect(Side.value() - 1 < 1 << 16,
           "a side of the workgroup must be between 1 and 65536");
}

/// The strictest default for any size goes for all. Once a type has one, a type
/// without one has no freedoms.
void Importer::readFloatDefaults() {
  if (Info.Floats.Half.PreserveSpecial || Info.Floats.Single.PreserveSpecial)
    BaseFlags = flag::PreserveSpecial;
  if (Entry.FastMathDefaults.empty())
    return;
  for (Instruction Declared : M.Declarations) {
    if (!Declared.is(spv::Op::OpTypeFloat))
      continue;
    const auto *Default =
        llvm::find_if(Entry.FastMathDefaults,
                      [&](Instruction Mode) { return Mode[3] == Declared[1]; });
    BaseFlags |= flagsForFastMath(Default == Entry.FastMathDefaults.end()
                                      ? 0
                                      : constantInt((*Default)[4]));
  }
  Info.ExactByDefault = BaseFlags & flag::Exact;
  Info.PreservesSpecialByDefault = BaseFlags & flag::PreserveSpecial;
}

Extent Importer::extentOf(Value Constant) {
  if (Constant.isConstant() || Constant.isUndef())
    return {uint32_t(std::min<uint64_t>(Constant->desc().Attrs, UINT32_MAX))};
  auto Make = [&](const Inst &I, ArrayRef<const SpecConstant *> Operands) {
    if (I.is(Op::SpecConst))
      return &I.spec();
    return &Ctx.specConstant({.Opcode = I.isALU() ? I.op() : Op::Const,
                              .BitSize = uint8_t(I.bitSize()),
                              .Value = I.isALU() ? 0 : I.desc().Attrs,
                              .Operands = Operands});
  };
  return {0, mapExpression(Constant, SpecExpressions, Make)};
}

Value Importer::adopt(Value Global) {
  auto Make = [&](const Inst &I, ArrayRef<Value> Operands) -> Value {
    if (I.isFloating())
      return I.is(Op::Undef) ? B.undef(I.bitSize())
                             : B.constant(I.bitSize(), I.desc().Attrs);
    spend(1);
    LastAdopted = &B.editor().insert(LastAdopted ? *LastAdopted->next()
                                                 : B.function().entry().front(),
                                     I.desc(), Operands);
    return *LastAdopted;
  };
  return Global->isFloating() ? Make(Global.def(), {})
                              : mapExpression(Global, Adopted, Make);
}

const Pointer *Importer::tableOf(const Definition &Constant, StringRef Name) {
  if (Constant.Is != Kind::Scalars || Constant.Number != RegionTree::Global ||
      !Constant.Ty->NumScalars)
    return nullptr;
  auto [Known, IsNew] = Tables.try_emplace({Constant.Scalars, Constant.Ty});
  if (!IsNew)
    return Known->second;
  SmallVector<uint64_t, 64> Bits;
  for (Value Scalar :
       ArrayRef<Value>(Constant.Scalars, Constant.Ty->NumScalars)) {
    if (!Scalar->isFloating())
      return nullptr;
    Bits.push_back(Scalar->desc().Attrs);
  }
  return Known->second = &pointTo({.Name = Name,
                                   .Ty = Constant.Ty,
                                   .VarMode = Mode::Constant,
                                   .Initializer = Bits});
}
