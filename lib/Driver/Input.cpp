// Finds the files of an input, and reads them.

#include "nir/Driver/Input.h"

#include "nir/Driver/Files.h"
#include "nir/IR/Parser.h"
#include "nir/SPIRV/Import.h"
#include "nir/SPIRV/Summary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <map>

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

namespace {

/// The stage that a file in a directory offers. Builds leave modules beside
/// their sources, so only the best offer for each stage is taken.
struct StageOffer {
  enum class Rank : uint8_t { NamedModule, Source, OtherModule };

  /// Empty for a stage that we do not have, which import refuses by name.
  std::optional<Stage> Of;
  Rank Preference;
  std::string Path;

  auto operator<=>(const StageOffer &) const = default;
};

} // namespace

static Error addOffers(const std::string &Path,
                       std::vector<StageOffer> &Offers) {
  using enum StageOffer::Rank;
  if (std::optional<Stage> Named = stageOfModule(Path)) {
    Offers.push_back({Named, NamedModule, Path});
  } else if (std::optional<Stage> Suffix = stageOfGlsl(Path)) {
    Offers.push_back({Suffix, Source, Path});
  } else if (hasExtension(Path, ".mesh") || hasExtension(Path, ".task")) {
    return makeError(Path + ": mesh and task shaders are not supported");
  } else if (hasExtension(Path, ".spv")) {
    Expected<std::string> Bytes = readFile(Path);
    if (!Bytes)
      return Bytes.takeError();
    Expected<spirv::ModuleSummary> Summary = spirv::summarizeModule(*Bytes);
    if (!Summary)
      return within(Path, Summary.takeError());
    if (!Summary->Stages.empty())
      Offers.push_back({Summary->Stages.front(), OtherModule, Path});
  }
  return Error::success();
}

static Expected<InputFiles> listStageFiles(StringRef Directory) {
  InputFiles Found;
  std::vector<StageOffer> Offers;
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator Entry(Directory, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure)) {
    StringRef Name = path::filename(Entry->path());
    if (Name == "spec.txt")
      Found.SpecFile = Entry->path();
    else if (!Name.startswith(".")) // Editors and archives leave those.
      if (Error Unreadable = addOffers(Entry->path(), Offers))
        return Unreadable;
  }
  if (Failure)
    return makeError(Directory + ": " + Failure.message());
  if (Offers.empty())
    return makeError(Directory + ": the directory has no stage file, such as "
                                 "vert.spv, comp.spv or shader.frag");
  llvm::sort(Offers);
  // Equal offers are all taken, and import then says that they clash.
  const StageOffer *Best = nullptr;
  for (const StageOffer &Offer : Offers) {
    if (!Best || Best->Of != Offer.Of)
      Best = &Offer;
    if (Offer.Preference == Best->Preference)
      Found.Stages.push_back(Offer.Path);
  }
  return Found;
}

Expected<InputFiles> nir::findFiles(const InputPaths &Paths) {
  if (Paths.size() == 1 && llvm::sys::fs::is_directory(Paths.front()))
    return listStageFiles(Paths.front());
  return InputFiles{Paths};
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

/// Only their ids and types. Import diagnoses what cannot be read.
static std::vector<SpecConstant> specConstantsOf(const Input &In) {
  std::vector<SpecConstant> Constants;
  for (const SpirvModule &Module : In.Modules)
    if (auto Summary =
            llvm::expectedToOptional(spirv::summarizeModule(Module.Bytes)))
      llvm::append_range(Constants, Summary->SpecConstants);
  if (In.Modules.empty())
    if (auto Parsed = llvm::expectedToOptional(parsePipeline(In.Text, In.Name)))
      for (const SpecConstant *Constant : (*Parsed)->context().specConstants())
        if (Constant->Opcode == Op::SpecConst)
          Constants.emplace_back(*Constant).Name = {};
  return Constants;
}

/// As in Vulkan, a spec.txt may set constants that the shaders lack. On the
/// command line that is more likely a mistake.
static Error applySpecSettings(Input &In, ArrayRef<SpecSetting> FromFile,
                               ArrayRef<SpecSetting> FromFlags) {
  if (FromFile.empty() && FromFlags.empty())
    return Error::success();
  std::map<uint32_t, const SpecSetting *> Latest;
  for (const SpecSetting &Setting :
       llvm::concat<const SpecSetting>(FromFile, FromFlags))
    Latest[Setting.Id] = &Setting;

  std::map<uint32_t, uint64_t> Values;
  for (const SpecConstant &Constant : specConstantsOf(In)) {
    auto Given = Latest.find(Constant.Id);
    if (Given == Latest.end())
      continue;
    Expected<uint64_t> Bits = Given->second->bitsFor(Constant);
    if (!Bits)
      return Bits.takeError();
    if (Values.try_emplace(Constant.Id, *Bits).first->second != *Bits)
      return makeError(Given->second->Place + ": the shaders give constant " +
                       Twine(Constant.Id) + " different types");
  }
  for (auto [Id, Bits] : Values)
    In.SpecValues.push_back({Id, Bits});
  for (const SpecSetting &Setting : FromFlags)
    if (!Values.count(Setting.Id))
      In.Warnings.push_back((displayName(In.Name) + ": " + Setting.Place +
                             ": no specialization constant has id " +
                             Twine(Setting.Id))
                                .str());
  return Error::success();
}

Expected<Input> nir::readInput(const InputPaths &Paths,
                               const InputOptions &Options) {
  Input In{llvm::join(Paths, " "), {}};
  Expected<InputFiles> Files = findFiles(Paths);
  if (!Files)
    return Files.takeError();
  for (const std::string &Path : Files->Stages)
    if (Error Failure = addFile(In, Path, Files->Stages.size() == 1, Options))
      return Failure;
  if (Error Failure = chooseEntryPoints(In, Options.EntryPoints))
    return Failure;

  std::vector<SpecSetting> FromFile;
  if (!Files->SpecFile.empty()) {
    Expected<std::string> Text = readFile(Files->SpecFile);
    if (!Text)
      return Text.takeError();
    if (Error Failure =
            parseSpecFile(*Text, Files->SpecFile).moveInto(FromFile))
      return Failure;
  }
  if (Error Failure = applySpecSettings(In, FromFile, Options.SpecSettings))
    return within(displayName(In.Name), std::move(Failure));
  return In;
}
