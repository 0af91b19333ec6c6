// Which floats are affine functions of which others.

#ifndef NIR_ANALYSIS_AFFINEFORMS_H
#define NIR_ANALYSIS_AFFINEFORMS_H

#include "nir/IR/Function.h"

namespace nir {

/// Whether `I` is an affine function of the operands whose bits are set in
/// `Variables` while the others stay fixed, and may be rearranged as one. Such
/// functions, and no others, commute with interpolation.
bool isAffineIn(const Inst &I, unsigned Variables);

/// Sees each 32-bit float as `c1*a1 + ... + cn*an + d`, where the `c` and `d`
/// are uniform expressions, and records the *atoms* `a`. Values that have fewer
/// atoms between them than they number depend on one another.
class AffineForms {
public:
  using Unit = Function;
  static constexpr const char *Name = "affine-forms";
  static constexpr Change Reads = Change::Anything;

  /// A value that would have more is an atom itself.
  static constexpr unsigned MaxAtoms = 16;
  using Atoms = SmallVector<Value, MaxAtoms>;

  /// The forms of a whole function, with all that is uniform as coefficients.
  explicit AffineForms(const Function &F);
  void print(raw_ostream &OS, const Function &F) const;

  /// No forms yet: for a caller that chooses the atoms and coefficients itself.
  AffineForms() = default;
  /// Gives `I`, which is affine in `Variables`, a form made of their forms.
  /// Returns false if that has too many atoms.
  bool combine(const Inst &I, unsigned Variables);

  bool isAtom(Value V) const { return Forms[V].Size == 0; }
  /// An atom is its own only atom.
  Atoms atomsOf(Value V) const;

private:
  struct Range {
    uint32_t Start = 0;
    uint32_t Size = 0;
  };

  IdMap<Range> Forms;
  SmallVector<Value, 0> Pool;
};

} // namespace nir

#endif // NIR_ANALYSIS_AFFINEFORMS_H
