// Turns GLSL into SPIR-V with glslangValidator.

#include "nir/Driver/Files.h"
#include "nir/Driver/Input.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace nir;

static std::vector<std::string> glslangArguments(StringRef Path, Stage S,
                                                 const InputOptions &Options,
                                                 StringRef Output) {
  StringRef Directory = llvm::sys::path::parent_path(Path);
  std::vector<std::string> Arguments = {
      "glslangValidator",
      "--stdin",
      "-S",
      shortNameOf(S),
      "--quiet",
      "--target-env",
      "vulkan1.3",
      "-o",
      Output.str(),
      "-I" + (Directory.empty() ? "." : Directory.str())};
  if (Options.KeepSource)
    Arguments.emplace_back("-g");
  for (const std::string &Define : Options.Defines)
    Arguments.push_back("-D" + Define);
  for (const std::string &Include : Options.IncludeDirectories)
    Arguments.push_back("-I" + Include);
  return Arguments;
}

static std::string withRealName(StringRef Log, StringRef Path) {
  std::string Marker = (" " + GlslangInputName + ":").str(), Renamed;
  for (size_t At; (At = Log.find(Marker)) != StringRef::npos;
       Log = Log.drop_front(At + Marker.size()))
    Renamed += (Log.take_front(At) + " " + Path + ":").str();
  return Renamed + Log.rtrim().str();
}

Expected<std::string> nir::compileGlsl(StringRef Path, Stage S,
                                       const InputOptions &Options) {
  Expected<std::string> Source = readFile(Path);
  if (!Source)
    return Source;
  auto Program = llvm::sys::findProgramByName("glslangValidator");
  if (!Program)
    return makeError(Path + ": GLSL needs glslangValidator on the PATH; on "
                            "Debian, install glslang-tools");

  // It gets a copy, since it does not accept a byte-order mark.
  ScratchFile Copy, Module, Log;
  for (ScratchFile *File : {&Copy, &Module, &Log})
    if (Error Failure = File->create("tmp"))
      return Failure;
  if (Error Failure = writeFile(Copy.path(), withoutByteOrderMark(*Source)))
    return Failure;

  std::vector<std::string> Arguments =
      glslangArguments(Path, S, Options, Module.path());
  if (llvm::sys::ExecuteAndWait(
          *Program, std::vector<StringRef>(Arguments.begin(), Arguments.end()),
          {}, {Copy.path(), Log.path(), Log.path()}) == 0)
    return readFile(Module.path());
  Expected<std::string> Messages = readFile(Log.path());
  if (!Messages)
    return Messages;
  return makeError(Path + ": glslangValidator failed:\n" +
                   withRealName(*Messages, Path));
}
