// Declares variables. Apart from inputs and outputs, a global one is declared
// when it is first used.

#include "Importer.h"
#include "nir/IR/Limits.h"

#include "llvm/ADT/DenseSet.h"

using namespace nir;
using namespace nir::spirv;

void Importer::declareGlobal() {
  const auto Class = spv::StorageClass(word(3));
  const Id Subject = In[2];
  expect(Class != spv::StorageClass::Function,
         "only a function can declare its variables");
  defineResult(Kind::Variable);
  if (In[4] && Class != spv::StorageClass::Workgroup)
    InitializedGlobals.push_back(Subject);
  if (Class == spv::StorageClass::Uniform ||
      Class == spv::StorageClass::UniformConstant ||
      Class == spv::StorageClass::StorageBuffer)
    Descriptors.push_back(Subject);
  if (!M.facts(Subject).Writes)
    return;
  if (Class == spv::StorageClass::Private) {
    WrittenPrivates.push_back(Subject);
  } else if (Class == spv::StorageClass::StorageBuffer ||
             Class == spv::StorageClass::Uniform) {
    Decorations Decor = decorationsOf(Subject);
    WrittenBindings.push_back({Decor.Set, Decor.Binding});
  }
}

/// Built-ins are declared when they are used.
void Importer::declareInterface() {
  for (Id Subject : Entry.interface()) {
    if (Defs[Subject].Is != Kind::Variable)
      continue;
    Instruction Declaration = M.at(Defs[Subject].Place);
    const auto Class = spv::StorageClass(Declaration[3]);
    if (Class != spv::StorageClass::Input && Class != spv::StorageClass::Output)
      continue;
    const Decorations Decor = decorationsOf(Subject);
    auto IsPerSample = [](const Decorations &D) {
      return D.Sample == Sampling::Sample || D.Builtin == BuiltIn::SampleId ||
             D.Builtin == BuiltIn::SamplePosition;
    };
    if (Entry.stage() == Stage::Fragment && Class == spv::StorageClass::Input) {
      Info.SampleShading |= IsPerSample(Decor);
      for (const Member &Field :
           pointee(Declaration[1]).Ty->withoutArrays().Members)
        Info.SampleShading |= IsPerSample(Field.Decor);
    }
    if (pointee(Declaration[1]).Ty->NumScalars &&
        (Decor.Builtin == BuiltIn::None || Declaration[4]))
      materialize(Subject);
  }
}

/// The variable of the current instruction.
Variable Importer::describeGlobal(const Definition &Content, Mode Where) {
  const Definition *Block = &Content;
  while (Where == Mode::Ubo && Block->Ty->isArray())
    Block = &Defs[M.at(Block->Place)[2]];
  if (Where == Mode::Ubo &&
      M.decoration(M.at(Block->Place)[1], spv::Decoration::BufferBlock))
    Where = Mode::Ssbo;
  Variable Wanted{M.nameOf(In[2]), Content.Ty, Where, decorationsOf(In[2])};
  Wanted.Decor.ZeroInitialized = Where == Mode::Shared && In[4];
  return Wanted;
}

/// One that NIR cannot hold is left out, since nothing needs it.
void Importer::declareUnusedDescriptors() {
  ArrayRef<Id> Interface = Entry.interface();
  const llvm::SmallDenseSet<uint64_t, 32> Listed(Interface.begin(),
                                                 Interface.end());
  for (Id Subject : Descriptors) {
    if (Defs[Subject].Is != Kind::Variable)
      continue;
    In = M.at(Defs[Subject].Place);
    Variable Wanted =
        describeGlobal(pointee(In[1]), modeOf(spv::StorageClass(In[3])));
    Wanted.Decor.Listed = Listed.contains(Subject);
    if (std::exchange(Failure, {}).empty())
      Editor.addUnusedDescriptor(Wanted);
  }
}

const Pointer &Importer::materialize(Id Subject) {
  const Instruction User = std::exchange(In, M.at(Defs[Subject].Place));
  const Definition &Content = pointee(In[1]);
  Mode Where = modeOf(spv::StorageClass(In[3]));
  const Pointer *Result;
  // HLSL can declare an input or output that holds nothing.
  if (Where == Mode::Private ||
      (!Content.Ty->NumScalars &&
       (Where == Mode::Input || Where == Mode::Output))) {
    Result = &declareInvocationVariable(Mode::Private);
  } else if (Content.Traits & trait::BuiltInMember) {
    expect((Where == Mode::Input || Where == Mode::Output) &&
               (Content.Ty->isStruct() || Content.Ty->Element->isStruct()),
           "a block of built-ins must be an input or output");
    Result = &keep(Pointer{.Ty = Content.Ty,
                           .Is = Step::BuiltInBlock,
                           .Where = Where,
                           .Number = Subject});
  } else {
    Result = &pointTo(describeGlobal(Content, Where));
  }
  Definition &Def = Defs.edit(Subject);
  Def.Is = Kind::Pointer;
  Def.Path = Result;
  In = User;
  return *Result;
}

/// The variable of the current instruction, which is local or private.
const Pointer &Importer::declareInvocationVariable(Mode Where) {
  const Definition &Content = pointee(In[1]);
  const Type &Ty = *Content.Ty;
  const IdFacts &Facts = M.facts(In[2]);
  const uint8_t Refused = Ty.withoutArrays().Origin
                              ? trait::Unsized
                              : trait::NotData | trait::BuiltInMember;
  expect(!(Content.Traits & Refused), "it must hold data of a known size");
  if (Ty.NumScalars > limits::VariableScalars)
    fail("it holds more than " + Twine(limits::VariableScalars) + " scalars");

  const bool HasArray = Content.Traits & trait::Array;
  if (keepsVariablesInSSA() && !failed() && Ty.NumScalars <= SmallComposite &&
      !(Content.Traits & (trait::SymbolicLength | trait::NotData)) &&
      !(HasArray && Facts.IsIndexed) && spend(Content.Number))
    return keep(slotsFor(Ty, Where));

  // Before its only write it is undefined, so it may as well hold the constant.
  if (HasArray && Facts.Writes == (In[4] ? 0 : 1))
    if (const Definition &Only = Defs[In[4] ? In[4] : Facts.StoredConstant];
        Only.Ty == &Ty)
      if (const Pointer *Table = tableOf(Only, M.nameOf(In[2])))
        return *Table;
  return pointTo({.Name = M.nameOf(In[2]),
                  .Ty = &Ty,
                  .VarMode = Where,
                  .Decor = {.Relaxed = bool(Facts.Flags & flag::Relaxed)}});
}

/// Adds the variable, unless it is a built-in that the shader has.
const Pointer &Importer::pointTo(const Variable &Wanted) {
  expect(Wanted.VarMode != Mode::Global, "global memory has no variables");
  const Variable *Var =
      Wanted.isBuiltIn()
          ? Editor.shader().findBuiltIn(Wanted.Decor.Builtin, Wanted.VarMode)
          : nullptr;
  if (!Var)
    Var = Wanted.VarMode == Mode::Local
              ? &B.editor().addLocal(Wanted.Name, *Wanted.Ty, Wanted.Decor)
              : &Editor.addVariable(Wanted);
  uint8_t Access = Wanted.Decor.Access;
  if (Wanted.isDescriptor() && !Wanted.Decor.Aliased &&
      !llvm::is_contained(WrittenBindings,
                          std::pair(Wanted.Decor.Set, Wanted.Decor.Binding)))
    Access |= access::CanReorder;
  return keep(Pointer{.Ty = Var->Ty,
                      .Is = Step::Variable,
                      .Where = Var->VarMode,
                      .Access = Access,
                      .Flags = uint8_t(Var->Decor.Relaxed ? flag::Relaxed : 0),
                      .Var = Var});
}

/// `Block` is the variable, or one vertex of it.
const Pointer &Importer::builtInMember(const Pointer &Block, uint32_t Index) {
  const Pointer &Whole = Block.Parent ? *Block.Parent : Block;
  const Member &Field = Block.Ty->Members[Index];
  Variable Wanted{Field.Name, Field.Ty, Block.Where, Field.Decor};
  if (!Wanted.isBuiltIn())
    fail("the built-in '" + Field.Name + "' is not supported");
  if (Block.Parent)
    Wanted.Ty = &Ctx.arrayType(*Field.Ty, Whole.Ty->Length);

  const Decorations Outer = decorationsOf(Whole.Number);
  Decorations &Decor = Wanted.Decor;
  Decor.Invariant |= Outer.Invariant;
  Decor.Stream |= Outer.Stream;
  if (Decor.Offset >= 0) {
    Decor.XfbBuffer = std::max(Decor.XfbBuffer, Outer.XfbBuffer);
    Decor.XfbStride = std::max(Decor.XfbStride, Outer.XfbStride);
  }
  const Pointer &Declared = pointTo(Wanted);
  expect(haveSameShape(*Declared.Ty, *Wanted.Ty),
         "a built-in is declared with two types");
  return Block.Parent ? child(Declared, Block.Index) : Declared;
}

const Pointer &Importer::temporary(const Type &Ty) {
  if (Ty.NumScalars > limits::VariableScalars)
    fail("a value holds more than " + Twine(limits::VariableScalars) +
         " scalars");
  return pointTo({.Ty = &Ty, .VarMode = Mode::Local});
}

Importer::Slot Importer::addSlots(const Type &Ty) {
  if (Ty.BitSize)
    return SSA->addSlots(Ty.NumScalars, Ty.BitSize);
  const Slot First = SSA->numSlots();
  forEachVectorIn(Ty, [&](unsigned BitSize, unsigned Count) {
    SSA->addSlots(Count, BitSize);
  });
  return First;
}

Pointer Importer::slotsFor(const Type &Ty, Mode Where) {
  return {.Ty = &Ty, .Is = Step::Slots, .Where = Where, .Number = addSlots(Ty)};
}

void Importer::translateVariable() {
  expect(spv::StorageClass(word(3)) == spv::StorageClass::Function,
         "in a function, its storage class must be Function");
  const Pointer &Declared = declareInvocationVariable(Mode::Local);
  defineResult(Kind::Pointer).Path = &Declared;
  if (In[4] && !failed())
    initialize(In[2], In[4]);
}

void Importer::initialize(Id Subject, Id Initializer) {
  const Pointer &To = pointer(Subject);
  if (Defs[Initializer].Is == Kind::None)
    dataType(M.at(pointee(Defs[Subject].TypeId).Place)[1]);
  if (To.Where != Mode::Constant)
    store(To, use(Initializer));
}
