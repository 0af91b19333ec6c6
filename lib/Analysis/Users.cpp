// Lays the uses of all values out in one array, by the counts that the IR
// keeps.

#include "nir/Analysis/Users.h"

#include "nir/IR/Text/Printer.h"

#include <numeric>

using namespace nir;

Users::Users(const Function &F) : Starts(F.numIds() + 2) {
  // Until all are filled in, `Starts[Id + 1]` is where the next use of Id goes.
  for (const Inst &I : F.instructions())
    for (unsigned Component = 0; Component != I.numComponents(); ++Component)
      Starts[I.id() + Component + 2] = I.numUses(Component);
  std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());

  Uses.resize(Starts.back());
  for (const Inst &I : F.instructions())
    for (unsigned Index = 0; Index != I.numOperands(); ++Index)
      if (Value Operand = I.operand(Index); !Operand->isFloating())
        Uses[Starts[Operand.id() + 1]++] = {&I, Index};
}

void Users::print(raw_ostream &OS, const Function &F) const {
  FunctionPrinter Names(F);
  for (const Inst &I : F.instructions())
    for (Value Result : I.results())
      for (const Use &U : of(Result))
        OS << Names.name(Result) << ": operand " << U.Index << " of "
           << Names.text(*U.User) << '\n';
}
