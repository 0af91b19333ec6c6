#include "nir/ToolSupport/PipelineBatch.h"

#include "nir/ToolSupport/Outputs.h"

using namespace nir;

bool nir::runOnPipelines(ArrayRef<InputPaths> Batch,
                         const InputOptions &Reading,
                         const InstrumentFlags &Watching,
                         const InstrumentOptions &Watched, BatchOptions Options,
                         function_ref<Error(const PipelineJob &)> Job) {
  std::vector<InputPaths> Read = Batch;
  Read.push_back({Reading.StateFile});
  if (Error Clash = refuseToOverwrite(Read, Options.OutputPath.str()))
    return !reportError(Options.ToolName, std::move(Clash));
  if (Watching.areInUse())
    Options.Threads = 1;
  PassInstruments Shared(Watched, llvm::errs());
  bool Succeeded =
      runBatch(Batch.size(), Options, [&](size_t Index, raw_ostream &Out) {
        Expected<Input> In = readInput(Batch[Index], Reading);
        if (!In)
          return In.takeError();
        if (Error Clash =
                refuseToOverwrite(In->IncludedFiles, Options.OutputPath.str()))
          return Clash;
        for (const std::string &Warning : In->Warnings)
          reportWarning(Options.ToolName, Warning);
        PassInstruments Own(Watched, llvm::errs());
        bool NeedsOwn = Watched.Verify || !Watched.StopAfter.empty();
        return Job({Index, *In,
                    Watching.areInUse() ? &Shared
                    : NeedsOwn          ? &Own
                                        : nullptr,
                    Out});
      });
  Watching.report(Shared);
  return Succeeded;
}
