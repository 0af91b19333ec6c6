// The scalar places of an interface, by which its two sides are matched.

#ifndef NIR_LIB_LINKING_SLOTS_H
#define NIR_LIB_LINKING_SLOTS_H

#include "nir/IR/Deref.h"

namespace nir::linking {

constexpr unsigned ComponentsPerLocation = 4;

struct Slot {
  /// Counts components from the start of location 0.
  uint32_t Index = 0;
  /// The locations of a patch are apart from those of its vertices.
  bool Patch = false;

  uint32_t location() const { return Index / ComponentsPerLocation; }
  uint32_t component() const { return Index % ComponentsPerLocation; }
  /// Dense, for tables.
  uint32_t id() const { return 2 * Index + Patch; }
};

/// How many components one scalar of that type takes.
inline unsigned componentsPerScalar(const Type &Ty) {
  return Ty.BitSize == 64 ? 2 : 1;
}

/// Calls `Visit(Slot, unsigned Component)` for each scalar of a vector.
template <typename Fn>
void forEachScalar(const InterfacePart &Vector, Fn Visit) {
  uint32_t First =
      Vector.Decor.Location * ComponentsPerLocation + Vector.Decor.Component;
  for (unsigned Index = 0; Index != Vector.Ty->numComponents(); ++Index)
    Visit(Slot{First + Index * componentsPerScalar(*Vector.Ty),
               Vector.Decor.Patch},
          Index);
}

/// Calls `Visit(const InterfacePart &Vector, Slot)` for each scalar of `Var`.
template <typename Fn>
void forEachSlot(const Variable &Var, Stage S, Fn Visit) {
  InterfacePart::of(Var, S).forEachVector([&](const InterfacePart &Vector,
                                              ArrayRef<uint32_t>) {
    forEachScalar(Vector, [&](Slot Place, unsigned) { Visit(Vector, Place); });
  });
}

inline bool isUserVariable(const Variable &Var, Mode Direction) {
  return Var.VarMode == Direction && !Var.isBuiltIn();
}

} // namespace nir::linking

#endif // NIR_LIB_LINKING_SLOTS_H
