// Compiles each shader of a pipeline, and fills in the tables for the driver.

#include "nir/Target/Mali/Valhall/Compile.h"

#include "ABI/Workgroup.h"
#include "Lowering/Lowering.h"
#include "Lowering/Passes.h"
#include "Selection/Selection.h"
#include "nir/IR/Limits.h"
#include "nir/Target/Mali/MachineTarget.h"
#include "nir/Target/Mali/Valhall/CodeCheck.h"
#include "nir/Target/Mali/Valhall/Emission.h"

namespace nir::valhall {
namespace {

constexpr PassInfo InstructionSelection = {
    "select-instructions", "Select Valhall instructions", "", true};
constexpr PassInfo UniformPlacement = {
    "place-uniforms", "Place uniform words and make constants legal", "", true};

constexpr unsigned FirstPreloadRegister = 48;
/// A blend shader reads the coverage and the sample in any case.
constexpr RegisterMask FragmentPreloads = registerRun(60, 2);
/// Table 0 has room for this many attributes, used or not.
constexpr uint32_t MinAttributeDescriptors = 16;

constexpr uint32_t MaxWorkgroupInvocations = 1024;

/// A program on its way from selection to code.
struct MachineProgram {
  MachineProgram(ProgramKind Kind, const char *Name)
      : Kind(Kind), Code(machineTarget(), Name), Editor(Code) {}

  ProgramKind Kind;
  mali::MachineFunction Code;
  mali::MachineEditor Editor;
  ProgramRepeats Repeats;
  /// Whether `-stop-after` has cut it short.
  bool Stopped = false;
};

class ShaderCompiler {
public:
  ShaderCompiler(const nir::Shader &Source, ShaderABI ABI, PassRunner &Runner,
                 const CodeGenOptions &Options)
      : Source(Source), ABI(std::move(ABI)), Runner(Runner), Options(Options) {}

  /// Returns whether `-stop-after` has cut any program short.
  bool run();

private:
  Error describeShader();
  void noteStop(MachineProgram &Program);
  void select(const Function &F, ArrayRef<ProgramKind> Kinds,
              std::vector<UniformWord> &Uniforms);
  Error selectAll();
  void emit(MachineProgram &Selected);

  const nir::Shader &Source;
  ShaderABI ABI;
  PassRunner &Runner;
  const CodeGenOptions &Options;
  DenormalMode Denormals = DenormalMode::Keep;
  SmallVector<std::unique_ptr<MachineProgram>, 3> Programs;
};

Expected<DenormalMode> denormalModeFor(const FloatControls &Floats) {
  if (Floats.Half.Denorms != Denormals::Flush)
    return Floats.Single.Denorms == Denormals::Flush ? DenormalMode::Flush32
                                                     : DenormalMode::Keep;
  if (Floats.Single.Denorms == Denormals::Preserve)
    return makeError("Valhall cannot flush fp16 denormals and keep fp32 ones");
  return DenormalMode::FlushAll;
}

bool asksForSampleShading(const Variable *Var) {
  return Var->VarMode == Mode::Input &&
         (Var->Decor.Sample == Sampling::Sample ||
          Var->Decor.Builtin == BuiltIn::SampleId ||
          Var->Decor.Builtin == BuiltIn::SamplePosition);
}

bool writesPointSize(const nir::Shader &S) {
  return S.findBuiltIn(BuiltIn::PointSize, Mode::Output) &&
         llvm::any_of(S.entryPoint().instructions(), [](const Inst &I) {
           return isStoreOf(BuiltIn::PointSize, I) && !I.operand(1).isUndef();
         });
}

/// It follows the attributes or varyings in table 0.
uint32_t dummySamplerIndex(const nir::Shader &S,
                           const VaryingLayout &Varyings) {
  if (S.stage() != Stage::Vertex)
    return S.stage() == Stage::Fragment ? Varyings.entries().size() : 0;
  uint32_t Index = MinAttributeDescriptors;
  for (const Variable *Var : S.variables())
    if (Var->VarMode == Mode::Input && !Var->isBuiltIn())
      Index = std::max(Index, Var->Decor.Location + Var->Ty->NumLocations);
  return Index;
}

const char *machineFunctionName(ProgramKind Kind) {
  return std::array{"position", "varying", "fragment",
                    "compute",  "pilot",   "point_position"}[unsigned(Kind)];
}

Error ShaderCompiler::describeShader() {
  const ShaderInfo &Info = Source.info();
  Shader &Result = ABI.Result;
  Result.Name = Source.entryPoint().name().str();
  Result.Resources = ABI.Descriptors.resourcesOf(Source);
  ABI.DummySampler = dummySamplerIndex(Source, ABI.Varyings);
  if (Source.stage() == Stage::Compute) {
    if (numInvocations(Source) > MaxWorkgroupInvocations)
      return makeError("a workgroup on Valhall has at most " +
                       Twine(MaxWorkgroupInvocations) + " invocations");
    Result.Stage = ShaderStage::Compute;
    llvm::transform(Info.WorkgroupSize, Result.WorkgroupSize.begin(),
                    [](Extent Side) { return Side.value(); });
    Result.SharedBytes = Info.SharedSize;
  } else {
    Result.Stage = Source.stage() == Stage::Vertex ? ShaderStage::Vertex
                                                   : ShaderStage::Fragment;
    Result.Varyings = ABI.Varyings.entries();
    Result.VaryingBytes = ABI.Varyings.bytesPerVertex();
    Result.WritesPointSize = writesPointSize(Source);
    Result.EarlyFragmentTests = Info.EarlyFragmentTests;
    Result.PerSample = Info.SampleShading ||
                       llvm::any_of(Source.variables(), asksForSampleShading);
  }
  return denormalModeFor(Info.Floats).moveInto(Denormals);
}

/// Prints a program once, when `-stop-after` has stopped the runner.
void ShaderCompiler::noteStop(MachineProgram &Program) {
  if (Runner.stopped() && !std::exchange(Program.Stopped, true) &&
      Options.StoppedMachineText)
    Program.Code.print(*Options.StoppedMachineText);
}

/// The programs that come from one function share their uniforms.
void ShaderCompiler::select(const Function &F, ArrayRef<ProgramKind> Kinds,
                            std::vector<UniformWord> &Uniforms) {
  SmallVector<mali::MachineEditor, 3> Editors;
  for (ProgramKind Kind : Kinds) {
    MachineProgram &Program = *Programs.emplace_back(
        std::make_unique<MachineProgram>(Kind, machineFunctionName(Kind)));
    Editors.push_back(Program.Editor);
    Runner.run(InstructionSelection, Program.Code, [&](PassContext &Context) {
      Context.fail(
          within(Source.label(),
                 selectProgram(F, Kind, ABI, Program.Editor, Program.Repeats)));
    });
    mali::optimise(Program.Editor, Runner);
    noteStop(Program);
    Runner.resume();
  }
  Runner.run(UniformPlacement, Source, [&](PassContext &Context) {
    Context.fail(
        within(Source.label(),
               placeUniforms(Editors, pinnedPushWords(F),
                             &F == Source.pilot() ? nullptr : Source.pilot())
                   .moveInto(ABI.Uniforms)));
  });
  for (const auto &Program : Programs)
    noteStop(*Program);
  Runner.resume();
  Uniforms = std::move(ABI.Uniforms.Words);
}

Error ShaderCompiler::selectAll() {
  if (Error Failure = describeShader())
    return Failure;
  SmallVector<ProgramKind, 3> Kinds;
  if (Source.stage() == Stage::Vertex)
    Kinds = {ProgramKind::Position, ProgramKind::Varying};
  else
    Kinds = {Source.stage() == Stage::Fragment ? ProgramKind::Fragment
                                               : ProgramKind::Compute};
  Shader &Result = ABI.Result;
  if (Result.WritesPointSize)
    Kinds.push_back(ProgramKind::PointPosition);
  select(Source.entryPoint(), Kinds, Result.Uniforms);
  if (!ABI.Uniforms.PilotStores.empty()) {
    if (!Source.pilot())
      return makeError("it reads the results of a pilot, but has none");
    select(*Source.pilot(), ProgramKind::Pilot, Result.PilotUniforms);
  }
  if (ABI.UsesDummySampler)
    Result.Resources.push_back(
        {.Kind = ResourceKind::DummySampler, .Index = ABI.DummySampler});
  return Error::success();
}

void ShaderCompiler::emit(MachineProgram &Selected) {
  Program &P = ABI.Result.Programs.emplace_back();
  P.Kind = Selected.Kind;
  P.Denormals = Denormals;
  P.PrivateBytes = Selected.Code.properties().StackBytes;
  if (P.Kind == ProgramKind::Pilot) {
    // It runs on one lane, and so has no use for more threads.
    Selected.Editor.setRegisters(machineTarget().registersUpTo(
        Runner.setting<mali::AllocationOptions>().MaxRegisters));
  }
  EmittedCode Code = emitCode(Selected.Editor, Runner);
  P.Code = std::move(Code.Words);
  if (llvm::any_of(Code.Lines, [](uint32_t Line) { return Line != 0; }))
    llvm::transform(Code.Lines, std::back_inserter(P.Lines), unpackLine);
  P.Registers = Code.NeedsAllRegisters ? NumRegisters : NumRegisters / 2;
  if (P.Kind == ProgramKind::Fragment)
    Code.Preloads |= FragmentPreloads;
  P.Preload = Code.Preloads >> FirstPreloadRegister;
  P.PrivateOffset = Code.PrivateOffset;
  P.ThreadLocalBytes = llvm::alignTo(Code.StackBytes, 16);
  P.Loops = Code.Loops;
  P.UncountedLoops = Selected.Repeats.UncountedLoops;
  if (ArrayRef<uint32_t> Times = Selected.Repeats.Times;
      llvm::any_of(Times, [](uint32_t N) { return N != 1; }))
    for (size_t B = 0; B != Code.BlockStarts.size(); ++B)
      P.Repeats.resize(B + 1 == Times.size() ? P.Code.size()
                                             : Code.BlockStarts[B + 1],
                       Times[B]);
  P.Spills = Code.Spills;
  P.Fills = Code.Fills;
}

bool ShaderCompiler::run() {
  Runner.fail(within(Source.label(), selectAll()));
  bool Stopped = false;
  for (const auto &Program : Programs) {
    if (!Program->Stopped && !Runner.halted())
      emit(*Program);
    noteStop(*Program);
    Runner.resume();
    Stopped |= Program->Stopped;
  }
  return Stopped;
}

} // namespace

Error checkStages(const Pipeline &P) {
  for (const nir::Shader *S : P.shaders()) {
    if (S->stage() > Stage::Vertex && S->stage() < Stage::Fragment)
      return makeError(
          S->label() + ": Mali has no " +
          (S->stage() == Stage::Geometry ? "geometry" : "tessellation") +
          " hardware, and PanVK does not emulate it");
    if (S->info().TransformFeedback)
      return makeError(S->label() +
                       ": Mali has no transform feedback hardware, "
                       "and PanVK does not emulate it");
  }
  return Error::success();
}

static Error checkLoopNesting(const Function &F) {
  if (F.count(Op::Loop) <= limits::LoopNesting)
    return Error::success();
  IdMap<uint32_t> Depths(F.numConstructIds());
  for (const Block &B : F.blocks()) {
    const Construct *Opened = B.opens();
    if (!Opened)
      continue;
    uint32_t Depth = (B.parent() ? Depths[*B.parent()] : 0) + Opened->isLoop();
    if (Depth > limits::LoopNesting)
      return makeError(F.label() + ": loops are nested more than " +
                       Twine(limits::LoopNesting) + " deep");
    Depths[*Opened] = Depth;
  }
  return Error::success();
}

Expected<Object> compile(PipelineEditor Editor, PassRunner &Runner,
                         const CodeGenOptions &Options) {
  const Pipeline &P = Editor.pipeline();
  if (Error Failure = checkStages(P))
    return Failure;
  for (const nir::Shader *S : P.shaders())
    if (Error Failure = checkLoopNesting(S->entryPoint()))
      return Failure;
  Expected<DescriptorLayout> Descriptors = DescriptorLayout::of(P);
  if (!Descriptors)
    return Descriptors.takeError();
  VaryingLayout Varyings(P);
  PipelineLayouts Layouts = {&*Descriptors, &Varyings};
  Runner.provide(Layouts);
  Runner.provide(Options.Allocation);

  bool Stopped = false;
  Editor.forEachChild([&](ShaderEditor &Stage) {
    lowerForSelection(Stage, Runner, Options.UsePilot);
    Stopped |= Runner.stopped();
    Runner.resume();
  });
  if (Stopped)
    Runner.stop();

  Object Result;
  for (const nir::Shader *S : P.shaders())
    if (!Runner.halted())
      Stopped |=
          ShaderCompiler(*S,
                         {*Descriptors, Varyings, Result.Shaders.emplace_back(),
                          Options.Architecture},
                         Runner, Options)
              .run();
  if (Error Failure = Runner.takeError())
    return Failure;
  if (Stopped)
    Runner.stop();
  for (const SourceFile &File : P.context().sourceFiles())
    Result.Files.push_back(File.Name.str());
  if (Runner.isVerifying() && !Runner.stopped())
    if (Error Failure = checkCode(Result))
      return Failure;
  return Result;
}

} // namespace nir::valhall
