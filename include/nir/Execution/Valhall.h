// The engine that simulates Valhall machine code.

#ifndef NIR_EXECUTION_VALHALL_H
#define NIR_EXECUTION_VALHALL_H

#include "nir/Execution/Engine.h"
#include "nir/Target/Mali/Object/Object.h"
#include "nir/Target/Mali/Valhall/Valhall.h"

#include <memory>

namespace nir::exec {

/// Decodes the object's code afresh, and refuses it if it breaks a rule of the
/// hardware on any path. Runs fail on the rules that depend on values. Either
/// error names the instruction. Cycles are counted at the rates of `On`.
Expected<std::unique_ptr<Engine>>
createValhallEngine(mali::Object Code,
                    const Target &On = valhall::defaultCore());

} // namespace nir::exec

#endif // NIR_EXECUTION_VALHALL_H
