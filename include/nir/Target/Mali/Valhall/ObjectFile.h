// Objects as bytes: ELF files, and raw code.

#ifndef NIR_TARGET_MALI_VALHALL_OBJECTFILE_H
#define NIR_TARGET_MALI_VALHALL_OBJECTFILE_H

#include "nir/IR/Support.h"
#include "nir/Target/Mali/Valhall/Object.h"

#include <vector>

namespace nir::valhall {

/// Writes an ELF file with a symbol per program, and the ABI tables.
void writeElf(raw_ostream &OS, const Object &Obj);

bool isElf(StringRef Bytes);
Expected<Object> readElf(StringRef Bytes, StringRef FileName);

/// Reads an ELF file or assembly text, whichever `Bytes` is.
Expected<Object> readObject(StringRef Bytes, StringRef FileName);

/// Writes the instructions of every program, one after the other.
void writeRawCode(raw_ostream &OS, const Object &Obj);

/// The instruction words of raw code, without the zeros that pad programs.
Expected<std::vector<uint64_t>> readRawCode(StringRef Bytes);

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_OBJECTFILE_H
