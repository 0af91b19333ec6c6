#include "nir/IR/Inst.h"

using namespace nir;

Value Value::followReplacements() const {
  Value Final = *this;
  while (Final->Life == Inst::State::Replaced)
    Final = Final->Operands[Final.component()];
  // Shorten the path for the next reader.
  for (Value Step = *this; Step != Final;)
    Step = std::exchange(Step->Operands[Step.component()], Final);
  return Final;
}

ValueVector Inst::results() const {
  ValueVector Results;
  for (unsigned Component = 0; Component != NumComponents; ++Component)
    Results.push_back(result(Component));
  return Results;
}
