// Lets varying loads reuse the position that an earlier one has stored.
//
// A load with `.store` must wait for every other varying load, and one with
// `.retrieve` for none, so this is what lets them overlap.

#include "LatePasses.h"

#include <optional>

using namespace nir;
using namespace nir::valhall;
using mali::BlockId;
using mali::MachineBlock;
using mali::MachineInstr;

namespace {

/// Where a load interpolates.
struct InterpolationPosition {
  SampleMode Mode;
  mali::Operand Source;

  bool operator==(const InterpolationPosition &) const = default;
};

/// What the hidden register is known to hold.
using StoredPosition = std::optional<InterpolationPosition>;

} // namespace

static bool updatesPosition(const MachineInstr &I) {
  return I.has(mali::Message) && infoOf(I).RunsOn == Unit::V &&
         infoOf(I).has(field::Update);
}

static StoredPosition reusePosition(mali::MachineEditor &Editor,
                                    const MachineInstr &I,
                                    StoredPosition Stored) {
  Modifiers Mods = modifiersOf(I);
  if (Mods.get(field::Update) != UpdateMode::Store)
    return Mods.get(field::Update) == UpdateMode::Retrieve ? Stored
                                                           : std::nullopt;
  InterpolationPosition Own{Mods.get(field::Sample), I.source(0).word()};
  if (Stored == Own) {
    Editor.setModifiers(I, Mods.with(field::Update, UpdateMode::Retrieve).Bits);
    return Stored;
  }
  // What a flat load stores is not known.
  bool Flat = infoOf(I).has(field::Stored) && isFlat(Mods.get(field::Stored));
  return Flat ? StoredPosition() : Own;
}

static void reuseInterpolation(mali::MachineEditor &Editor,
                               PassContext &Context) {
  const mali::MachineFunction &F = Editor.function();
  if (!F.properties().HasHelperLanes ||
      !requireForm(Editor, Context, mali::Form::SSA))
    return;
  // Nothing is known yet of a back edge, and so nothing at a loop's header.
  SmallVector<StoredPosition, 16> AtEnd(F.numBlocks());
  for (const MachineBlock &B : F.blocks()) {
    StoredPosition Stored;
    ArrayRef<BlockId> From = B.predecessors();
    if (!From.empty() && llvm::all_of(From, [&](BlockId Other) {
          return AtEnd[Other] == AtEnd[From.front()];
        }))
      Stored = AtEnd[From.front()];
    for (const MachineInstr &I : B)
      if (updatesPosition(I))
        Stored = reusePosition(Editor, I, Stored);
    AtEnd[B.id()] = Stored;
  }
}

constinit const mali::MachinePass valhall::InterpolationReuse{
    {"reuse-interpolation",
     "Let varying loads retrieve the position that an earlier one stored"},
    reuseInterpolation};
