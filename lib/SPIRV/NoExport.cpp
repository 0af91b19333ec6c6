#include "nir/SPIRV/Export.h"

nir::Expected<std::vector<uint32_t>> nir::spirv::exportModule(const Shader &) {
  return makeError("this build cannot write SPIR-V");
}
