// A shared object that has run-time type information, and both of NIRKit's
// interfaces.

#include "nir/Driver/Compiler.h"
#include "nirkit.h"

#include <typeinfo>

/// Whether both compile the module.
extern "C" int pluginCompiles(const nirkit_module *Module) {
  const nir::Input In{
      "plugin",
      {{"module", {static_cast<const char *>(Module->data), Module->size}}}};
  auto Imported =
      llvm::cantFail(importPipeline(In, nir::ImportForm::Flattened));
  const nir::IRUnit &Unit = *Imported;
  if (typeid(Unit) != typeid(nir::Pipeline) ||
      llvm::errorToBool(nir::compile(*Imported).takeError()))
    return 0;

  nirkit_request Request = {};
  Request.struct_size = sizeof(Request);
  Request.modules = Module;
  Request.module_count = 1;
  nirkit_result *Result = nirkit_compile(&Request, "obj");
  const size_t Count = nirkit_result_count(Result);
  nirkit_result_free(Result);
  return Count == 1;
}
