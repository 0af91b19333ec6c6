// An input is one pipeline: a .nir file, stage files given together, or a
// directory of stage files with an optional spec.txt.

#ifndef NIR_DRIVER_INPUT_H
#define NIR_DRIVER_INPUT_H

#include "nir/IR/Shader.h"

#include <string>
#include <vector>

namespace nir {

/// `ID=VALUE` as it was written. What it means depends on the constant's type.
struct SpecSetting {
  enum class Form : uint8_t { Decimal, Hexadecimal, Boolean, Real };

  /// For messages.
  std::string Place;
  uint32_t Id = 0;
  Form Written = Form::Decimal;
  bool IsNegative = false;
  uint64_t Magnitude = 0;
  /// The magnitude, if it has a point or an exponent.
  double Real = 0;

  /// A whole number gives the bits, and one with a point the value. What does
  /// not fit is refused.
  Expected<uint64_t> bitsFor(const SpecConstant &Constant) const;
};

struct InputOptions {
  /// Applied after those of a spec.txt.
  std::vector<SpecSetting> SpecSettings;
  /// One for all modules, one for each, or several of a single module.
  std::vector<std::string> EntryPoints;
  /// For GLSL: `NAME` or `NAME=VALUE`, and where to look for included files.
  std::vector<std::string> Defines;
  std::vector<std::string> IncludeDirectories;
  /// Whether SPIR-V made from GLSL should hold the source and its lines.
  bool KeepSource = false;
};

struct SpirvModule {
  /// For messages.
  std::string Path;
  std::string Bytes;
  /// If empty: the only one, or else `main`.
  std::string EntryPoint = {};
  /// What the file's name says, if it does.
  std::optional<Stage> NamedStage = std::nullopt;
};

/// An input in memory. GLSL has become SPIR-V by now.
struct Input {
  /// As the user gave it.
  std::string Name;
  /// Empty if the input is NIR text.
  std::vector<SpirvModule> Modules;
  std::string Text = {};
  std::vector<SpecValue> SpecValues = {};
  /// What the user should know, though it stops nothing.
  std::vector<std::string> Warnings = {};
};

using InputPaths = std::vector<std::string>;

/// Sorts a command line's paths into inputs: each directory and each .nir file
/// is one, and all other files together are one.
std::vector<InputPaths> groupInputs(ArrayRef<std::string> Paths);

/// The stage files of an input, and its spec.txt.
struct InputFiles {
  InputPaths Stages;
  std::string SpecFile = {};
};

Expected<InputFiles> findFiles(const InputPaths &Paths);

Expected<Input> readInput(const InputPaths &Paths,
                          const InputOptions &Options = {});

enum class ImportForm : uint8_t {
  /// As it is, with specialization constants that have no value left symbolic.
  AsGiven,
  /// The same, but those take their defaults.
  Specialized,
  /// Specialized, and with SPIR-V inlined and folded on the way in.
  Flattened,
};

Expected<std::unique_ptr<Pipeline>> importPipeline(const Input &In,
                                                   ImportForm Form);

/// `Place` is kept for later messages; a failure here does not name it.
Expected<SpecSetting> parseSpecSetting(StringRef Text, const Twine &Place);

/// A spec.txt: one `ID=VALUE` on each line that is not blank or a `#` comment.
Expected<std::vector<SpecSetting>> parseSpecFile(StringRef Text,
                                                 StringRef FileName);

/// What the SPIR-V from `compileGlsl` calls its source.
constexpr StringRef GlslangInputName = "stdin";

/// Runs glslangValidator, which must be on the PATH.
Expected<std::string> compileGlsl(StringRef Path, Stage S,
                                  const InputOptions &Options);

} // namespace nir

#endif // NIR_DRIVER_INPUT_H
