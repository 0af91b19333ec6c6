#include "nir/Driver/Compiler.h"

#include "nir/Driver/Files.h"
#include "nir/Driver/Pipelines.h"
#include "nir/IR/PassInstruments.h"

using namespace nir;

Expected<Compilation> nir::compile(Pipeline &P, const CompileOptions &Options) {
  if (Error Unsupported = valhall::checkStages(P))
    return Unsupported;
  PipelineEditor Editor(P);
  PassRunner Runner(Options.Instruments);
  LinkCosts Costs = LinkCosts::forValhallCode(Options.CodeGen.UsePilot);
  Runner.provide(Costs);
  Runner.provide(Options.Moves);
  if (Runner.isVerifying())
    Runner.fail(P.verify());

  prepareForCodeGeneration(Editor, Runner);
  if (Options.AfterLinking)
    Options.AfterLinking(Editor, Runner);
  if (Error Failure = Runner.takeError())
    return Failure;

  Compilation Result;
  if (const Shader *Fragment = P.find(Stage::Fragment))
    Result.FragmentInputs = countInputs(*Fragment);

  std::string Text;
  llvm::raw_string_ostream Stopped(Text);
  valhall::CodeGenOptions CodeGen = Options.CodeGen;
  CodeGen.StoppedMachineText = &Stopped;
  if (!Runner.stopped())
    if (Error Failure =
            valhall::compile(Editor, Runner, CodeGen).moveInto(Result.Code))
      return Failure;
  if (Runner.stopped()) {
    if (Text.empty())
      P.print(Stopped);
    Result.StoppedText = std::move(Text);
  }
  for (const SourceFile &File : P.context().sourceFiles())
    Result.Sources.push_back(File.Text.str());
  return Result;
}

Expected<Compilation> nir::compile(const Input &In,
                                   const CompileOptions &Options) {
  auto Imported = importPipeline(In, ImportForm::Flattened);
  if (!Imported)
    return Imported.takeError();
  Expected<Compilation> Result = compile(**Imported, Options);
  if (!Result)
    return within(displayName(In.Name), Result.takeError());
  return Result;
}
