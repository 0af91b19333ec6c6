// Functions that stay functions. A scalar or vector is passed as scalars; any
// other value, and a result that large, goes through a reference to a local.

#include "../Correspondence.h"
#include "Importer.h"

using namespace nir;
using namespace nir::spirv;

/// What NIR's signatures and SPIR-V export cannot both express is inlined.
bool Importer::canStayCall(const FunctionFacts &Callee) {
  auto IsData = [&](Id TypeId) {
    const Definition &Def = Defs[TypeId];
    return Def.Is <= Kind::PointerType && Def.Ty &&
           !(Def.Traits & trait::NotData);
  };
  const Id ResultType = M.at(Callee.Start)[1];
  if (Options.Flatten || &Callee == Entry.Body ||
      !(IsData(ResultType) ||
        (Defs[ResultType].Is == Kind::Type && !Defs[ResultType].Ty)))
    return false;
  for (auto [Parameter, Argument] :
       llvm::zip(M.parametersOf(Callee), In.from(4))) {
    if (IsData(Parameter[1]))
      continue;
    const Definition &Given = use(Argument);
    if (Given.Is != Kind::Pointer || Defs[Parameter[1]].Is != Kind::PointerType)
      return false;
    const Pointer &P = *Given.Path;
    const bool IsWhole = P.Is == Step::Variable || P.Is == Step::Parameter;
    const bool IsPlain =
        P.Where == Mode::Local || P.Where == Mode::Private ||
        (P.Where == Mode::Resource && P.Ty->isOpaque() && !P.Ty->Image.Storage);
    const auto Class = spv::StorageClass(M.at(Defs[Parameter[1]].Place)[2]);
    if (!IsWhole || !IsPlain || P.Ty != pointee(Parameter[1]).Ty ||
        toNir(StorageClasses, Class) != P.Where)
      return false;
  }
  return true;
}

const Function &Importer::declareFunction(const FunctionFacts &Callee) {
  const Instruction Header = M.at(Callee.Start);
  if (Defs[Header[2]].Is == Kind::Function)
    return *Defs[Header[2]].Callee;
  SmallVector<Parameter, 8> Parameters;
  for (Instruction Declared : M.parametersOf(Callee)) {
    const Definition &TypeDef = Defs[Declared[1]];
    if (!TypeDef.Ty)
      Parameters.push_back({pointee(Declared[1]).Ty,
                            modeOf(spv::StorageClass(M.at(TypeDef.Place)[2]))});
    else if (TypeDef.Ty->isScalarOrVector())
      Parameters.append(TypeDef.Ty->NumScalars, {&TypeDef.Ty->leaf()});
    else
      Parameters.push_back({TypeDef.Ty, Mode::Local});
  }
  const Type *Result = Defs[Header[1]].Ty;
  if (Result && !Result->isScalarOrVector())
    Parameters.push_back({std::exchange(Result, nullptr), Mode::Local});

  // glslang appends the parameters' types.
  StringRef Name = M.nameOf(Header[2]).split('(').first;
  const Function &Added =
      Editor.addFunction(Name, Parameters, Result).function();
  Called.push_back(&Callee);
  define(Header[2], Kind::Function).Callee = &Added;
  return Added;
}

void Importer::translateCall(const FunctionFacts &Callee) {
  const Function &Target = declareFunction(Callee);
  ScalarList Arguments;
  for (auto [Parameter, Argument] :
       llvm::zip(M.parametersOf(Callee), In.from(4))) {
    const Type *Ty = Defs[Parameter[1]].Ty;
    if (!Ty) {
      Arguments.push_back(deref(pointer(Argument)));
    } else if (Ty->isScalarOrVector()) {
      llvm::append_range(Arguments, scalars(Argument, *Ty));
    } else {
      const Pointer &Copy = temporary(*Ty);
      store(Copy, use(Argument));
      Arguments.push_back(deref(Copy));
    }
  }
  const Type *Result = Defs[M.at(Callee.Start)[1]].Ty;
  const Pointer *Returned =
      Result && !Target.resultType() ? &temporary(*Result) : nullptr;
  if (Returned)
    Arguments.push_back(deref(*Returned));
  if (failed())
    return;

  InstDesc Desc = Target.resultType()
                      ? InstDesc(Op::Call, Result->BitSize, Result->NumScalars)
                      : InstDesc(Op::Call);
  const Inst &Call = B.create(Desc.referTo(Target), Arguments);
  if (Returned)
    defineLoaded(*Returned, {}, true);
  else if (Result)
    defineScalars(Call.results());
}

static Pointer pointerToParameter(const Function &F, uint32_t Index) {
  const Parameter &Param = F.parameters()[Index];
  return {.Ty = Param.Ty,
          .Is = Pointer::Step::Parameter,
          .Where = *Param.Reference,
          .Number = Index};
}

void Importer::defineParameters(const FunctionFacts &Body) {
  uint32_t Next = 0;
  for (Instruction Declared : M.parametersOf(Body)) {
    startInstruction(Declared);
    const Type *Ty = Defs[In[1]].Ty;
    if (Ty && Ty->isScalarOrVector()) {
      defineEach(*Ty, [&](unsigned) -> Value {
        return B.create(
            InstDesc(Op::LoadParam, Ty->BitSize).set(attr::Index, Next++));
      });
      continue;
    }
    const Pointer &Passed = keep(pointerToParameter(B.function(), Next++));
    if (Ty)
      defineLoaded(Passed, {}, true);
    else
      defineResult(Kind::Pointer).Path = &Passed;
  }
}

/// The operands of the `return` for the current instruction.
ArrayRef<Value> Importer::returnedValues(const FunctionFacts &Body) {
  const Function &F = B.function();
  if (F.resultType())
    return scalars(word(1), *F.resultType());
  if (Defs[M.at(Body.Start)[1]].Ty)
    store(keep(pointerToParameter(F, F.parameters().size() - 1)), use(word(1)));
  return {};
}
