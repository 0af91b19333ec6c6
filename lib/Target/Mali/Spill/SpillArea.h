// Where spilled values live, and when they are stored there.

#ifndef NIR_LIB_TARGET_MALI_SPILL_SPILLAREA_H
#define NIR_LIB_TARGET_MALI_SPILL_SPILLAREA_H

#include "nir/Target/Mali/MIR/LoopNest.h"
#include "nir/Target/Mali/MIR/MachineEditor.h"

#include <compare>
#include <vector>

namespace nir::mali {

/// A point in the code. Within a block, `Time` grows along it.
struct CodePoint {
  BlockId Block = 0;
  uint32_t Time = 0;

  static CodePoint endOf(BlockId Block) { return {Block, ~0u}; }
  friend auto operator<=>(const CodePoint &, const CodePoint &) = default;
};

/// A *home* is a word of memory, and the homes `4n` to `4n + 3` are a *line*,
/// which one instruction can load or store. Values that are never live together
/// may share a home. Lines get their stack offsets at the very end.
class SpillArea {
public:
  using Home = uint32_t;
  static constexpr Home NoHome = ~0u;
  static constexpr unsigned LineWords = 4;

  /// The longest aligned piece of a line that holds `Word` and has only words
  /// of the mask `Words`, as its first word and its length.
  static std::pair<unsigned, unsigned> pieceAround(unsigned Word,
                                                   unsigned Words);

  SpillArea(MachineEditor &Editor, const LoopNest &Loops)
      : Editor(Editor), F(Editor.function()), Loops(Loops) {}

  /// The first home of a new line.
  Home addLine();
  /// Notes that a line was made for the results of one instruction, in order.
  void dedicate(Home Line, const MachineInstr &To) {
    Lines[Line / LineWords].Owner = &To;
  }

  /// Notes a load, a store or a phi whose modifiers are a home.
  void noteAccess(const MachineInstr &Access, CodePoint Where);
  /// Keeps a home's line from being reused at `Where`.
  void keepUntil(Home H, CodePoint Where);

  /// Has a value stored once, somewhere between its definition and `Evicted`.
  /// Returns a handle for `noteEviction`.
  uint32_t addStore(ValueId V, Home H, const MachineInstr &Definition,
                    CodePoint Defined);
  void noteEviction(uint32_t Store, CodePoint Evicted);

  /// Inserts the stores and gives every access its offset.
  void finish();

private:
  struct Store {
    ValueId Value;
    Home To;
    /// The store goes after this, or if it is null or a phi, after the phis.
    const MachineInstr *After;
    CodePoint Earliest;
    CodePoint FirstEviction = CodePoint::endOf(NoBlock);
    BlockId LastEviction = 0;
  };

  struct Line {
    CodePoint First = CodePoint::endOf(NoBlock);
    CodePoint Last;
    const MachineInstr *Owner = nullptr;
    uint32_t Offset = 0;
    uint32_t Words = 1;
  };

  void sinkStoresOutOfLoops();
  void insertStores();
  void insertBatch(ArrayRef<Store> Batch);
  uint32_t assignOffsets(uint32_t Start);

  MachineEditor &Editor;
  const MachineFunction &F;
  const LoopNest &Loops;
  std::vector<Line> Lines;
  std::vector<Store> Stores;
  std::vector<const MachineInstr *> Accesses;
};

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_SPILL_SPILLAREA_H
