// The table by which tools find analyses by name.

#ifndef NIR_ANALYSIS_ANALYSES_H
#define NIR_ANALYSIS_ANALYSES_H

#include "nir/IR/IRUnit.h"

namespace nir {

ArrayRef<const AnalysisInfo *> functionAnalyses();

} // namespace nir

#endif // NIR_ANALYSIS_ANALYSES_H
