// Finds the files of an input, and reads them.

#include "nir/Driver/Input.h"

#include "nir/Driver/Files.h"
#include "nir/SPIRV/Import.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace nir;
namespace path = llvm::sys::path;

static std::optional<Stage> stageNamed(StringRef Name) {
  for (Stage S : AllStages)
    if (Name.equals_insensitive(shortNameOf(S)))
      return S;
  return std::nullopt;
}

static bool hasExtension(StringRef Path, StringRef Extension) {
  return path::extension(Path).equals_insensitive(Extension);
}

/// Of `shader.frag` or `shader.frag.glsl`.
static std::optional<Stage> stageOfGlsl(StringRef Path) {
  Path.consume_back_insensitive(".glsl");
  return stageNamed(path::extension(Path).substr(1));
}

/// Of `frag.spv`.
static std::optional<Stage> stageOfModule(StringRef Path) {
  return hasExtension(Path, ".spv") ? stageNamed(path::stem(Path))
                                    : std::nullopt;
}

std::vector<InputPaths> nir::groupInputs(ArrayRef<std::string> Paths) {
  std::vector<InputPaths> Groups;
  std::optional<size_t> StageFiles;
  for (const std::string &Path : Paths) {
    // A path that does not exist should fail alone, unless it names a stage.
    bool IsStageFile = !llvm::sys::fs::is_directory(Path) &&
                       !hasExtension(Path, ".nir") &&
                       (Path == "-" || hasExtension(Path, ".spv") ||
                        stageOfGlsl(Path) || llvm::sys::fs::exists(Path));
    if (IsStageFile && StageFiles) {
      Groups[*StageFiles].push_back(Path);
      continue;
    }
    if (IsStageFile)
      StageFiles = Groups.size();
    Groups.push_back({Path});
  }
  return Groups;
}

/// Its `vert.spv` and so on or, if it has none, its GLSL files.
static Expected<InputPaths> listStageFiles(StringRef Directory,
                                           std::string &SpecFile) {
  InputPaths Modules, Sources;
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator Entry(Directory, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure)) {
    const std::string &Path = Entry->path();
    if (stageOfModule(Path))
      Modules.push_back(Path);
    else if (stageOfGlsl(Path))
      Sources.push_back(Path);
    else if (path::filename(Path) == "spec.txt")
      SpecFile = Path;
  }
  if (Failure)
    return makeError(Directory + ": " + Failure.message());
  InputPaths &Found = Modules.empty() ? Sources : Modules;
  if (Found.empty())
    return makeError(Directory + ": the directory has no stage file, such as "
                                 "vert.spv, comp.spv or shader.frag");
  auto StageOf = Modules.empty() ? stageOfGlsl : stageOfModule;
  llvm::sort(Found, [&](const std::string &A, const std::string &B) {
    return std::pair(StageOf(A), A) < std::pair(StageOf(B), B);
  });
  return Found;
}

static Error addFile(Input &In, StringRef Path, bool IsAlone,
                     const InputOptions &Options) {
  std::optional<Stage> GlslStage = stageOfGlsl(Path);
  Expected<std::string> Bytes =
      GlslStage ? compileGlsl(Path, *GlslStage, Options) : readFile(Path);
  if (!Bytes)
    return Bytes.takeError();
  if (spirv::isModule(*Bytes) || hasExtension(Path, ".spv"))
    In.Modules.push_back(
        {displayName(Path).str(), std::move(*Bytes), "", stageOfModule(Path)});
  else if (IsAlone)
    In.Text = std::move(*Bytes);
  else
    return makeError(displayName(Path) +
                     ": it is neither SPIR-V nor GLSL named after its stage");
  return Error::success();
}

static Error chooseEntryPoints(Input &In, ArrayRef<std::string> Names) {
  if (Names.empty() || In.Modules.empty())
    return Error::success();
  if (In.Modules.size() == 1)
    In.Modules.resize(Names.size(), SpirvModule(In.Modules.front()));
  if (Names.size() != 1 && Names.size() != In.Modules.size())
    return makeError(In.Name + ": " + Twine(Names.size()) +
                     " entry points were given for " +
                     Twine(In.Modules.size()) + " modules");
  for (size_t Index = 0; Index != In.Modules.size(); ++Index)
    In.Modules[Index].EntryPoint = Names[Index % Names.size()];
  return Error::success();
}

Expected<Input> nir::readInput(const InputPaths &Paths,
                               const InputOptions &Options) {
  Input In{llvm::join(Paths, " "), {}};
  std::string SpecFile;
  Expected<InputPaths> Files =
      Paths.size() == 1 && llvm::sys::fs::is_directory(Paths.front())
          ? listStageFiles(Paths.front(), SpecFile)
          : Paths;
  if (!Files)
    return Files.takeError();
  for (const std::string &Path : *Files)
    if (Error Failure = addFile(In, Path, Files->size() == 1, Options))
      return Failure;
  if (Error Failure = chooseEntryPoints(In, Options.EntryPoints))
    return Failure;

  if (!SpecFile.empty()) {
    Expected<std::string> Text = readFile(SpecFile);
    if (!Text)
      return Text.takeError();
    if (Error Failure = parseSpecFile(*Text, SpecFile).moveInto(In.SpecValues))
      return Failure;
  }
  llvm::append_range(In.SpecValues, Options.SpecValues);
  return In;
}
