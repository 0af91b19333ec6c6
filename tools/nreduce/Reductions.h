// The ways in which nreduce makes a pipeline smaller.

#ifndef NIR_TOOLS_NREDUCE_REDUCTIONS_H
#define NIR_TOOLS_NREDUCE_REDUCTIONS_H

#include "nir/IR/Editor.h"

namespace nir {

/// Picks a range of the places where a reduction applies, and counts them all.
class PlaceFilter {
public:
  PlaceFilter(size_t Begin, size_t End) : Begin(Begin), End(End) {}

  /// Call once for each place, always in the same order.
  bool takeNext() { return Count++ - Begin < End - Begin; }
  size_t count() const { return Count; }

private:
  size_t Begin, End, Count = 0;
};

/// Edits the chosen places, and gives the text of what is left.
using Reduction = std::string (*)(PipelineEditor, PlaceFilter &);

/// The coarsest first.
ArrayRef<Reduction> allReductions();

} // namespace nir

#endif // NIR_TOOLS_NREDUCE_REDUCTIONS_H
