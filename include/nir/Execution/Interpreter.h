// The engine that runs NIR as it is given, and says how far each result can be
// trusted.

#ifndef NIR_EXECUTION_INTERPRETER_H
#define NIR_EXECUTION_INTERPRETER_H

#include "nir/Execution/Engine.h"

#include <memory>

namespace nir {
class Shader;
} // namespace nir

namespace nir::exec {

/// What a run has shown besides its outputs, even if it failed.
struct RunFacts {
  uint64_t Steps = 0;
  /// The share of the pipeline's instructions that ran.
  double Coverage = 0;
  /// The share of its arithmetic that gave something other than zero, and of
  /// its conditions that came out both ways. The rest can hide faults.
  double Activity = 0;
  /// The buffer whose end an access passed, and the size that it would take.
  uint32_t ShortBuffer = NoResource;
  uint64_t NeededSize = 0;
  /// The first thing that did no harm here but may on a device, such as a load
  /// beyond an array, or from an address that is not known.
  std::string Hazard;
};

class Interpreter : public Engine {
public:
  /// The shaders must outlive the interpreter, unchanged. Specialization
  /// constants without a value take their defaults. If the results are to be
  /// compared with `AnotherTessellator`, a mesh that may differ is unknown.
  static Expected<std::unique_ptr<Interpreter>>
  create(ArrayRef<const Shader *> Shaders, bool AnotherTessellator = false);

  /// Describes the last run.
  virtual const RunFacts &facts() const = 0;
};

} // namespace nir::exec

#endif // NIR_EXECUTION_INTERPRETER_H
