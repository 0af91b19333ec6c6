// Which values and branches can differ between the lanes of a subgroup, or
// between the vertices of a primitive. One propagation serves both questions;
// they differ only in where divergence starts.

#ifndef NIR_ANALYSIS_DIVERGENCE_H
#define NIR_ANALYSIS_DIVERGENCE_H

#include "nir/Analysis/Numbering.h"
#include "nir/IR/Stage.h"

namespace nir {

class Divergence {
public:
  using Unit = Function;
  static constexpr Change Reads = Change::Anything;

  enum class Level : uint8_t {
    Fixed,    ///< The same for all, on every trip of every loop.
    Changing, ///< The same for all that compute it together.
    Divergent,
  };

  void print(raw_ostream &OS, const Function &F) const;

  /// Where it is defined.
  bool isDivergent(Value V) const {
    return Levels[V.def()] == Level::Divergent;
  }
  /// As seen from a block, which may lie after a loop that not all leave on the
  /// same trip.
  bool isDivergent(Value V, const Block &User) const {
    return levelAt(V, User) == Level::Divergent;
  }
  /// Whether some may run the block while others that started do not.
  bool isDivergent(const Block &B) const { return Blocks[B].Divergent; }
  /// Whether those that enter it together may take different branches, or leave
  /// a loop or scope at different points or on different trips.
  bool isDivergent(const Construct &C) const { return Constructs[C].Divergent; }

protected:
  /// The level of an instruction that is neither arithmetic nor a phi, given
  /// the highest among its operands.
  using Rule = Level (*)(const Inst &I, Level OfOperands, Stage S);

  Divergence(const Function &F, const char *Name, Rule LevelOf, Level OfPhis);

private:
  class Propagation;

  struct BlockFacts {
    /// The innermost divergent loop around it.
    const Construct *DivergentLoop = nullptr;
    bool Divergent = false;
  };
  struct ConstructFacts {
    bool Divergent = false;
    /// Of a loop: some may go round again while others are still in the body.
    bool MixesTrips = false;
    uint32_t Depth = 0;
  };

  Level levelAt(Value V, const Block &User) const {
    Level Own = Levels[V.def()];
    if (Own != Level::Changing)
      return Own;
    const Construct *Loop = Blocks[V->block()].DivergentLoop;
    return Loop && !Order->contains(*Loop, User) ? Level::Divergent : Own;
  }

  Snapshot<BlockNumbering, Change::Anything> Order;
  ResultTable<Level> Levels;
  ResultTable<BlockFacts> Blocks;
  ResultTable<ConstructFacts> Constructs;
};

/// Among the active lanes of a subgroup, which never spans workgroups or draws.
class SubgroupDivergence : public Divergence {
public:
  static constexpr const char *Name = "divergence";
  explicit SubgroupDivergence(const Function &F);
};

/// Among the vertices of a primitive. In a geometry shader, that is among the
/// times that one invocation runs an instruction.
class VertexDivergence : public Divergence {
public:
  static constexpr const char *Name = "vertex-divergence";
  explicit VertexDivergence(const Function &F);
};

} // namespace nir

#endif // NIR_ANALYSIS_DIVERGENCE_H
