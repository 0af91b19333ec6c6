// Linear algebra.

#include "Importer.h"

#include <bit>

using namespace nir;
using namespace nir::spirv;

/// A view of scalars as a matrix; a vector is one column.
struct Importer::Grid {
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

/// Also gives the builder the result's flags.
Importer::Grid Importer::grid(Id Operand) {
  takeResultFlags();
  const Definition &Def = use(Operand);
  if (Def.Is == Kind::Scalars && Def.Ty->Kind == TypeKind::Matrix)
    return {scalars(Def).data(), Def.Ty->numChildren(),
            Def.Ty->Element->numChildren()};
  ArrayRef<Value> Column = vector(Operand, Numeric::Float);
  return {Column.data(), 1, unsigned(Column.size())};
}

void Importer::translateProduct(spv::Op Opcode) {
  Grid Left = grid(word(3)), Right = grid(word(4));
  if (Opcode == spv::Op::OpVectorTimesMatrix || Opcode == spv::Op::OpDot)
    Left = Left.transposed();
  else if (Opcode == spv::Op::OpOuterProduct)
    Right = Right.transposed();
  if (!expect(Left.Columns == Right.Rows &&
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
      Result.push_back(dot({Across, Right.Rows}, {Down, Right.Rows}));
    }
  defineScalars(Result);
}

void Importer::translateScale() {
  const Grid Operand = grid(word(3));
  Value Factor =
      vector(word(4), Numeric::Float, 1, Operand.Scalars->bitSize())[0];
  ScalarList Result;
  for (unsigned Index = 0; Index != Operand.Columns * Operand.Rows; ++Index)
    Result.push_back(alu(Op::FMul, Operand.Scalars[Index], Factor));
  defineScalars(Result);
}

void Importer::translateTranspose() {
  const Grid Operand = grid(word(3));
  ScalarList Result;
  for (unsigned Row = 0; Row != Operand.Rows; ++Row)
    for (unsigned Column = 0; Column != Operand.Columns; ++Column)
      Result.push_back(Operand.at(Column, Row));
  defineScalars(Result);
}

/// Of the columns and rows whose bits are set, expanded along the first column.
Value Importer::determinant(const Grid &Matrix, unsigned Columns,
                            unsigned Rows) {
  const unsigned Column = std::countr_zero(Columns);
  if (std::has_single_bit(Columns))
    return Matrix.at(Column, std::countr_zero(Rows));
  Value Sum;
  bool Negate = false;
  for (unsigned Rest = Rows; Rest; Rest &= Rest - 1, Negate = !Negate) {
    const unsigned Row = std::countr_zero(Rest);
    Value Minor =
        determinant(Matrix, Columns & (Columns - 1), Rows & ~(1U << Row));
    Value Term = alu(Op::FMul, Matrix.at(Column, Row), Minor);
    Sum = Sum ? alu(Negate ? Op::FSub : Op::FAdd, Sum, Term) : Term;
  }
  return Sum;
}

void Importer::translateDeterminantOrInverse(bool Invert) {
  const Grid Matrix = grid(word(5));
  if (!expect(Matrix.Columns == Matrix.Rows && Matrix.Rows > 1,
              "it needs a square matrix"))
    return;
  const unsigned All = (1U << Matrix.Rows) - 1;
  Value Determinant = determinant(Matrix, All, All);
  if (!Invert)
    return defineScalars(Determinant);
  Value Scale = alu(Op::FRcp, Determinant);
  const Value Signed[] = {Scale, alu(Op::FNeg, Scale)};
  ScalarList Result;
  for (unsigned Column = 0; Column != Matrix.Columns; ++Column)
    for (unsigned Row = 0; Row != Matrix.Rows; ++Row)
      Result.push_back(
          alu(Op::FMul,
              determinant(Matrix, All & ~(1U << Row), All & ~(1U << Column)),
              Signed[(Column + Row) % 2]));
  defineScalars(Result);
}
