// The table of analyses.

#include "nir/Analysis/Analyses.h"

#include "nir/Analysis/AffineForms.h"
#include "nir/Analysis/Divergence.h"
#include "nir/Analysis/Dominance.h"
#include "nir/Analysis/Liveness.h"
#include "nir/Analysis/Loops.h"
#include "nir/Analysis/Numbering.h"
#include "nir/Analysis/Ranges.h"
#include "nir/Analysis/Uniformity.h"
#include "nir/Analysis/UsePostDominance.h"
#include "nir/Analysis/Users.h"

using namespace nir;

// clang-format off
ArrayRef<const AnalysisInfo *> nir::functionAnalyses() {
  static constexpr std::initializer_list<const AnalysisInfo *> Analyses = {
      // Of the structure of a function.
      &InfoOf<BlockNumbering>,
      &InfoOf<InstNumbering>,
      &InfoOf<Dominance>,
      &InfoOf<Users>,
      &InfoOf<Loops>,
      &InfoOf<Liveness>,

      // Of its values.
      &InfoOf<SubgroupDivergence>,
      &InfoOf<VertexDivergence>,
      &InfoOf<Uniformity>,
      &InfoOf<Ranges>,

      // Of what passes between stages.
      &InfoOf<UsePostDominance>,
      &InfoOf<AffineForms>,
  };
  return Analyses;
}
// clang-format on
