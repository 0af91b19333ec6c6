// Which values are the same for a whole draw or dispatch, and can be computed
// ahead of it without running a load that the shader would have avoided.

#ifndef NIR_ANALYSIS_UNIFORMITY_H
#define NIR_ANALYSIS_UNIFORMITY_H

#include "nir/IR/Function.h"

namespace nir {

/// A load counts if its place is fixed: a constant offset into push constants,
/// a table, or a uniform buffer that is not one of an array. Any other counts
/// only where ifs on uniform conditions alone decide whether it runs. A value
/// that is newer than the analysis is taken to vary.
class Uniformity {
public:
  using Unit = Function;
  static constexpr const char *Name = "uniformity";
  static constexpr Change Reads = Change::Anything;

  explicit Uniformity(const Function &F);
  void print(raw_ostream &OS, const Function &F) const;

  bool isUniform(Value V) const {
    return V->isFloating() || Kinds[V.def()] != Kind::Varying;
  }
  /// Whether a uniform load must stay under the conditions around it.
  bool needsGuard(const Inst &I) const { return Kinds[I] == Kind::Guarded; }
  /// The uniform instructions, in program order.
  ArrayRef<const Inst *> instructions() const { return Uniforms; }

private:
  class Sweep;

  enum class Kind : uint8_t { Varying, Uniform, Guarded };

  IdMap<Kind> Kinds;
  SmallVector<const Inst *, 64> Uniforms;
};

/// The if whose branches, and nothing else, meet in the block; or null.
const Construct *ifJoinedBy(const Block &B);

} // namespace nir

#endif // NIR_ANALYSIS_UNIFORMITY_H
