// One lane's loads, stores and atomics at a place.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_MEMORYUNIT_H
#define NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_MEMORYUNIT_H

#include "SubgroupState.h"

namespace nir::exec {

class MemoryUnit : public SubgroupUnit {
public:
  using SubgroupUnit::SubgroupUnit;

protected:
  TrackedMemory *memoryAt(Place &P, unsigned Size, unsigned Lane);
  Datum load(Place P, unsigned Bits, unsigned Lane);
  void store(Place P, unsigned Bits, Datum Value, bool IsFloat, unsigned Lane);
  Datum atomic(const Inst &I, Place P, ArrayRef<Value> Data, unsigned Lane);

private:
  bool storesFor(TrackedMemory &Memory, bool PlaceKnown, unsigned Lane);
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_MEMORYUNIT_H
