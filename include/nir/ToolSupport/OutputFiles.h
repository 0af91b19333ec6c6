// Writing whole files.

#ifndef NIR_TOOLSUPPORT_OUTPUTFILES_H
#define NIR_TOOLSUPPORT_OUTPUTFILES_H

#include "nir/IR/Support/Support.h"

#include <string>

namespace nir {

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

} // namespace nir

#endif // NIR_TOOLSUPPORT_OUTPUTFILES_H
