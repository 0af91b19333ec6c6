// Functions that stay functions.

#ifndef NIR_LIB_SPIRV_IMPORT_FLOW_CALLS_H
#define NIR_LIB_SPIRV_IMPORT_FLOW_CALLS_H

#include "../Definition.h"

namespace nir::spirv {

class CallImporter {
public:
  explicit CallImporter(Translation &T) : T(T) {}

  ArrayRef<const FunctionFacts *> called() const { return Called; }
  bool canStayCall(const FunctionFacts &Callee);
  void translateCall(const FunctionFacts &Callee);
  void defineParameters(const FunctionFacts &Body);
  ArrayRef<Value> returnedValues(const FunctionFacts &Body);

private:
  const Function &declareFunction(const FunctionFacts &Callee);

  Translation &T;
  /// Functions that are called, in the order in which they were declared.
  SmallVector<const FunctionFacts *, 8> Called;
};

} // namespace nir::spirv

#endif // NIR_LIB_SPIRV_IMPORT_FLOW_CALLS_H
