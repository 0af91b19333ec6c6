#include "nir/Inputs/Files.h"

#include "nir/IR/Limits.h"

#include "llvm/Support/FileSystem.h"

using namespace nir;
namespace fs = llvm::sys::fs;

static Error readToEnd(fs::file_t File, std::string &Bytes) {
  // Reading in pieces refuses an endless stream as promptly as a large file.
  for (size_t Size = 0;;) {
    if (Size > limits::FileBytes)
      return makeError("it is larger than " + Twine(limits::FileBytes >> 20) +
                       " MiB");
    if (Size == Bytes.size())
      Bytes.resize(std::min<size_t>(Size * 2 + 8192, limits::FileBytes + 1));
    Expected<size_t> Count =
        fs::readNativeFile(File, {Bytes.data() + Size, Bytes.size() - Size});
    if (!Count)
      return Count.takeError();
    if (*Count == 0) {
      Bytes.resize(Size);
      return Error::success();
    }
    Size += *Count;
  }
}

Expected<std::string> nir::readFile(StringRef Path) {
  Expected<fs::file_t> File =
      Path == "-" ? fs::getStdinHandle() : fs::openNativeFileForRead(Path);
  if (!File)
    return within(Path, File.takeError());
  std::string Bytes;
  Error Failure = readToEnd(*File, Bytes);
  if (Path != "-")
    fs::closeFile(*File);
  if (Failure)
    return within(displayName(Path), std::move(Failure));
  return Bytes;
}
