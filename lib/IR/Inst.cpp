#include "nir/IR/Inst.h"

using namespace nir;

[[gnu::noinline]] Value Value::followReplacements() const {
  Value Final = *this;
  while (Final->Life == Inst::State::Replaced)
    Final = Final->Operands[Final.component()];
  // Shorten the path for the next reader.
  for (Value Step = *this; Step != Final;)
    Step = std::exchange(Step->Operands[Step.component()], Final);
  return Final;
}

[[gnu::noinline]] Value Inst::refresh(Value &Slot) {
  return Slot = Slot.current();
}
