// Reads constant tables directly, where a shader first copies them into
// workgroup memory. That memory is no faster here, and the copy costs messages
// in every workgroup.
//
// An element that was not copied yet is undefined, so it is enough that every
// store to the array is `array[i] = convert(table[i])`.

#include "../Memory/Building.h"

#include "nir/IR/Walk.h"
#include "nir/Transforms/Workgroup.h"

using namespace nir;

namespace {

/// What a shared array is filled from.
struct TableCopy {
  const Variable *Table = nullptr;
  /// Applied to each component, if there is one.
  std::optional<InstDesc> Conversion;

  bool operator==(const TableCopy &) const = default;
};

bool isOuterElement(Value Deref, Mode Where) {
  return Deref.op() == Op::DerefArray && Deref->mode() == Where &&
         Deref->operand(0).op() == Op::DerefVar &&
         Deref->operand(0)->type().isArray();
}

/// Of one component that is stored at that index. Empty if it is no copy.
TableCopy sourceOf(Value Stored, unsigned Component, Value Index) {
  TableCopy Source;
  if (Stored->has(op::Conversion)) {
    Source.Conversion = Stored->desc();
    Stored = Stored->operand(0);
  }
  if (Stored.op() != Op::LoadDeref || Stored.component() != Component ||
      !isOuterElement(Stored->operand(0), Mode::Constant) ||
      Stored->operand(0)->operand(1) != Index)
    return {};
  Source.Table = variableOf(Stored->operand(0));
  return Source;
}

/// Empty unless the write copies a whole element.
TableCopy sourceOf(const Inst &Write) {
  Value Place = Write.operand(0);
  if (!Write.is(Op::StoreDeref) || !isOuterElement(Place, Mode::Shared))
    return {};
  TableCopy Source = sourceOf(Write.operand(1), 0, Place->operand(1));
  for (unsigned Index = 2; Index != Write.numOperands(); ++Index)
    if (sourceOf(Write.operand(Index), Index - 1, Place->operand(1)) != Source)
      return {};
  // Past the table's end, a load of an undefined element might fault.
  const Extent &Length = variableOf(Place)->Ty->Length;
  if (!Source.Table || Length.isSymbolic() ||
      Length.value() > Source.Table->Ty->numChildren())
    return {};
  return Source;
}

/// By variable. Those that are never written, or not only so, have no table.
SmallVector<std::optional<TableCopy>, 0> findCopies(const Function &F) {
  SmallVector<std::optional<TableCopy>, 0> Copies(F.shader().numVariableIds());
  for (const Inst &I : F.instructions()) {
    if (!I.has(op::Writes))
      continue;
    for (Value Operand : I.operands())
      if (const Variable *Var = sharedVariableOf(Operand)) {
        std::optional<TableCopy> &Known = Copies[Var->Id];
        TableCopy Source = Var->Decor.ZeroInitialized || Var->Decor.Aliased
                               ? TableCopy()
                               : sourceOf(I);
        Known = !Known || *Known == Source ? Source : TableCopy();
      }
  }
  return Copies;
}

void readTable(Builder &B, const Inst &Load, const TableCopy &Source) {
  SmallVector<const Inst *, 6> Path = pathOf(Load.operand(0));
  B.standIn(Load);
  Value Place = B.derefVar(*Source.Table);
  for (const Inst *Step : llvm::drop_begin(Path))
    Place = B.derefArray(Place, Step->operand(1));
  ValueVector Results = B.load(Place).results();
  Results.resize(Load.numComponents());
  if (Source.Conversion)
    for (Value &V : Results)
      V = B.alu(*Source.Conversion, V);
  B.editor().replace(Load, Results);
}

void forwardTables(FunctionEditor &Editor) {
  const Shader &S = Editor.shader();
  auto Declares = [&](Mode Where) {
    return llvm::any_of(S.variables(), [&](const Variable *Var) {
      return Var->VarMode == Where;
    });
  };
  if (S.functions().size() != 1 || !Declares(Mode::Constant) ||
      !Declares(Mode::Shared))
    return;
  auto Copies = findCopies(Editor.function());
  Builder B(Editor);
  forEachIntrinsic(Editor.function(), [&](const Inst &I) {
    const Variable *Var = I.is(Op::LoadDeref) || I.is(Op::StoreDeref)
                              ? sharedVariableOf(I.operand(0))
                              : nullptr;
    if (!Var || !Copies[Var->Id] || !Copies[Var->Id]->Table)
      return;
    if (I.is(Op::LoadDeref))
      readTable(B, I, *Copies[Var->Id]);
    else
      Editor.erase(I);
  });
}

} // namespace

constinit const FunctionPass nir::TableForwarding{
    {"forward-tables", "Read constant tables in place of their shared copies"},
    forwardTables};
