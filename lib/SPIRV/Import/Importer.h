// Translates one entry point of an indexed module.
//
// The first failure is remembered and ends the import after the current
// instruction. Until then, whatever fetches an operand returns a harmless
// stand-in of the shape that was asked for, so few callers need to check.

#ifndef NIR_LIB_SPIRV_IMPORT_IMPORTER_H
#define NIR_LIB_SPIRV_IMPORT_IMPORTER_H

#include "Definition.h"
#include "Preamble.h"
#include "RegionTree.h"
#include "nir/IR/Builder.h"
#include "nir/IR/Deref.h"
#include "nir/IR/Fold/ValueTable.h"
#include "nir/IR/Limits.h"
#include "nir/IR/SSABuilder.h"

namespace nir {
struct ImageOperands;
} // namespace nir

namespace nir::spirv {

using ScalarList = SmallVector<Value, 16>;

/// Which scalars an operand or result may consist of.
enum class Numeric : uint8_t { Bool, Integer, Float, Any };

/// What the operands of a load, store or copy add to the pointer's qualifiers.
struct MemoryAccess {
  uint8_t Access = 0;
  SyncScope Scope = SyncScope::None;
  uint32_t Alignment = 0;

  InstDesc &applyTo(InstDesc &Desc) const;
  /// With the qualifiers of that member or element.
  MemoryAccess toChild(const Type &Ty, uint32_t Index) const;
};

class Importer {
public:
  Importer(const Module &M, const EntryPoint &Entry, ShaderEditor Editor,
           const ImportOptions &Options);
  Error run();

private:
  friend class FlowTranslator;
  using Kind = Definition::Kind;
  using Slot = SSABuilder::Slot;
  using Step = Pointer::Step;

  // Importer.cpp: the order of work, and failure.
  void declare();
  void translateFunction(const FunctionFacts &Body, FunctionEditor Target);
  /// Any instruction in a block but a phi, a call or a terminator.
  void translate(spv::Op Opcode);
  void startInstruction(Instruction Next) {
    In = Next;
    B.Flags = BaseFlags;
  }
  [[gnu::cold]] void fail(const Twine &Cause);
  [[gnu::cold]] void fail(const char *Cause);
  /// "%Subject Cause".
  [[gnu::cold]] void failOn(Id Subject, const char *Cause);
  bool failed() const { return !Failure.empty(); }
  WordOffset place() const { return M.placeOf(Wrapper.value_or(In)); }
  bool expect(bool Holds, const char *Otherwise) {
    if (!Holds) [[unlikely]]
      fail(Otherwise);
    return Holds;
  }
  bool expectStage(Stage Wanted);
  /// Accounts for work that a few words of input can ask for.
  bool spend(uint64_t Steps) {
    Spent += Steps;
    return expect(Spent <= 4 * uint64_t(limits::Instructions),
                  "the shader's composite values are too large");
  }

  // Operands.cpp: reading operands and defining results.
  uint32_t word(unsigned Index) {
    expect(Index < In.size(), "it has too few operands");
    return In[Index];
  }
  /// A value, pointer or handle that is available here.
  const Definition &use(Id Operand) {
    const Definition &Def = Defs[Operand];
    return Def.Is >= Kind::Scalars && Def.Is <= Kind::Handle &&
                   Regions.isKnownToDominate(Def.Number, Here)
               ? Def
               : useFromAfar(Operand);
  }
  const Definition &useFromAfar(Id Operand);
  ArrayRef<Value> scalars(const Definition &Def) {
    if (Def.Is != Kind::Scalars || Def.Ty->NumScalars > SmallComposite ||
        !InEntryPoint) [[unlikely]]
      return gatherScalars(Def);
    return refreshScalars(Def);
  }
  static MutableArrayRef<Value> refreshScalars(const Definition &Def) {
    MutableArrayRef<Value> Scalars(Def.Scalars, Def.Ty->NumScalars);
    for (Value &Scalar : Scalars)
      if (Scalar->isErased()) [[unlikely]]
        Scalar = Scalar.current();
    return Scalars;
  }
  ArrayRef<Value> gatherScalars(const Definition &Def);
  ArrayRef<Value> scalars(Id Operand, const Type &Shape);
  /// A scalar or vector of any size.
  ArrayRef<Value> vector(Id Operand, Numeric Class);
  ArrayRef<Value> vector(Id Operand, Numeric Class, unsigned Components,
                         unsigned BitSize);
  Value int32(Id Operand, Op Extension = Op::U2U);
  /// A signed integer in 32 bits; one that does not fit stays far out of range.
  Value saturatedInt32(Value Scalar);
  uint32_t constantInt(Id Operand);
  [[gnu::cold]] ArrayRef<Value> refuseVector(Id Operand, Numeric Class);
  [[gnu::cold]] ArrayRef<Value> refuseVector(Id Operand, unsigned Components,
                                             unsigned BitSize);
  ArrayRef<Value> standIn(unsigned Components, unsigned BitSize);
  void takeResultFlags() {
    B.Flags |= M.facts(In[2]).Flags &
               (flag::Exact | flag::PreserveSpecial | flag::Relaxed);
  }
  /// For a result whose precision says nothing about that of its steps.
  void takeExactness() {
    B.Flags |= M.facts(In[2]).Flags & (flag::Exact | flag::PreserveSpecial);
  }
  /// The type of the current instruction, whose flags go to the builder.
  const Type &resultType(Numeric Class);
  [[gnu::cold]] const Type &refuseResultType(Numeric Class);
  const Type &dataType(Id TypeId);
  [[gnu::cold]] const Type &refuseDataType(Id TypeId);
  Definition &define(Id Result, Kind Is);
  [[gnu::cold]] Definition &refuseDefinition(Id Result);
  Definition &defineResult(Kind Is);
  void defineScalars(ArrayRef<Value> Scalars);
  /// `Scalars` lives as long as the importer and fits the result's type.
  void shareScalars(const Value *Scalars);
  void defineCopy(const Definition &Original);
  template <typename T> const T &keep(const T &Item) {
    return *new (Memory.allocate<T>()) T(Item);
  }
  MutableArrayRef<Value> copyScalars(ArrayRef<Value> Scalars) {
    Value *Copy = Memory.allocate<Value>(Scalars.size());
    for (size_t Index = 0; Index != Scalars.size(); ++Index)
      Copy[Index] = Scalars[Index];
    return {Copy, Scalars.size()};
  }
  template <typename Fn> void defineEach(const Type &Ty, Fn Component) {
    Value *Results = Memory.allocate<Value>(Ty.NumScalars);
    for (unsigned Index = 0; Index != Ty.NumScalars; ++Index)
      Results[Index] = Component(Index);
    shareScalars(Results);
  }

  // Types.cpp
  bool declareType();
  Definition &defineType(const Type *Ty, uint8_t Traits = 0);
  void declareScalarType();
  void declareVectorOrMatrix();
  void declareArray();
  void declareStruct();
  void declareImage();
  void declarePointerType();
  [[gnu::cold]] void refuseType(Id TypeId, const char *Wanted);
  /// A type that another may hold.
  const Definition &innerType(Id TypeId) {
    const Definition &Def = Defs[TypeId];
    return Def.Is <= Kind::PointerType && Def.Ty ? Def
                                                 : refuseInnerType(TypeId);
  }
  [[gnu::cold]] const Definition &refuseInnerType(Id TypeId);
  const Type &withMatrixLayout(const Type &Ty, uint32_t Stride, bool RowMajor);
  void readReflection(const Annotation &A, Decorations &Into);
  bool readForeign(const Annotation &A, Decorations &Into);
  void readDecoration(const Annotation &A, Decorations &Into);
  Decorations decorationsOf(Id Subject);
  /// The definition of what a pointer type points to.
  const Definition &pointee(Id PointerType);
  Mode modeOf(spv::StorageClass Class);

  // Constants.cpp
  bool declareConstant();
  void declareScalarConstant(uint64_t Bits, bool Specializable);
  void declareSpecOperation();
  void readWorkgroupSize();
  void readFloatDefaults();
  Extent extentOf(Value Constant);
  /// A value from outside all functions, as one of the current function.
  Value adopt(Value Global);
  /// Null unless it is a constant without symbolic parts.
  const Pointer *tableOf(const Definition &Constant, StringRef Name = {});

  // Nulls.cpp
  void defineFilled(bool WithZeros);
  ScalarList filledScalars(const Type &Ty, bool WithZeros);
  void storeZeros(Value To, Id TypeId, MemoryAccess How);

  // Variables.cpp
  /// A tangled module is left to vars-to-ssa, which knows where variables live.
  bool keepsVariablesInSSA() const { return Options.Flatten && !M.IsTangled; }
  void declareGlobal();
  void declareInterface();
  Variable describeGlobal(const Definition &Content, Mode Where);
  void declareUnusedDescriptors();
  const Pointer &materialize(Id Subject);
  const Pointer &declareInvocationVariable(Mode Where);
  const Pointer &pointTo(const Variable &Wanted);
  const Pointer &builtInMember(const Pointer &Block, uint32_t Index);
  const Pointer &temporary(const Type &Ty);
  Slot addSlots(const Type &Ty);
  Pointer slotsFor(const Type &Ty, Mode Where);
  void translateVariable();
  void initialize(Id Subject, Id Initializer);

  // Pointers.cpp
  const Pointer &pointer(Id Operand) {
    const Definition &Def = use(Operand);
    return Def.Is == Kind::Pointer ? *Def.Path : pointerAt(Operand, Def);
  }
  const Pointer &pointerAt(Id Address, const Definition &Def);
  const Pointer &child(const Pointer &Parent, Value Index);
  const Pointer &asNonUniform(Pointer P);
  const Pointer &elementAt(const Pointer &Base, Value Index, uint32_t Stride);
  const Pointer &wideChild(const Pointer &Parent, Value Index);
  const Pointer &displace(const Pointer &Base);
  void translateAccessChain(bool Displaced);
  Value deref(const Pointer &P, uint32_t Alignment = 0,
              bool NonUniform = false);
  Value addressOf(const Pointer &P);

  // Memory.cpp
  MemoryAccess readMemoryAccess(unsigned &Index);
  void load(const Pointer &From, MemoryAccess How, ScalarList &Into);
  void loadDeref(Value From, MemoryAccess How, ScalarList &Into);
  void store(const Pointer &To, ArrayRef<Value> Scalars, MemoryAccess How);
  void storeDeref(Value To, ArrayRef<Value> Scalars, MemoryAccess How);
  bool canStore(const Pointer &To, const Type *Stored);
  void store(const Pointer &To, const Definition &Def, MemoryAccess How = {});
  void copy(const Pointer &To, const Pointer &From, MemoryAccess ToAccess,
            MemoryAccess FromAccess);
  void defineLoaded(const Pointer &From, MemoryAccess How, bool Unchanging);
  void translateLoad();
  void translateStore();
  void translateCopyMemory();
  void translateArrayLength();

  // Synchronization.cpp
  SyncScope syncScope(Id Operand);
  void barrier(SyncScope Execution, SyncScope Memory, uint32_t Mask,
               uint8_t Keep = UINT8_MAX);
  void translateControlBarrier();
  void translateAtomic();
  Value atomic(const Pointer &P, MemoryAccess How);

  // Composites.cpp
  void translateConstruct();
  void translateReplicate();
  const Type &partOf(const Type &Whole, unsigned First, uint32_t &Offset);
  void translateExtract();
  void translateInsert();
  void translateShuffle();
  Value undefinedBeyond(size_t Count, Value Index, Value Result);
  Value pick(ArrayRef<Value> Choices, Value Index);
  void translateDynamicComponent(bool Insert);
  void translateCopy();
  void translateSelect();
  void translateBitcast();

  // Arithmetic.cpp
  template <typename... More> Value alu(Op O, More... Operands) {
    return B.alu(O, Operands...);
  }
  Value number(Value Like, double Number) {
    return B.floatConstant(Like.bitSize(), Number);
  }
  Value multiplyAdd(Value Left, Value Right, Value Addend);
  Value dot(ArrayRef<Value> Left, ArrayRef<Value> Right);
  /// Applies an ALU op to the operands from word `First` on.
  void translateComponentwise(Op O, unsigned First = 3, bool Swap = false);
  void translateFloatTest(spv::Op Opcode);
  void translateFloatConversion();
  void translateLogical(Op O);
  Value combine(Op Combiner, ArrayRef<Value> Scalars);
  void translateWideResult(Op Low, Op High);
  void translateIntegerDot(bool LeftSigned, bool RightSigned, bool Accumulate);
  void translateDerivative(Op First, std::optional<Op> Second = std::nullopt);
  bool translateArithmetic(spv::Op Opcode);

  // Matrices.cpp
  struct Grid;
  Grid grid(Id Operand);
  void translateProduct(spv::Op Opcode);
  void translateScale();
  void translateTranspose();
  Value determinant(const Grid &Matrix, unsigned Columns, unsigned Rows);
  void translateDeterminantOrInverse(bool Invert);

  // Extended.cpp: GLSL.std.450.
  void translateExtended();
  Value expand(uint32_t Function, ArrayRef<Value> Operands);
  void translateExpansion(uint32_t Function, Numeric Class, unsigned Arity);
  void translateGeometric(uint32_t Function);
  void translateSplit(bool IsFrexp, bool ThroughPointer);
  void translatePacking(unsigned Components, bool Signed);
  void translateUnpacking(unsigned Components, bool Signed);
  void translateInterpolation(Op O);

  // Images.cpp
  Handle handle(Id Operand);
  void defineHandle(Handle Resource);
  void loadHandle(const Pointer &From);
  bool startImageAccess(Handle Resource, ImageOperands &Ops, InstDesc &Desc);
  ValueVector coordinates(Id Operand, Numeric Class, unsigned Count);
  Id readImageOperands(unsigned Index, ImageOperands &Ops, InstDesc &Desc,
                       MemoryAccess &How);
  ValueVector finishImageAccess(const ImageOperands &Ops, InstDesc Desc);
  void translateSample(Op O, bool Compare, bool Project);
  void translateTexelPointer();
  void translateTexelAccess(Op O);
  void translateImageQuery(Op O);
  Value accessTexel(const Pointer &Texel, InstDesc Desc, ArrayRef<Value> Data);
  bool translateImage(spv::Op Opcode);

  // Sparse.cpp
  bool translateSparse(spv::Op Opcode);
  void refuseUsedResidency();

  // Subgroups.cpp
  ValueVector loadBuiltIn(BuiltIn Which, const Type &Ty);
  void translateLaneOp(Op O, unsigned First);
  Value clusterSize(Id Operand);
  void translateRotation();
  void translateReduction(Op Combiner, Numeric Class);
  ValueVector maskedBallot(Id Operand, ArrayRef<BuiltIn> Masks);
  void translateBallotQuery(spv::Op Opcode);
  bool translateSubgroup(spv::Op Opcode);

  // Foreign.cpp
  ForeignOperand passOperand(Id Operand, ScalarList &Into);
  bool translateForeign(spv::Op Opcode);

  // Calls.cpp: functions that are not inlined.
  bool canStayCall(const FunctionFacts &Callee);
  const Function &declareFunction(const FunctionFacts &Callee);
  void translateCall(const FunctionFacts &Callee);
  void defineParameters(const FunctionFacts &Body);
  ArrayRef<Value> returnedValues(const FunctionFacts &Body);

  // DebugInfo.cpp
  bool declareDebugInfo();
  void translateExtInst();
  void appendSourceText(StringRef Text);
  void setLine(Id File, uint32_t Line);

  const Module &M;
  const EntryPoint &Entry;
  const ImportOptions &Options;
  ShaderEditor Editor;
  Context &Ctx;
  ShaderInfo Info;
  Arena Memory;
  IdTable<Definition> Defs;
  /// Serves to refuse a value that is used where it is not available.
  RegionTree Regions;
  std::string Failure;
  uint64_t Spent = 0;
  /// Given to every instruction.
  uint8_t BaseFlags = 0;

  Instruction In;
  /// The OpSpecConstantOp or sparse access that `In` was unwrapped from.
  std::optional<Instruction> Wrapper;
  Builder B;
  std::optional<SSABuilder> SSA;
  std::optional<ValueTable> Numbering;
  RegionTree::Region Here = RegionTree::Global;
  /// Values from outside functions belong to the entry point.
  bool InEntryPoint = true;
  IdMap<Value> Adopted;
  const Inst *LastAdopted = nullptr;

  IdMap<const SpecConstant *> SpecExpressions;
  llvm::DenseMap<std::pair<const Value *, const Type *>, const Pointer *>
      Tables;
  SmallVector<Id, 16> WrittenPrivates;
  SmallVector<Id, 4> InitializedGlobals;
  SmallVector<Id, 16> Descriptors;
  /// Set and binding of each buffer that the module may write.
  SmallVector<std::pair<int32_t, int32_t>, 4> WrittenBindings;
  /// Functions that are called, in the order in which they were declared.
  SmallVector<const FunctionFacts *, 8> Called;
  SmallVector<BlockState, 16> BlockStates;
  uint32_t NumActivations = 0;
  /// What stands for the residency code of each sparse access in the function.
  SmallVector<std::pair<Value, WordOffset>, 0> ResidencyCodes;

  struct Source {
    StringRef Name;
    std::string Text = {};
    std::optional<uint32_t> File = std::nullopt;
  };
  SmallVector<Source, 0> Sources;
  Id ContinuedSource = 0;
};

/// Calls `Visit` with the size and length of each scalar or vector in it.
void forEachVectorIn(const Type &Ty,
                     function_ref<void(unsigned, unsigned)> Visit);

inline bool isOfClass(const Type &Ty, Numeric Class) {
  if (!Ty.isScalarOrVector())
    return false;
  TypeKind Scalar = (Ty.isScalar() ? Ty : *Ty.Element).Kind;
  return Class == Numeric::Any ||
         Class == (Scalar == TypeKind::Float  ? Numeric::Float
                   : Scalar == TypeKind::Bool ? Numeric::Bool
                                              : Numeric::Integer);
}

} // namespace nir::spirv

#endif // NIR_LIB_SPIRV_IMPORT_IMPORTER_H
