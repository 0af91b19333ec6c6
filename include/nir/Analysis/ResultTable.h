// The side table of an analysis that has no safe answer for what it has not
// seen.

#ifndef NIR_ANALYSIS_RESULTTABLE_H
#define NIR_ANALYSIS_RESULTTABLE_H

#include "nir/IR/Function.h"

namespace nir {

/// Like `IdMap`, for the ids that the function has handed out so far. Asking
/// about a newer one, but for a constant, is a misuse of a snapshot.
template <typename T> class ResultTable {
public:
  ResultTable(const Function &F, const char *Analysis, uint32_t NumIds)
      : Items(NumIds), F(F), Analysis(Analysis) {}

  template <typename Key> T &operator[](const Key &K) { return Items[K.id()]; }
  template <typename Key> const T &operator[](const Key &K) const {
    if (K.id() < Items.size()) [[likely]]
      return Items[K.id()];
    if (!isConstant(K))
      F.noteStaleSnapshot(Analysis, "asked about something newer than itself");
    return Default;
  }

private:
  static bool isConstant(Value V) { return V->isFloating(); }
  static bool isConstant(const Inst &I) { return I.isFloating(); }
  static bool isConstant(const Block &) { return false; }
  static bool isConstant(const Construct &) { return false; }

  SmallVector<T, 0> Items;
  T Default = T();
  const Function &F;
  const char *Analysis;
};

} // namespace nir

#endif // NIR_ANALYSIS_RESULTTABLE_H
