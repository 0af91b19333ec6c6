// What the software engines share apart from the rasteriser.

#include "nir/Execution/FixedFunction/Stages.h"

namespace nir::exec {

Outputs initialOutputs(const Scenario &Inputs) {
  Outputs Results;
  for (const Buffer &B : Inputs.Buffers)
    Results.Buffers.push_back(B.Contents);
  return Results;
}

Error runDispatch(std::array<uint32_t, 3> Groups,
                  function_ref<Error(std::array<uint32_t, 3>)> RunGroup) {
  for (uint32_t Z = 0; Z < Groups[2]; ++Z)
    for (uint32_t Y = 0; Y < Groups[1]; ++Y)
      for (uint32_t X = 0; X < Groups[0]; ++X)
        if (Error E = RunGroup({X, Y, Z}))
          return E;
  return Error::success();
}

} // namespace nir::exec
