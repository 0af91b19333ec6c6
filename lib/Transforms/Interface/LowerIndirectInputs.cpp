// Replaces dynamic indices into inputs by selections among their elements.

#include "nir/IR/Deref.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Interface.h"

using namespace nir;

namespace {

/// Repeats a load or interpolation for each element that it might reach.
class DirectReads {
public:
  DirectReads(Builder &B, const Inst &Read) : B(B), Read(Read) {}

  /// The result of the read at the end of `Steps`, when they start at `Parent`.
  ValueVector follow(Value Parent, ArrayRef<const Inst *> Steps) {
    if (Steps.empty()) {
      ValueVector Operands(Read.operands().begin(), Read.operands().end());
      Operands[0] = Parent;
      return B.create(Read.desc(), Operands).results();
    }
    const Inst &Step = *Steps.front();
    auto Child = [&](uint32_t Index) {
      return follow(B.derefChild(Parent, Index), Steps.drop_front());
    };
    if (Step.is(Op::DerefStruct))
      return Child(Step.get(attr::Index));

    // An index that is out of bounds may give any element.
    Value Index = Step.operand(1);
    uint32_t Length = Parent->type().numChildren();
    if (Index.isConstant())
      return Child(Index.asUInt() < Length ? Index.asUInt() : 0);
    ValueVector Result = Child(0);
    for (uint32_t Element = 1; Element < Length; ++Element) {
      ValueVector Candidate = Child(Element);
      Value IsChosen = B.alu(Op::IEq, Index, B.int32(Element));
      for (auto [SoFar, New] : llvm::zip(Result, Candidate))
        SoFar = B.alu(Op::BCSel, IsChosen, New, SoFar);
    }
    return Result;
  }

private:
  Builder &B;
  const Inst &Read;
};

} // namespace

static bool readsPartOfInput(const Inst &I) {
  return (I.is(Op::LoadDeref) || I.is(Op::InterpAtCentroid) ||
          I.is(Op::InterpAtSample) || I.is(Op::InterpAtOffset)) &&
         !I.operand(0)->is(Op::DerefVar) && I.operand(0)->mode() == Mode::Input;
}

static void lowerIndirectInputs(ShaderEditor &Editor) {
  const Shader &S = Editor.shader();
  const Function &F = S.entryPoint();
  if (F.count(Op::Call) || !F.count(Op::DerefArray))
    return;
  Builder B(Editor.entryPoint());
  forEachInst(F, [&](const Inst &I) {
    if (!readsPartOfInput(I))
      return;
    InterfaceAccess Access = InterfaceAccess::of(I.operand(0), S.stage());
    if (!Access.IsDynamic)
      return;
    SmallVector<const Inst *, 6> Path = pathOf(I.operand(0));
    if (llvm::any_of(Path, [](const Inst *Step) {
          return Step->type().Length.isSymbolic();
        }))
      return;
    size_t Start = Access.Vertex ? 1 : 0;
    B.standIn(I);
    ValueVector Result = DirectReads(B, I).follow(
        *Path[Start], ArrayRef<const Inst *>(Path).drop_front(Start + 1));
    B.editor().replace(I, Result);
    B.editor().eraseIfDead(*Path.back());
  });
}

constinit const ShaderPass nir::IndirectInputLowering{
    {"lower-indirect-inputs",
     "Turn dynamic indices into inputs into selections", "", true},
    lowerIndirectInputs};
