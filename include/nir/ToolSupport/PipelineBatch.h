// What `nopt` and `nllc` share: a job for each input on the command line.

#ifndef NIR_TOOLSUPPORT_PIPELINEBATCH_H
#define NIR_TOOLSUPPORT_PIPELINEBATCH_H

#include "nir/ToolSupport/Batch.h"
#include "nir/ToolSupport/Flags.h"

namespace nir {

struct PipelineJob {
  size_t Index;
  const Input &In;
  /// Null if passes need be neither checked nor watched.
  PassInstruments *Instruments;
  raw_ostream &Out;
};

/// Reads each input and runs the job on it, as `runBatch` does. If passes are
/// watched, the jobs take turns and the totals are printed at the end.
bool runOnPipelines(ArrayRef<InputPaths> Batch, const InputOptions &Reading,
                    const InstrumentFlags &Watching,
                    const InstrumentOptions &Watched, BatchOptions Options,
                    function_ref<Error(const PipelineJob &)> Job);

} // namespace nir

#endif // NIR_TOOLSUPPORT_PIPELINEBATCH_H
