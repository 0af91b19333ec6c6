// Copies uniform expressions from one stage into another.

#ifndef NIR_LINKING_TRANSPLANTER_H
#define NIR_LINKING_TRANSPLANTER_H

#include "Side.h"
#include "nir/Linking/Linker.h"

namespace nir::linking {

/// Ordered, so that an expression is as portable as its least portable part.
enum class Portability : uint8_t {
  /// It may differ between invocations.
  Varies,
  /// It is uniform, but the other stage cannot be trusted to compute it.
  Stranded,
  Portable,
};

/// Copies go to the start of the other stage, whose first instruction must
/// stay while this lives. Each instruction is judged once and copied once.
class Transplanter {
public:
  Transplanter(const Side &From, Side &To);

  Portability classify(Value V) { return judge(V.def(), 0).Verdict; }
  bool isPortable(Value V) { return classify(V) == Portability::Portable; }
  /// A bit for each operand of `I` that is not portable.
  unsigned variableOperands(const Inst &I);

  /// Whether the other stage may run this ALU instruction on any operands, and
  /// gets what this one would.
  bool canRun(const Inst &I) const;

  /// What a portable instruction is computed from. A phi is taken for a
  /// selection by the condition of its if.
  static ValueVector sourcesOf(const Inst &I);
  bool isCopied(const Inst &I) const { return bool(Copies[I]); }
  /// What a portable instruction adds to the other stage.
  unsigned costOf(const Inst &I, const LinkCosts &Costs);
  /// `V` must be portable.
  Value copy(Value V);
  /// Builds where the copies are.
  Builder &builder() { return B; }

private:
  struct Judgement {
    Portability Verdict = Portability::Varies;
    /// The longest chain of instructions that ends here; 0 until it is judged.
    uint8_t Height = 0;
  };

  /// Sixteen aligned bytes of a uniform buffer, which one load can fetch.
  struct Row {
    const Variable *Buffer;
    uint64_t Index;
    bool operator==(const Row &) const = default;
  };

  std::optional<Row> rowOf(const Inst &I) const;
  Judgement judge(const Inst &I, unsigned Depth);
  Portability judgeAlone(const Inst &I) const;
  const Variable *counterpartOf(const Variable &Buffer) const;
  const Type *typeInOtherStage(const Inst &Deref) const;
  ValueVector copyInstruction(const Inst &I);

  const Side &From;
  const Side &To;
  Builder B;
  bool SameFloatControls;
  IdMap<Judgement> Judgements;
  IdMap<Value> Copies;
  /// Those that the other stage loads anyway; found when first needed.
  std::optional<SmallVector<Row, 16>> LoadedRows;
};

} // namespace nir::linking

#endif // NIR_LINKING_TRANSPLANTER_H
