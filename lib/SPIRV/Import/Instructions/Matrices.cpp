// Linear algebra.

#include "../Translation.h"

#include <bit>

using namespace nir;
using namespace nir::spirv;

namespace {

/// A view of scalars as a matrix; a vector is one column.
struct Grid {
  const Value *Scalars;
  unsigned Columns, Rows;
  unsigned ColumnStep = Rows, RowStep = 1;

  Value at(unsigned Column, unsigned Row) const {
    return Scalars[Column * ColumnStep + Row * RowStep];
  }
  Grid transposed() const {
    return {Scalars, Rows, Columns, RowStep, ColumnStep};
  }
};

} // namespace

/// Also gives the builder the result's flags.
static Grid grid(Translation &T, Id Operand) {
  T.takeResultFlags();
  const Definition &Def = T.use(Operand);
  if (Def.Is == IdKind::Scalars && Def.Ty->Kind == TypeKind::Matrix)
    return {T.scalars(Def).data(), Def.Ty->numChildren(),
            Def.Ty->Element->numChildren()};
  ArrayRef<Value> Column = T.vector(Operand, Numeric::Float);
  return {Column.data(), 1, unsigned(Column.size())};
}

void spirv::translateProduct(Translation &T, spv::Op Opcode) {
  Grid Left = grid(T, T.word(3)), Right = grid(T, T.word(4));
  if (Opcode == spv::Op::OpVectorTimesMatrix || Opcode == spv::Op::OpDot)
    Left = Left.transposed();
  else if (Opcode == spv::Op::OpOuterProduct)
    Right = Right.transposed();
  if (!T.expect(Left.Columns == Right.Rows &&
                    Left.Scalars->bitSize() == Right.Scalars->bitSize(),
                "the sizes of its operands do not agree"))
    return;
  ScalarList Result;
  for (unsigned Column = 0; Column != Right.Columns; ++Column)
    for (unsigned Row = 0; Row != Left.Rows; ++Row) {
      Value Across[MaxComponents], Down[MaxComponents];
      for (unsigned Term = 0; Term != Right.Rows; ++Term) {
        Across[Term] = Left.at(Term, Row);
        Down[Term] = Right.at(Column, Term);
      }
      Result.push_back(dot(T, {Across, Right.Rows}, {Down, Right.Rows}));
    }
  T.defineScalars(Result);
}

void spirv::translateScale(Translation &T) {
  const Grid Operand = grid(T, T.word(3));
  Value Factor =
      T.vector(T.word(4), Numeric::Float, 1, Operand.Scalars->bitSize())[0];
  ScalarList Result;
  for (unsigned Index = 0; Index != Operand.Columns * Operand.Rows; ++Index)
    Result.push_back(T.alu(Op::FMul, Operand.Scalars[Index], Factor));
  T.defineScalars(Result);
}

void spirv::translateTranspose(Translation &T) {
  const Grid Operand = grid(T, T.word(3));
  ScalarList Result;
  for (unsigned Row = 0; Row != Operand.Rows; ++Row)
    for (unsigned Column = 0; Column != Operand.Columns; ++Column)
      Result.push_back(Operand.at(Column, Row));
  T.defineScalars(Result);
}

/// Of the columns and rows whose bits are set, expanded along the first column.
static Value determinant(Translation &T, const Grid &Matrix, unsigned Columns,
                         unsigned Rows) {
  const unsigned Column = std::countr_zero(Columns);
  if (std::has_single_bit(Columns))
    return Matrix.at(Column, std::countr_zero(Rows));
  Value Sum;
  bool Negate = false;
  for (unsigned Rest = Rows; Rest; Rest &= Rest - 1, Negate = !Negate) {
    const unsigned Row = std::countr_zero(Rest);
    Value Minor =
        determinant(T, Matrix, Columns & (Columns - 1), Rows & ~(1U << Row));
    Value Term = T.alu(Op::FMul, Matrix.at(Column, Row), Minor);
    Sum = Sum ? T.alu(Negate ? Op::FSub : Op::FAdd, Sum, Term) : Term;
  }
  return Sum;
}

void spirv::translateDeterminantOrInverse(Translation &T, bool Invert) {
  const Grid Matrix = grid(T, T.word(5));
  if (!T.expect(Matrix.Columns == Matrix.Rows && Matrix.Rows > 1,
                "it needs a square matrix"))
    return;
  const unsigned All = (1U << Matrix.Rows) - 1;
  Value Determinant = determinant(T, Matrix, All, All);
  if (!Invert)
    return T.defineScalars(Determinant);
  Value Scale = T.alu(Op::FRcp, Determinant);
  const Value Signed[] = {Scale, T.alu(Op::FNeg, Scale)};
  ScalarList Result;
  for (unsigned Column = 0; Column != Matrix.Columns; ++Column)
    for (unsigned Row = 0; Row != Matrix.Rows; ++Row)
      Result.push_back(T.alu(
          Op::FMul,
          determinant(T, Matrix, All & ~(1U << Row), All & ~(1U << Column)),
          Signed[(Column + Row) % 2]));
  T.defineScalars(Result);
}
