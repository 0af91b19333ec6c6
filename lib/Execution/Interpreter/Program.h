// What the interpreter works out about a shader before it runs it.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_PROGRAM_H
#define NIR_LIB_EXECUTION_INTERPRETER_PROGRAM_H

#include "Register.h"

#include "nir/Execution/Interpreter.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

#include <map>

namespace nir::exec {

/// One scalar of an input or output.
struct InterfaceScalar {
  /// Among the cells of an invocation, or those of a patch's outputs.
  uint32_t Cell;
  /// The index into a per-vertex array, or 0.
  uint32_t Vertex;
  uint8_t BitSize;
  TypeKind Kind;
  /// For a built-in, the component counts its scalars.
  Decorations Decor;
  /// Whether, in this run, it may be kept in 16 bits.
  bool MayNarrow = false;

  bool isFloat() const { return Kind == TypeKind::Float; }
};

/// All that running a construct or function may change.
struct Effects {
  llvm::SetVector<const Variable *> Variables;
  /// The deref_param of each reference that it may write through.
  llvm::SetVector<const Inst *> References;
  bool GroupMemory = false;
  bool Scratch = false;
  /// It writes at a device address, or to an image that it was passed.
  bool AnyBuffer = false;
  bool Discards = false;
  /// It discards in a way that takes the lane out of its quad.
  bool Terminates = false;
  bool Emits = false;

  /// The outermost construct around it that one of its jumps leaves or repeats.
  const Construct *JumpsTo = nullptr;
  bool Returns = false;
};

struct FunctionLayout {
  /// Its first register. Calls do not recurse, so each function needs one set.
  uint32_t FirstRegister = 0;
  /// The registers that hold its arguments.
  uint32_t FirstArgument = 0;
  uint32_t FirstBlock = 0;
  uint32_t FirstLocalCell = 0;
  uint32_t NumLocalCells = 0;
};

/// Each scalar of a variable without an explicit layout takes one *cell*.
class Program {
public:
  Program(const Shader &Code, const InterpreterOptions &Options);

  const Shader &shader() const { return Code; }
  const InterpreterOptions &options() const { return Options; }
  unsigned subgroupSize() const { return Options.SubgroupSize; }
  const FunctionLayout &layoutOf(const Function &F) const {
    return Layouts.find(&F)->second;
  }
  uint32_t numRegisters() const { return NumRegisters; }
  /// Each constant, with its register.
  ArrayRef<std::pair<uint32_t, uint64_t>> constants() const {
    return Constants;
  }

  /// The register of each undefined operand, with its size.
  ArrayRef<std::pair<uint32_t, uint8_t>> undefs() const { return Undefs; }

  const Variable &variable(uint32_t Id) const { return *Variables[Id]; }
  /// Whether memory of this mode is common to a workgroup or patch.
  bool isGroupMemory(Mode M) const {
    return M == Mode::Shared ||
           (M == Mode::Output && Code.stage() == Stage::TessControl);
  }
  /// Whether each invocation has memory of this mode to itself.
  bool isOwnMemory(Mode M) const {
    return (M == Mode::Local || M == Mode::Private || M == Mode::Input ||
            M == Mode::Output) &&
           !isGroupMemory(M);
  }
  uint32_t firstCell(const Variable &Var) const { return FirstCells[Var.Id]; }
  static constexpr uint32_t NoCell = ~0U;
  /// If the register is a deref's that always points to one of the invocation's
  /// own cells, that cell.
  uint32_t fixedCell(uint32_t Register) const { return FixedCells[Register]; }
  /// Each such register, with its variable.
  ArrayRef<std::pair<uint32_t, const Variable *>> fixedDerefs() const {
    return FixedDerefs;
  }
  /// Those of an invocation. The globals come first, then each function's
  /// locals.
  uint32_t numCells() const { return NumCells; }
  uint32_t numGlobalCells() const { return NumGlobalCells; }
  /// Group memory holds what lowering has laid out, and then its cells.
  uint64_t groupCellOffset(uint64_t Cell) const {
    return Code.info().SharedSize + Cell * GroupCellBytes;
  }
  uint64_t groupMemorySize() const { return groupCellOffset(NumGroupCells); }

  /// Bytes of a constant table whose scalars are packed tightly.
  std::optional<uint64_t> readConstant(const Variable &Table, uint64_t Offset,
                                       unsigned Size);

  /// In the order of their cells.
  ArrayRef<InterfaceScalar> inputs() const { return Inputs; }
  ArrayRef<InterfaceScalar> outputs() const { return Outputs; }

  /// Whether anything in it is marked as differing between invocations.
  bool hasNonUniformDescriptors() const { return HasNonUniform; }
  bool isWritten(BuiltIn Output) const {
    return llvm::is_contained(WrittenBuiltIns, Output);
  }

  const Effects &effectsOf(const Construct &C) {
    return summarize(&C, C.instructions(), &C);
  }
  const Effects &effectsOf(const Function &F) {
    return summarize(&F, F.instructions(), nullptr);
  }

  /// Sets `InterfaceScalar::MayNarrow`.
  void allowRelaxedInterface(bool Allowed) {
    for (InterfaceScalar &S : llvm::concat<InterfaceScalar>(Inputs, Outputs))
      S.MayNarrow = Allowed && S.Decor.Relaxed;
  }

  void markRun(uint32_t Block) { BlockRan[Block] = true; }
  void clearCoverage();
  /// Appends a bit for each instruction, which is set if it has run.
  void addCoverage(llvm::BitVector &Executed) const;

private:
  void place(const Variable &Var);
  void addInterface(const Variable &Var);
  void addFunction(const Function &F);
  uint32_t findFixedCell(const Inst &Deref, uint32_t FirstRegister) const;
  const Effects &summarize(const void *Key, InstRange Code,
                           const Construct *Region);

  const Shader &Code;
  InterpreterOptions Options;
  llvm::DenseMap<const Function *, FunctionLayout> Layouts;
  std::vector<std::pair<uint32_t, uint64_t>> Constants;
  std::vector<std::pair<uint32_t, uint8_t>> Undefs;
  std::vector<const Variable *> Variables;
  std::vector<uint32_t> FirstCells;
  std::vector<uint32_t> FixedCells;
  std::vector<std::pair<uint32_t, const Variable *>> FixedDerefs;
  std::vector<InterfaceScalar> Inputs;
  std::vector<InterfaceScalar> Outputs;
  SmallVector<BuiltIn, 4> WrittenBuiltIns;
  bool HasNonUniform = false;
  uint32_t NumRegisters = 0;
  uint32_t NumCells = 0;
  uint32_t NumGlobalCells = 0;
  uint32_t NumGroupCells = 0;
  uint32_t GroupCellBytes = 4;
  /// Made when first needed, since few branches are ever unstable.
  std::map<const void *, Effects> Summaries;
  std::map<const Variable *, std::vector<uint8_t>> PackedTables;
  std::vector<uint32_t> BlockSizes;
  std::vector<bool> BlockRan;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_PROGRAM_H
