#include "nir/ToolSupport/OutputFiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <filesystem>

using namespace nir;
namespace fs = llvm::sys::fs;

static Error writeAndFlush(llvm::raw_fd_ostream &OS, StringRef Bytes) {
  (OS << Bytes).flush();
  std::error_code Failure = OS.error();
  OS.clear_error();
  return llvm::errorCodeToError(Failure);
}

static Error errorAbout(StringRef Path, std::error_code Failure) {
  return within(Path, llvm::errorCodeToError(Failure));
}

static void removeTemporary(StringRef Path) {
  fs::remove(Path);
  llvm::sys::DontRemoveFileOnSignal(Path);
}

/// The file that a chain of links ends at, whether or not it exists. It is
/// empty for a device, pipe or open descriptor, which cannot be replaced.
static std::string fileToReplace(StringRef Path) {
  constexpr unsigned MaxLinks = 40;
  std::filesystem::path Current = Path.str();
  std::error_code Ignored;
  for (unsigned Links = 0; Links != MaxLinks; ++Links) {
    if (Current.native().starts_with("/dev/fd/") ||
        Current.native().starts_with("/proc/"))
      break;
    if (!std::filesystem::is_symlink(Current, Ignored)) {
      if (fs::exists(Current.native()) &&
          !fs::is_regular_file(Current.native()))
        break;
      return Current;
    }
    Current =
        Current.parent_path() / std::filesystem::read_symlink(Current, Ignored);
  }
  return {};
}

namespace {

/// Files that take the place of the old ones only once all are written.
class StagedFiles {
public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles &) = delete;
  ~StagedFiles() {
    for (const StagedFile &File : Waiting)
      removeTemporary(File.Temporary);
  }

  Error write(StringRef Path, StringRef Bytes);
  Error commit();

private:
  struct StagedFile {
    std::string Temporary, Final;
  };

  std::vector<StagedFile> Waiting;
};

} // namespace

Error StagedFiles::write(StringRef Path, StringRef Bytes) {
  const std::string Final = fileToReplace(Path);
  llvm::SmallString<128> Written(Path);
  if (!Final.empty()) {
    Written = llvm::sys::path::parent_path(Final);
    llvm::sys::path::append(
        Written, ".nirkit-" + Twine(llvm::sys::Process::getProcessId()) + "-" +
                     Twine(llvm::sys::Process::GetRandomNumber()));
    llvm::sys::RemoveFileOnSignal(Written);
  }
  std::error_code Failure;
  llvm::raw_fd_ostream OS(
      Written, Failure, Final.empty() ? fs::CD_CreateAlways : fs::CD_CreateNew);
  if (Failure)
    return errorAbout(Path, Failure);
  if (!Final.empty()) {
    Waiting.push_back({Written.str().str(), Final});
    if (llvm::ErrorOr<fs::perms> Old = fs::getPermissions(Final))
      fs::setPermissions(Written, *Old);
  }
  return within(Path, writeAndFlush(OS, Bytes));
}

Error StagedFiles::commit() {
  for (const StagedFile &File : Waiting)
    if (std::error_code Failure = fs::rename(File.Temporary, File.Final))
      return errorAbout(File.Final, Failure);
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
    return errorAbout(Directory, Failure);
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
    removeTemporary(Path);
}

Error ScratchFile::create(StringRef Extension) {
  llvm::SmallString<128> Created;
  if (std::error_code Failure =
          fs::createTemporaryFile("nirkit", Extension, Created))
    return makeError("cannot create a temporary file: " + Failure.message());
  Path = Created.str();
  llvm::sys::RemoveFileOnSignal(Path);
  return Error::success();
}
