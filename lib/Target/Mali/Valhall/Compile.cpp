// Compiles each shader of a pipeline, and fills in the tables for the driver.

#include "Compile.h"

#include "../ABI/Restrictions.h"
#include "../ABI/ShaderTables.h"
#include "../Lowering/Lowering.h"
#include "../Lowering/Passes.h"
#include "Selection/Selection.h"
#include "nir/Target/Mali/MIR/MachineTarget.h"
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
constexpr RegisterMask FragmentPreloads = registerMask(60, 2);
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
  ShaderCompiler(const Shader &Source, ShaderABI ABI, PassRunner &Runner,
                 const CodeGenOptions &Options)
      : Source(Source), ABI(std::move(ABI)), Runner(Runner), Options(Options) {}

  /// Returns whether `-stop-after` has cut any program short.
  bool run();

private:
  void noteStop(MachineProgram &Program);
  void select(const Function &F, ArrayRef<ProgramKind> Kinds,
              std::vector<UniformWord> &Uniforms);
  Error selectAll();
  void emit(MachineProgram &Selected);

  const Shader &Source;
  ShaderABI ABI;
  PassRunner &Runner;
  const CodeGenOptions &Options;
  DenormalMode Denormals = DenormalMode::Keep;
  SmallVector<std::unique_ptr<MachineProgram>, 3> Programs;
};

const char *machineFunctionName(ProgramKind Kind) {
  return std::array{"position", "varying", "fragment",
                    "compute",  "pilot",   "point_position"}[unsigned(Kind)];
}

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
  CompiledShader &Result = ABI.Result;
  if (Error Failure = describeShader(Source, ABI.Descriptors, ABI.Varyings)
                          .moveInto(Result))
    return Failure;
  if (Error Failure = denormalModeFor(Source.info().Floats).moveInto(Denormals))
    return Failure;
  ABI.DummySampler = dummySamplerIndex(Source, ABI.Varyings);
  select(Source.entryPoint(), mainProgramsOf(Result), Result.Uniforms);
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

Expected<Object> compilePipeline(PipelineEditor Editor, PassRunner &Runner,
                                 const Target &Cpu,
                                 const CodeGenOptions &Options) {
  const Pipeline &P = Editor.pipeline();
  for (const Shader *S : P.shaders())
    if (Error Failure = checkLoopNesting(S->entryPoint()))
      return Failure;
  Expected<DescriptorLayout> Descriptors =
      DescriptorLayout::of(P, Runner.setting<PipelineState>());
  if (!Descriptors)
    return Descriptors.takeError();
  VaryingLayout Varyings(P);
  PipelineLayouts Layouts = {&*Descriptors, &Varyings};
  Runner.provide(Layouts);
  Runner.provide(Options.Allocation);

  bool Stopped = false;
  Editor.forEachChild([&](ShaderEditor &Stage) {
    lowerForSelection(Stage, Runner);
    Stopped |= Runner.stopped();
    Runner.resume();
  });
  if (Stopped)
    Runner.stop();

  Object Result;
  for (const Shader *S : P.shaders())
    if (!Runner.halted())
      Stopped |=
          ShaderCompiler(*S,
                         {*Descriptors, Varyings, Result.Shaders.emplace_back(),
                          Cpu.Architecture},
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
