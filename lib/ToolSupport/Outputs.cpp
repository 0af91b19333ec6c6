#include "nir/ToolSupport/Outputs.h"
#include "nir/ToolSupport/OutputFiles.h"

#include "nir/Driver/Optimizer.h"
#include "nir/Inputs/Files.h"
#include "nir/SPIRV/Summary.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

#include <filesystem>
#include <map>

using namespace nir;

Error nir::refuseToOverwrite(ArrayRef<InputPaths> Batch,
                             ArrayRef<std::string> Outputs) {
  namespace fs = llvm::sys::fs;
  std::map<fs::UniqueID, StringRef> Existing;
  for (const std::string &Path : Outputs)
    if (fs::file_status Status;
        Path != "-" && !fs::status(Path, Status) &&
        (fs::is_regular_file(Status) || fs::is_directory(Status)))
      Existing[Status.getUniqueID()] = Path;
  if (Existing.empty())
    return Error::success();

  for (InputPaths Read : Batch) {
    // An input that cannot be listed fails later, by itself.
    if (auto Files = llvm::expectedToOptional(findFiles(Read))) {
      llvm::append_range(Read, Files->Stages);
      Read.insert(Read.end(), {Files->SpecFile, Files->StateFile});
    }
    for (const std::string &Path : Read)
      if (fs::UniqueID Id;
          !fs::getUniqueID(Path == "-" ? "/dev/stdin" : Path, Id) &&
          Existing.count(Id))
        return makeError(Existing[Id] +
                         ": the output would overwrite the input " +
                         displayName(Path));
  }
  return Error::success();
}

/// The last part of the path, which for `.` or `..` is the directory's name.
static std::string ownNameOf(StringRef Path) {
  std::error_code Ignored;
  std::filesystem::path Full =
      std::filesystem::absolute(Path.str(), Ignored).lexically_normal();
  return (Full.has_filename() ? Full : Full.parent_path()).filename();
}

Expected<std::vector<std::string>>
nir::moduleDirectories(ArrayRef<InputPaths> Batch, StringRef Output) {
  if (Output == "-")
    return makeError("-emit=spirv needs -o DIRECTORY");
  std::vector<std::string> Directories, Written;
  llvm::StringSet<> Taken;
  for (const InputPaths &Paths : Batch) {
    const std::string Name = ownNameOf(Paths[0]);
    if (!Taken.insert(Name).second)
      return makeError("-emit=spirv: two inputs are named '" + Name + "'");
    Directories.push_back(Batch.size() == 1 ? Output.str()
                                            : (Output + "/" + Name).str());
    Written.push_back(Directories.back());
    for (Stage S : AllStages)
      Written.push_back(Directories.back() + "/" + moduleName(S));
  }
  if (Error Clash = refuseToOverwrite(Batch, Written))
    return Clash;
  return Directories;
}

/// The export leaves the header's word for the generator at 0.
static bool isExportedModule(StringRef Path) {
  auto Bytes = llvm::expectedToOptional(readFile(Path));
  auto Summary =
      llvm::expectedToOptional(spirv::summarizeModule(Bytes ? *Bytes : ""));
  return Summary && Summary->Generator == 0;
}

Error nir::writeModules(const Pipeline &P, StringRef Directory) {
  Expected<ExportedModules> Files = exportPipeline(P);
  if (!Files)
    return Files.takeError();
  std::vector<std::string> Stale;
  for (Stage S : AllStages) {
    if (std::string Path = (Directory + "/" + moduleName(S)).str();
        !P.find(S) && llvm::sys::fs::exists(Path)) {
      if (!isExportedModule(Path))
        return makeError(Path + ": it would be taken for a stage of this "
                                "pipeline; remove it, or write elsewhere");
      Stale.push_back(Path);
    }
  }
  if (Error Failure = writeFiles(Directory, *Files))
    return Failure;
  for (const std::string &Path : Stale)
    if (std::error_code Failure = llvm::sys::fs::remove(Path))
      return makeError(Path + ": " + Failure.message());
  return Error::success();
}
