// The specification's names for SPIR-V's numbers.

#ifndef NIR_LIB_SPIRV_NAMES_H
#define NIR_LIB_SPIRV_NAMES_H

#include <spirv/unified1/spirv.hpp11>

#include <string>

namespace nir::spirv {

/// Each gives the number itself if the headers have no name for it.
std::string spell(spv::Op Opcode);
std::string spell(spv::Capability Capability);
std::string spell(spv::ExecutionModel Model);
std::string spell(spv::ExecutionMode Mode);
std::string spell(spv::StorageClass Class);
std::string spell(spv::BuiltIn Which);

} // namespace nir::spirv

#endif // NIR_LIB_SPIRV_NAMES_H
