// Looks names up in the tables that CMake derives from SPIRV-Headers.

#include "Names.h"

#include <cstdint>
#include <span>

using namespace nir;

namespace {

/// The name is inline so that the tables need no relocations at start-up.
struct Enumerator {
  uint32_t Number;
  char Name[92];
};

#include "Enumerators.inc"

template <typename Enum>
std::string findName(std::span<const Enumerator> Table, Enum Wanted) {
  for (const Enumerator &Entry : Table)
    if (Entry.Number == uint32_t(Wanted))
      return Entry.Name;
  return std::to_string(uint32_t(Wanted));
}

} // namespace

std::string spirv::spell(spv::Op Opcode) {
  return findName(OpEnumerators, Opcode);
}
std::string spirv::spell(spv::Capability Capability) {
  return findName(CapabilityEnumerators, Capability);
}
std::string spirv::spell(spv::ExecutionModel Model) {
  return findName(ExecutionModelEnumerators, Model);
}
std::string spirv::spell(spv::ExecutionMode Mode) {
  return findName(ExecutionModeEnumerators, Mode);
}
std::string spirv::spell(spv::StorageClass Class) {
  return findName(StorageClassEnumerators, Class);
}
std::string spirv::spell(spv::BuiltIn Which) {
  return findName(BuiltInEnumerators, Which);
}
