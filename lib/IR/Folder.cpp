#include "nir/IR/Folder.h"

using namespace nir;

Value nir::foldConstants(FunctionEditor &Editor, const InstDesc &Desc,
                         ArrayRef<Value> Operands) {
  std::array<Scalar, 4> Scalars;
  for (size_t Index = 0; Index != Operands.size(); ++Index) {
    if (!Operands[Index].isConstant())
      return {};
    Scalars[Index] = {Operands[Index].asUInt(), Operands[Index].bitSize()};
  }
  return Editor.constant(Desc.BitSize,
                         evaluate(Desc.Opcode, Desc.BitSize, Scalars.data(),
                                  Editor.shader().info().Floats));
}

Value nir::fold(Builder &B, const InstDesc &Desc, ArrayRef<Value> Operands) {
  return foldConstants(B.editor(), Desc, Operands);
}
