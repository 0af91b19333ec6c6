// The table of analyses.

#include "nir/Analysis/Analyses.h"

using namespace nir;

// clang-format off
ArrayRef<const AnalysisInfo *> nir::functionAnalyses() {
  static constexpr std::initializer_list<const AnalysisInfo *> Analyses = {
      // Of the structure of a function.

      // Of its values.

      // Of what passes between stages.
  };
  return Analyses;
}
// clang-format on
