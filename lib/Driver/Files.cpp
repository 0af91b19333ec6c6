#include "nir/Driver/Files.h"

#include "nir/IR/Limits.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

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

static Error writeAndFlush(llvm::raw_fd_ostream &OS, StringRef Bytes) {
  (OS << Bytes).flush();
  std::error_code Failure = OS.error();
  OS.clear_error();
  return llvm::errorCodeToError(Failure);
}

namespace {

/// Files that take the place of the old ones only once all are written.
class StagedFiles {
public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles &) = delete;
  ~StagedFiles() {
    for (auto &File : Waiting)
      llvm::consumeError(File.first.discard());
  }

  Error write(StringRef Path, StringRef Bytes);
  Error commit();

private:
  std::vector<std::pair<fs::TempFile, std::string>> Waiting;
};

} // namespace

Error StagedFiles::write(StringRef Path, StringRef Bytes) {
  // Devices, pipes and links must be written through, not replaced.
  fs::file_status Status;
  if (!fs::status(Path, Status, /*follow=*/false) &&
      !fs::is_regular_file(Status)) {
    std::error_code Failure;
    llvm::raw_fd_ostream OS(Path, Failure);
    return within(Path, Failure ? llvm::errorCodeToError(Failure)
                                : writeAndFlush(OS, Bytes));
  }
  Expected<fs::TempFile> Temporary = fs::TempFile::create(Path + ".tmp%%%%%%");
  if (!Temporary)
    return within(Path, Temporary.takeError());
  llvm::raw_fd_ostream OS(Temporary->FD, /*shouldClose=*/false);
  Waiting.emplace_back(std::move(*Temporary), Path);
  return within(Path, writeAndFlush(OS, Bytes));
}

Error StagedFiles::commit() {
  while (!Waiting.empty()) {
    auto [Temporary, Path] = std::move(Waiting.back());
    Waiting.pop_back();
    if (Error Failure = Temporary.keep(Path))
      return within(Path, std::move(Failure));
  }
  return Error::success();
}

Error nir::writeFile(StringRef Path, StringRef Bytes) {
  if (Path == "-")
    return within("<stdout>", writeAndFlush(llvm::outs(), Bytes));
  StagedFiles File;
  if (Error Failure = File.write(Path, Bytes))
    return Failure;
  return File.commit();
}

Error nir::writeFiles(
    StringRef Directory,
    ArrayRef<std::pair<std::string, std::string>> NamesAndBytes) {
  if (std::error_code Failure = fs::create_directories(Directory))
    return makeError(Directory + ": " + Failure.message());
  StagedFiles Files;
  for (const auto &[Name, Bytes] : NamesAndBytes) {
    llvm::SmallString<128> Path(Directory);
    llvm::sys::path::append(Path, Name);
    if (Error Failure = Files.write(Path, Bytes))
      return Failure;
  }
  return Files.commit();
}

ScratchFile::~ScratchFile() {
  if (!Path.empty())
    fs::remove(Path);
}

Error ScratchFile::create(StringRef Extension) {
  llvm::SmallString<128> Created;
  if (std::error_code Failure =
          fs::createTemporaryFile("nirkit", Extension, Created))
    return makeError("cannot create a temporary file: " + Failure.message());
  Path = Created.str();
  return Error::success();
}
