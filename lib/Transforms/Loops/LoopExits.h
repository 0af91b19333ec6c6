// Routes the values that leave a loop through phis, so that copies of its body
// can supply them instead.

#ifndef NIR_LIB_TRANSFORMS_LOOPS_LOOPEXITS_H
#define NIR_LIB_TRANSFORMS_LOOPS_LOOPEXITS_H

#include "nir/IR/Editor.h"

namespace nir {

/// One object serves many loops, each in time proportional to its size.
class LoopExits {
public:
  explicit LoopExits(FunctionEditor Editor) : Editor(Editor) {}

  /// Gives each value of the loop that is used outside a phi after the loop.
  /// Fails, and changes nothing, if some use can be reached in another way.
  bool gather(const Construct &Loop);

  /// Makes those uses read the phis. This erases the values' definitions, so
  /// the body that they are in must be erased next.
  void redirectOutsideUses();

private:
  void noteUsesIn(const Block &B);
  void recountInside(const Construct &Loop);
  bool noteBreakTargets(const Construct &Loop);
  void noteUsesBeforeOtherExits(const Construct &Loop);
  bool hasUnseenUses(const Inst &I) const;
  ValueVector standInsAfter(const Construct &Loop, const Inst &I);

  struct Escape {
    const Inst *Def;
    ValueVector StandIns;
  };

  FunctionEditor Editor;
  /// Uses found so far, of the values of the loop.
  IdMap<uint32_t> Seen;
  /// For each construct, the last loop seen to hold it, or to break out of it.
  IdMap<const Construct *> Holder;
  IdMap<const Construct *> LeftBy;
  SmallVector<Escape, 8> Escapes;
};

} // namespace nir

#endif // NIR_LIB_TRANSFORMS_LOOPS_LOOPEXITS_H
