// Functions that stay functions. A scalar or vector is passed as scalars; any
// other value, and a result that large, goes through a reference to a local.

#include "../../Correspondence.h"
#include "../Translation.h"

using namespace nir;
using namespace nir::spirv;

/// What NIR's signatures and SPIR-V export cannot both express is inlined.
bool CallImporter::canStayCall(const FunctionFacts &Callee) {
  auto IsData = [&](Id TypeId) {
    const Definition &Def = T.Defs[TypeId];
    return Def.Is <= IdKind::PointerType && Def.Ty &&
           !(Def.Traits & trait::NotData);
  };
  const Id ResultType = T.M.at(Callee.Start)[1];
  if (T.Options.Flatten || &Callee == T.Entry.Body ||
      !(IsData(ResultType) ||
        (T.Defs[ResultType].Is == IdKind::Type && !T.Defs[ResultType].Ty)))
    return false;
  for (auto [Parameter, Argument] :
       llvm::zip(T.M.parametersOf(Callee), T.In.from(4))) {
    if (IsData(Parameter[1]))
      continue;
    const Definition &Given = T.use(Argument);
    if (Given.Is != IdKind::Pointer ||
        T.Defs[Parameter[1]].Is != IdKind::PointerType)
      return false;
    const Pointer &P = *Given.Path;
    const bool IsWhole = P.Is == Step::Variable || P.Is == Step::Parameter;
    const bool IsPlain =
        P.Where == Mode::Local || P.Where == Mode::Private ||
        (P.Where == Mode::Resource && P.Ty->isOpaque() && !P.Ty->Image.Storage);
    const auto Class = spv::StorageClass(T.M.at(T.Defs[Parameter[1]].Place)[2]);
    if (!IsWhole || !IsPlain || P.Ty != pointee(T, Parameter[1]).Ty ||
        toNir(StorageClasses, Class) != P.Where)
      return false;
  }
  return true;
}

const Function &CallImporter::declareFunction(const FunctionFacts &Callee) {
  const Instruction Header = T.M.at(Callee.Start);
  if (T.Defs[Header[2]].Is == IdKind::Function)
    return *T.Defs[Header[2]].Callee;
  SmallVector<Parameter, 8> Parameters;
  for (Instruction Declared : T.M.parametersOf(Callee)) {
    const Definition &TypeDef = T.Defs[Declared[1]];
    if (!TypeDef.Ty)
      Parameters.push_back(
          {pointee(T, Declared[1]).Ty,
           modeOf(T, spv::StorageClass(T.M.at(TypeDef.Place)[2]))});
    else if (TypeDef.Ty->isScalarOrVector())
      Parameters.append(TypeDef.Ty->NumScalars, {&TypeDef.Ty->leaf()});
    else
      Parameters.push_back({TypeDef.Ty, Mode::Local});
  }
  const Type *Result = T.Defs[Header[1]].Ty;
  if (Result && !Result->isScalarOrVector())
    Parameters.push_back({std::exchange(Result, nullptr), Mode::Local});

  // glslang appends the parameters' types.
  StringRef Name = T.M.nameOf(Header[2]).split('(').first;
  const Function &Added =
      T.Editor.addFunction(Name, Parameters, Result).function();
  Called.push_back(&Callee);
  T.define(Header[2], IdKind::Function).Callee = &Added;
  return Added;
}

void CallImporter::translateCall(const FunctionFacts &Callee) {
  const Function &Target = declareFunction(Callee);
  ScalarList Arguments;
  for (auto [Parameter, Argument] :
       llvm::zip(T.M.parametersOf(Callee), T.In.from(4))) {
    const Type *Ty = T.Defs[Parameter[1]].Ty;
    if (!Ty) {
      Arguments.push_back(deref(T, T.pointer(Argument)));
    } else if (Ty->isScalarOrVector()) {
      llvm::append_range(Arguments, T.scalars(Argument, *Ty));
    } else {
      const Pointer &Copy = T.Variables.temporary(*Ty);
      store(T, Copy, T.use(Argument));
      Arguments.push_back(deref(T, Copy));
    }
  }
  const Type *Result = T.Defs[T.M.at(Callee.Start)[1]].Ty;
  const Pointer *Returned = Result && !Target.resultType()
                                ? &T.Variables.temporary(*Result)
                                : nullptr;
  if (Returned)
    Arguments.push_back(deref(T, *Returned));
  if (T.failed())
    return;

  InstDesc Desc = Target.resultType()
                      ? InstDesc(Op::Call, Result->BitSize, Result->NumScalars)
                      : InstDesc(Op::Call);
  const Inst &Call = T.B.create(Desc.referTo(Target), Arguments);
  if (Returned)
    defineLoaded(T, *Returned, {}, true);
  else if (Result)
    T.defineScalars(Call.results());
}

static Pointer pointerToParameter(const Function &F, uint32_t Index) {
  const Parameter &Param = F.parameters()[Index];
  return {.Ty = Param.Ty,
          .Is = Pointer::Step::Parameter,
          .Where = *Param.Reference,
          .Number = Index};
}

void CallImporter::defineParameters(const FunctionFacts &Body) {
  uint32_t Next = 0;
  for (Instruction Declared : T.M.parametersOf(Body)) {
    T.startInstruction(Declared);
    const Type *Ty = T.Defs[T.In[1]].Ty;
    if (Ty && Ty->isScalarOrVector()) {
      T.defineEach(*Ty, [&](unsigned) -> Value {
        return T.B.create(
            InstDesc(Op::LoadParam, Ty->BitSize).set(attr::Index, Next++));
      });
      continue;
    }
    const Pointer &Passed = T.keep(pointerToParameter(T.B.function(), Next++));
    if (Ty)
      defineLoaded(T, Passed, {}, true);
    else
      T.defineResult(IdKind::Pointer).Path = &Passed;
  }
}

/// The operands of the `return` for the current instruction.
ArrayRef<Value> CallImporter::returnedValues(const FunctionFacts &Body) {
  const Function &F = T.B.function();
  if (F.resultType())
    return T.scalars(T.word(1), *F.resultType());
  if (T.Defs[T.M.at(Body.Start)[1]].Ty)
    store(T, T.keep(pointerToParameter(F, F.parameters().size() - 1)),
          T.use(T.word(1)));
  return {};
}
