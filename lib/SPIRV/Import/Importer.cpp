// The order of an import, and the dispatch on opcodes.

#include "Importer.h"
#include "../Correspondence.h"
#include "FlowTranslator.h"

using namespace nir;
using namespace nir::spirv;

Error spirv::importModule(PipelineEditor Editor, StringRef Bytes,
                          const ImportOptions &Options) {
  Module M;
  if (Error Failure = M.read(Bytes))
    return Failure;
  Expected<EntryPoint> Entry = readPreamble(M, Options);
  if (!Entry)
    return Entry.takeError();
  if (Editor.pipeline().find(Entry->stage()))
    return M.errorAt(Entry->Declaration, Twine("the pipeline already has a ") +
                                             nameOf(Entry->stage()) +
                                             " shader");
  if (Error Failure = M.followCalls(*Entry->Body))
    return Failure;
  return Importer(M, *Entry, Editor.addShader(Entry->stage()), Options).run();
}

Importer::Importer(const Module &M, const EntryPoint &Entry,
                   ShaderEditor Editor, const ImportOptions &Options)
    : M(M), Entry(Entry), Options(Options), Editor(Editor),
      Ctx(Editor.shader().context()), Info(Entry.Info), Defs(Memory),
      In(Entry.Declaration), B(Editor.addFunction(Entry.name())) {
  Defs.setBound(M.bound());
  BlockStates.resize(M.Blocks.size());
}

Error Importer::run() {
  Editor.setInfo(Info);
  B.Folds = Folding::None;
  for (Instruction Declaration : M.Declarations) {
    startInstruction(Declaration);
    declare();
    if (failed())
      return makeError(Failure);
  }
  In = Entry.Declaration;
  for (spv::ExecutionMode Which : Entry.ForeignModes)
    Info.ForeignModes = &Ctx.foreign({.Name = grammarOf(Which).Name,
                                      .Number = uint32_t(Which),
                                      .Next = Info.ForeignModes});
  readWorkgroupSize();
  readFloatDefaults();
  declareInterface();
  Editor.setInfo(Info);

  SmallVector<const Inst *, 8> Symbolic;
  for (const Inst &I : B.function().entry().body())
    Symbolic.push_back(&I);
  translateFunction(*Entry.Body, Editor.entryPoint());
  InEntryPoint = false;
  for (size_t Index = 0; Index != Called.size(); ++Index)
    translateFunction(*Called[Index],
                      Editor.edit(*Editor.shader().functions()[Index + 1]));
  if (failed())
    return makeError(Failure);

  declareUnusedDescriptors();
  for (const Inst *I : llvm::reverse(Symbolic))
    if (!I->isErased())
      Editor.entryPoint().eraseIfDead(*I);
  if (Error Invalid = Editor.shader().verifyOwnPart())
    return M.errorAt(Entry.Declaration, toString(std::move(Invalid)));
  return Error::success();
}

void Importer::declare() {
  if (In.is(spv::Op::OpVariable))
    declareGlobal();
  else if (!declareConstant() && !declareDebugInfo() && !declareType())
    fail("it is not supported outside a function");
}

void Importer::translateFunction(const FunctionFacts &Body,
                                 FunctionEditor Target) {
  if (failed())
    return;
  B = Builder(Target);
  B.Folds = !Options.Flatten ? Folding::None
            : M.HasInvariant ? Folding::ExactOnly
                             : Folding::All;
  if (Options.Flatten)
    B.Numbering = &Numbering.emplace(
        B.function(), std::min(Body.NumInstructions, 2048U) + 64);
  SSA.emplace(Target);
  Adopted = {};
  LastAdopted = nullptr;
  Here = Regions.addChild(RegionTree::Global);
  startInstruction(M.at(Body.Start));
  if (InEntryPoint) {
    expect(Defs[In[1]].Is == Kind::Type && !Defs[In[1]].Ty &&
               !In.next().is(spv::Op::OpFunctionParameter),
           "an entry point has no parameters or result");
    for (Id Subject : InitializedGlobals)
      if (Defs[Subject].Is == Kind::Pointer ||
          M.at(Defs[Subject].Place)[3] == uint32_t(spv::StorageClass::Private))
        initialize(Subject, M.at(Defs[Subject].Place)[4]);
  } else {
    defineParameters(Body);
  }
  FlowTranslator(*this).run(Body);
  if (!ResidencyCodes.empty() && !failed())
    refuseUsedResidency();
}

void Importer::translate(spv::Op Opcode) {
  using enum spv::Op;
  switch (Opcode) {
  case OpLoad:
    return translateLoad();
  case OpStore:
    return translateStore();
  case OpCopyMemory:
    return translateCopyMemory();
  case OpAccessChain:
  case OpInBoundsAccessChain:
  case OpPtrAccessChain:
    return translateAccessChain(Opcode == OpPtrAccessChain);
  case OpArrayLength:
    return translateArrayLength();
  case OpUndef:
    return defineFilled(false);
  case OpCompositeConstruct:
    return translateConstruct();
  case OpCompositeExtract:
    return translateExtract();
  case OpCompositeInsert:
    return translateInsert();
  case OpVectorShuffle:
    return translateShuffle();
  case OpVectorExtractDynamic:
  case OpVectorInsertDynamic:
    return translateDynamicComponent(Opcode == OpVectorInsertDynamic);
  case OpCopyObject:
  case OpCopyLogical:
  case OpExpectKHR:
    return translateCopy();
  case OpSelect:
    return translateSelect();
  case OpBitcast:
    return translateBitcast();
  case OpVectorTimesScalar:
  case OpMatrixTimesScalar:
    return translateScale();
  case OpVectorTimesMatrix:
  case OpMatrixTimesVector:
  case OpMatrixTimesMatrix:
  case OpOuterProduct:
  case OpDot:
    return translateProduct(Opcode);
  case OpTranspose:
    return translateTranspose();
  case OpExtInst:
    return translateExtInst();
  case OpLine:
    return setLine(word(1), word(2));
  case OpNoLine:
    B.Loc = {};
    return;
  case OpNop:
  case OpAssumeTrueKHR:
  case OpLoopMerge:
  case OpSelectionMerge:
    return;
  case OpControlBarrier:
    return translateControlBarrier();
  case OpMemoryBarrier:
    return barrier(SyncScope::None, syncScope(word(1)), constantInt(word(2)));
  case OpEmitVertex:
  case OpEndPrimitive:
  case OpEmitStreamVertex:
  case OpEndStreamPrimitive:
    expectStage(Stage::Geometry);
    B.create(InstDesc(Opcode == OpEmitVertex || Opcode == OpEmitStreamVertex
                          ? Op::EmitVertex
                          : Op::EndPrimitive)
                 .set(attr::Index, In.size() > 1 ? constantInt(In[1]) : 0));
    return;
  case OpDemoteToHelperInvocation:
    expectStage(Stage::Fragment);
    B.create(InstDesc(Op::DemoteIf), B.boolean(true));
    return;
  case OpIsHelperInvocationEXT:
    expectStage(Stage::Fragment);
    return defineScalars(B.create(InstDesc(Op::IsHelper, 1)).result());
  default:
    if (Opcode >= OpAtomicLoad && Opcode <= OpAtomicXor)
      translateAtomic();
    else if (Opcode == OpCompositeConstructReplicateEXT)
      translateReplicate();
    else if (!translateArithmetic(Opcode) && !translateImage(Opcode) &&
             !translateSubgroup(Opcode) && !translateSparse(Opcode) &&
             Opcode != OpExtInstWithForwardRefsKHR && !translateForeign(Opcode))
      fail("it is not supported in a function");
  }
}

[[gnu::noinline]] void Importer::fail(const Twine &Cause) {
  if (!failed())
    Failure = toString(M.errorAt(M.at(place()), Cause));
}

[[gnu::noinline]] void Importer::fail(const char *Cause) { fail(Twine(Cause)); }

[[gnu::noinline]] void Importer::failOn(Id Subject, const char *Cause) {
  fail("%" + Twine(Subject) + " " + Cause);
}

bool Importer::expectStage(Stage Wanted) {
  if (Entry.stage() != Wanted)
    fail(Twine("it needs a ") + nameOf(Wanted) + " shader");
  return Entry.stage() == Wanted;
}
