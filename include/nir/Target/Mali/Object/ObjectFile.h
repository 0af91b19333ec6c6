// Objects as bytes: ELF files, and raw code.

#ifndef NIR_TARGET_MALI_OBJECT_OBJECTFILE_H
#define NIR_TARGET_MALI_OBJECT_OBJECTFILE_H

#include "nir/Target/Mali/Object/ObjectText.h"

#include <vector>

namespace nir::mali {

/// Writes an ELF file with a symbol per program, and the ABI tables.
void writeElf(raw_ostream &OS, const Object &Obj);

bool isElf(StringRef Bytes);
Expected<Object> parseElf(StringRef Bytes, StringRef FileName,
                          const CodeSyntax &Syntax);

/// Writes the instructions of every program, one after the other.
void writeRawCode(raw_ostream &OS, const Object &Obj);

/// The instruction words of raw code, without the zeros that pad programs.
Expected<std::vector<uint64_t>> readRawCode(StringRef Bytes);

} // namespace nir::mali

#endif // NIR_TARGET_MALI_OBJECT_OBJECTFILE_H
