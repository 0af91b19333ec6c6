// Reading and writing whole files.

#ifndef NIR_DRIVER_FILES_H
#define NIR_DRIVER_FILES_H

#include "nir/IR/Support.h"

#include <string>

namespace nir {

/// `-` is standard input. Files past `limits::FileBytes` are refused.
Expected<std::string> readFile(StringRef Path);

/// `-` is standard output. A file is written whole or not at all.
Error writeFile(StringRef Path, StringRef Bytes);

/// Writes files into a directory, which is made if need be. If one cannot be
/// written, the others stay as they were: linked stages must not be mixed.
Error writeFiles(StringRef Directory,
                 ArrayRef<std::pair<std::string, std::string>> NamesAndBytes);

/// A temporary file, which is removed when it goes out of scope or a signal
/// ends the process.
class ScratchFile {
public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile &) = delete;
  ~ScratchFile();

  Error create(StringRef Extension);
  StringRef path() const { return Path; }

private:
  std::string Path;
};

/// How messages name a path.
inline StringRef displayName(StringRef Path) {
  return Path == "-" ? "<stdin>" : Path;
}

} // namespace nir

#endif // NIR_DRIVER_FILES_H
