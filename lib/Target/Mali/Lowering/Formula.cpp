// Gives literal operands their sizes.

#include "Formula.h"

namespace nir::mali {

Value Formula::build(Op O, std::initializer_list<Term> Operands) const {
  const char *Kinds = infoOf(O).operandKinds().data();
  unsigned OwnSize = 32;
  for (const Term &Operand : Operands)
    if (Operand.Given && op::hasOwnSize(Kinds[&Operand - Operands.begin()]))
      OwnSize = Operand.Given.bitSize();

  ValueVector Values;
  for (const Term &Operand : Operands) {
    unsigned Fixed = op::fixedSize(Kinds[Values.size()]);
    unsigned Size = Fixed ? Fixed : OwnSize;
    Values.push_back(Operand.Given  ? Operand.Given
                     : Operand.Real ? B.floatConstant(Size, *Operand.Real)
                                    : B.constant(Size, Operand.Integer));
  }
  return B.alu(O, Values);
}

} // namespace nir::mali
