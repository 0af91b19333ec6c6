// Turns an input in memory into a pipeline.

#include "nir/SPIRV/Import.h"
#include "nir/Driver/Files.h"
#include "nir/Driver/Input.h"
#include "nir/IR/Editor.h"
#include "nir/IR/Parser.h"

using namespace nir;

Expected<std::unique_ptr<Pipeline>> nir::importPipeline(const Input &In,
                                                        ImportForm Form) {
  bool UseDefaults = Form != ImportForm::AsGiven;
  if (In.Modules.empty()) {
    auto Parsed = parsePipeline(In.Text, displayName(In.Name));
    if (!Parsed)
      return Parsed;
    PipelineEditor(**Parsed).specialize(In.SpecValues, UseDefaults);
    // The values may have made an array too long, or empty.
    if (!(*Parsed)->context().specConstants().empty())
      if (Error Failure = (*Parsed)->verify())
        return within(displayName(In.Name), std::move(Failure));
    return Parsed;
  }

  auto Result = std::make_unique<Pipeline>();
  for (const SpirvModule &Module : In.Modules) {
    Error Failure =
        spirv::importModule(PipelineEditor(*Result), Module.Bytes,
                            {.EntryPoint = Module.EntryPoint,
                             .OnlyStage = Module.NamedStage,
                             .SpecValues = In.SpecValues,
                             .DefaultTheRest = UseDefaults,
                             .Flatten = Form == ImportForm::Flattened});
    if (!Failure)
      Failure = Result->verifyOwnPart();
    if (Failure)
      return within(Module.Path, std::move(Failure));
    Result->context().renameSourceFile(GlslangInputName, Module.Path);
  }
  return Result;
}
