// Sends the common sources of several varyings in their place.

#ifndef NIR_LIB_LINKING_MOTION_FORWARDMOTION_H
#define NIR_LIB_LINKING_MOTION_FORWARDMOTION_H

#include "../Boundary.h"
#include "Transplanter.h"

namespace nir::linking {

/// How the consumer is to compute some varyings of one channel from others.
struct ForwardCandidate {
  /// The varyings that are sent and that the steps start from.
  SmallVector<Varying *, 8> Basis;
  /// Instructions of the producer, operands first.
  SmallVector<const Inst *, 32> Steps;
  SmallVector<Varying *, 8> Results;
  /// Whether to multiply the steps out, so that each result is one sum over the
  /// basis with uniform coefficients.
  bool MultiplyOut = false;
};

class ForwardMotion {
public:
  explicit ForwardMotion(Boundary &Link) : Link(Link) {}

  /// Chooses the varyings that are cheaper to compute than to send.
  void plan();
  /// Computes them in the consumer, once the others have been received.
  void rebuild();

private:
  Boundary &Link;
  std::optional<Transplanter> Mover;
  SmallVector<ForwardCandidate, 0> Recipes;
};

/// Gives each result of `Plan` its value in the consumer.
void recomputeInConsumer(const ForwardCandidate &Plan, StageInterface &Consumer,
                         Transplanter &Mover);

} // namespace nir::linking

#endif // NIR_LIB_LINKING_MOTION_FORWARDMOTION_H
