// Reading whole files.

#ifndef NIR_INPUTS_FILES_H
#define NIR_INPUTS_FILES_H

#include "nir/IR/Support/Support.h"

#include <string>

namespace nir {

/// `-` is standard input. Files past `limits::FileBytes` are refused.
Expected<std::string> readFile(StringRef Path);

/// How messages name a path.
inline StringRef displayName(StringRef Path) {
  return Path == "-" ? "<stdin>" : Path;
}

} // namespace nir

#endif // NIR_INPUTS_FILES_H
