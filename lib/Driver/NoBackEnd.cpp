#include "nir/Target/Mali/Valhall/Compile.h"

using namespace nir;

Error valhall::checkStages(const Pipeline &) {
  return makeError("instruction selection is not implemented yet");
}
Expected<valhall::Object> valhall::compile(PipelineEditor Editor, PassRunner &,
                                           const CodeGenOptions &) {
  return checkStages(Editor.pipeline());
}
ArrayRef<const FunctionPass *> valhall::functionPasses() { return {}; }
ArrayRef<const ShaderPass *> valhall::shaderPasses() { return {}; }
