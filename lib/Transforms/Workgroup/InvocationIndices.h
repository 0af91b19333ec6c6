// Which invocations of a workgroup run a block, and which values name them.

#ifndef NIR_LIB_TRANSFORMS_WORKGROUP_INVOCATIONINDICES_H
#define NIR_LIB_TRANSFORMS_WORKGROUP_INVOCATIONINDICES_H

#include "nir/IR/Shader.h"

namespace nir {

/// What is known of the local invocation index in each block of a compute
/// shader, from the size of the workgroup and the ifs around the block.
class InvocationIndices {
public:
  explicit InvocationIndices(const Function &F);

  /// Whether it is the local invocation index.
  bool isIndex(Value V) const;
  /// Only invocations whose index is less than this run the block.
  uint32_t limitIn(const Block &B) const { return Limits[B]; }
  /// Whether it equals the index of each invocation that runs the block.
  bool isOwn(Value V, const Block &B) const {
    return isIndex(V) || (limitIn(B) == 1 && V.isConstant() && V.asUInt() == 0);
  }
  /// The constant by which it differs from that index in the block, as an
  /// exclusive or.
  std::optional<uint32_t> maskOf(Value V, const Block &B) const;

private:
  uint32_t limitUnder(Value Condition, bool Truth, unsigned Depth = 0) const;

  bool IsOneRow;
  IdMap<uint32_t> Limits;
};

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_WORKGROUP_INVOCATIONINDICES_H
