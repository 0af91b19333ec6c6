// Instruction selection: from a lowered NIR function to one machine program.

#ifndef NIR_LIB_TARGET_MALI_VALHALL_SELECTION_SELECTION_H
#define NIR_LIB_TARGET_MALI_VALHALL_SELECTION_SELECTION_H

#include "../../ABI/DescriptorLayout.h"
#include "../../ABI/VaryingLayout.h"
#include "../ABI/Uniforms.h"

#include "llvm/ADT/DenseMap.h"

namespace nir::valhall {

/// What the programs of one shader share.
struct ShaderABI {
  const DescriptorLayout &Descriptors;
  const VaryingLayout &Varyings;
  /// Selection adds what it finds: attributes, constant data and flags.
  CompiledShader &Result;
  unsigned Architecture = 10;
  /// The index in table 0 of the sampler that texel fetches name.
  uint32_t DummySampler = 0;
  bool UsesDummySampler = false;
  /// Where each constant table starts in `Result.ConstantData`, in bytes.
  llvm::DenseMap<const Variable *, uint32_t> ConstantTables{0};
  /// Of the other programs, once they are selected: what the pilot must fill.
  UniformTable Uniforms = {};
};

/// How often the parts of a selected program run; see `BlockRepeats`.
struct ProgramRepeats {
  /// By machine block. Empty if there is no loop.
  std::vector<uint32_t> Times;
  uint32_t UncountedLoops = 0;
};

/// Selects one program into an empty function. It leaves `Form::Selected`.
Error selectProgram(const Function &F, ProgramKind Kind, ShaderABI &ABI,
                    mali::MachineEditor &Editor, ProgramRepeats &Repeats);

/// Machine instructions carry their source line as one number.
constexpr uint32_t packLine(SourceLoc Loc) {
  return Loc.Line ? Loc.File * SourceLoc::MaxLines + Loc.Line : 0;
}
constexpr SourceLine unpackLine(uint32_t Line) {
  return {Line / SourceLoc::MaxLines, Line % SourceLoc::MaxLines};
}

} // namespace nir::valhall

#endif // NIR_LIB_TARGET_MALI_VALHALL_SELECTION_SELECTION_H
