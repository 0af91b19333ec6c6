// Decides which expressions another stage can compute, and builds them there.
//
// There is no pipeline layout to consult. So a load moves only to a stage that
// already uses the same binding, or push constants on both sides of those
// bytes, through a block that declares them alike.

#include "Transplanter.h"
#include "nir/Analysis/Uniformity.h"

using namespace nir;
using namespace nir::linking;

/// Bounds the recursion; a longer expression is taken to vary.
constexpr unsigned MaxExpressionHeight = 48;

/// The rules of SPV_KHR_float_controls2 can be written only in a module that
/// has its capability.
static bool haveSameFloatControls(const ShaderInfo &A, const ShaderInfo &B) {
  constexpr uint32_t FloatControls2 = 6029;
  return A.Floats == B.Floats && A.ExactByDefault == B.ExactByDefault &&
         A.PreservesSpecialByDefault == B.PreservesSpecialByDefault &&
         llvm::is_contained(A.Capabilities, FloatControls2) ==
             llvm::is_contained(B.Capabilities, FloatControls2);
}

Transplanter::Transplanter(const StageInterface &From, StageInterface &To,
                           const TargetInfo &Target)
    : From(From), To(To), Target(Target),
      B(To.Editor.entryPoint(), To.function().entry().front()),
      SameFloatControls(
          haveSameFloatControls(From.shader().info(), To.shader().info())),
      Judgements(From.function().numIds()) {}

bool Transplanter::canRun(const Inst &I) const {
  // Other sizes, like the dot products below, need capabilities of the module.
  auto IsOrdinary = [](Value V) {
    return V.bitSize() == 32 || V.bitSize() == 1;
  };
  if (!I.isALU() || !IsOrdinary(I) || !llvm::all_of(I.operands(), IsOrdinary) ||
      !isSafeToSpeculate(I, To.stage(), Target))
    return false;
  switch (I.op()) {
  case Op::SDot4x8IAdd:
  case Op::UDot4x8UAdd:
  case Op::SUDot4x8IAdd:
  case Op::SDot4x8IAddSat:
  case Op::UDot4x8UAddSat:
  case Op::SUDot4x8IAddSat:
    return false;
  default:
    return SameFloatControls ||
           llvm::none_of(StringRef(infoOf(I.op()).Signature), op::isFloat);
  }
}

ValueVector Transplanter::sourcesOf(const Inst &I) {
  if (!I.isPhi())
    return ValueVector(I.operands().begin(), I.operands().end());
  const Construct &If = *ifJoinedBy(I.block());
  return {If.condition(), I.incoming(If.lastOfThen()), I.incoming(If.last())};
}

const Variable *Transplanter::counterpartOf(const Variable &Buffer) const {
  for (const Variable *Other : To.Buffers)
    if (Other->VarMode == Buffer.VarMode &&
        Other->Decor.Set == Buffer.Decor.Set &&
        Other->Decor.Binding == Buffer.Decor.Binding)
      return Other;
  return nullptr;
}

/// The member of `Other` that starts where the member that `Deref` picks does.
static std::optional<uint32_t> memberAtSameOffset(const Inst &Deref,
                                                  const Type &Other) {
  for (uint32_t Index = 0; Index != Other.Members.size(); ++Index)
    if (Other.Members[Index].Decor.Offset == offsetOfMember(Deref))
      return Index;
  return std::nullopt;
}

/// What the other stage declares at the address of `Deref`, if the same steps
/// lead there.
const Type *Transplanter::typeInOtherStage(const Inst &Deref) const {
  if (Deref.is(Op::DerefVar)) {
    const Variable *Other = counterpartOf(Deref.variable());
    return Other ? Other->Ty : nullptr;
  }
  const Type &Here = Deref.operand(0)->type();
  const Type *There = typeInOtherStage(Deref.operand(0).def());
  if (!There || There->Kind != Here.Kind)
    return nullptr;
  if (Here.isStruct()) {
    std::optional<uint32_t> Index = memberAtSameOffset(Deref, *There);
    return Index ? &There->child(*Index) : nullptr;
  }
  bool IsAlike = There->Stride == Here.Stride && There->Length == Here.Length &&
                 !Here.Length.isSymbolic();
  return IsAlike ? There->Element : nullptr;
}

Portability Transplanter::judgeAlone(const Inst &I) const {
  auto StrandedUnless = [](bool CanMove) {
    return CanMove ? Portability::Portable : Portability::Stranded;
  };
  if (I.isALU())
    return StrandedUnless(canRun(I));
  if (I.isPhi())
    return ifJoinedBy(I.block())
               ? StrandedUnless(I.bitSize() == 32 || I.bitSize() == 1)
               : Portability::Varies;
  // Each stage is specialized separately, even for the same id.
  if (I.is(Op::SpecConst))
    return Portability::Stranded;

  if (!I.isDeref() && !I.is(Op::LoadDeref))
    return Portability::Varies;
  Value Deref = I.isDeref() ? Value(I) : I.operand(0);
  bool IsPushed = Deref->mode() == Mode::PushConstant;
  if (!IsPushed && Deref->mode() != Mode::Ubo)
    return Portability::Varies;
  if (I.isDeref())
    return StrandedUnless(!picksPushedMember(I) ||
                          (offsetOfMember(I) >= To.FirstPushed &&
                           offsetOfMember(I) <= To.LastPushed));

  const Type *There = typeInOtherStage(Deref.def());
  // A discard may be what keeps an index in bounds, or a descriptor unread. So
  // may a draw that never reaches the later stage.
  bool IsCertain = From.alwaysRuns(I) && !From.followsDiscard(I) &&
                   From.stage() < To.stage();
  bool IsFixed = hasConstantPath(Deref) && !variableOf(Deref)->Ty->isArray();
  bool IsSafe = IsFixed ? IsPushed || From.alwaysRuns(I) : IsCertain;
  return StrandedUnless(There == &Deref->type() && I.bitSize() == 32 &&
                        IsSafe && I.isPure());
}

Transplanter::Judgement Transplanter::judge(const Inst &I, unsigned Depth) {
  if (I.isFloating())
    return {Portability::Portable, 0};
  if (Judgement Known = Judgements[I]; Known.Height)
    return Known;
  Judgement Result{
      Depth < MaxExpressionHeight ? judgeAlone(I) : Portability::Varies, 1};
  if (Result.Verdict != Portability::Varies) {
    for (Value Source : sourcesOf(I)) {
      Judgement Part = judge(Source.def(), Depth + 1);
      Result.Verdict = Part.Height < MaxExpressionHeight
                           ? std::min(Result.Verdict, Part.Verdict)
                           : Portability::Varies;
      if (Result.Verdict == Portability::Varies)
        break;
      Result.Height = std::max<uint8_t>(Result.Height, Part.Height + 1);
    }
  }
  return Judgements[I] = Result;
}

unsigned Transplanter::variableOperands(const Inst &I) {
  unsigned Mask = 0;
  for (unsigned Index = 0; Index != I.numOperands(); ++Index)
    Mask |= unsigned(!isPortable(I.operand(Index))) << Index;
  return Mask;
}

Value Transplanter::copy(Value V) {
  if (V.isUndef())
    return B.undef(V.bitSize());
  if (V.isConstant())
    return B.constant(V.bitSize(), V.asUInt());
  if (!Copies.lookup(V)) {
    ValueVector Results = copyInstruction(V.def());
    for (unsigned Index = 0; Index != Results.size(); ++Index)
      Copies[V->result(Index)] = Results[Index];
  }
  return Copies[V];
}

ValueVector Transplanter::copyInstruction(const Inst &I) {
  ValueVector Sources = sourcesOf(I);
  for (Value &Source : Sources)
    Source = copy(Source);
  switch (I.op()) {
  case Op::DerefVar:
    return {B.derefVar(*counterpartOf(I.variable()))};
  case Op::DerefStruct:
    return {
        B.derefStruct(Sources[0], *memberAtSameOffset(I, Sources[0]->type()))};
  case Op::DerefArray:
    return {B.derefArray(Sources[0], Sources[1])};
  case Op::LoadDeref:
    return B.create(I.desc(), Sources).results();
  case Op::Phi:
    return {B.alu(Op::BCSel, Sources)};
  default:
    return {B.alu(I.desc(), Sources)};
  }
}
