// Lets varying loads reuse the position that an earlier one has stored.
//
// A load with `.store` must wait for every other varying load, and one with
// `.retrieve` for none, so this is what lets them overlap. Nothing is kept from
// one block to the next: other lanes of the quad may run in between, and store
// another position.

#include "LatePasses.h"

#include <optional>

using namespace nir;
using namespace nir::valhall;

namespace {

/// Where a load interpolates.
struct InterpolationPosition {
  SampleMode Mode;
  Operand Source;

  bool operator==(const InterpolationPosition &) const = default;
};

/// What the hidden register is known to hold.
using StoredPosition = std::optional<InterpolationPosition>;

} // namespace

static bool updatesPosition(const MachineInstr &I) {
  return I.has(Message) && infoOf(I).RunsOn == Unit::V &&
         infoOf(I).has(field::Update);
}

static StoredPosition reusePosition(MachineEditor &Editor,
                                    const MachineInstr &I,
                                    StoredPosition Stored) {
  Modifiers Mods = modifiersOf(I);
  if (Mods.get(field::Update) != UpdateMode::Store)
    return Mods.get(field::Update) == UpdateMode::Retrieve ? Stored
                                                           : std::nullopt;
  // What a flat load stores is not known.
  if (infoOf(I).has(field::Stored) && isFlat(Mods.get(field::Stored)))
    return std::nullopt;
  InterpolationPosition Own{Mods.get(field::Sample), I.source(0).word()};
  // A load that retrieves has no sample mode, and encodes none as the centre.
  if (Stored == Own)
    Editor.setModifiers(I, Mods.with(field::Update, UpdateMode::Retrieve)
                               .with(field::Sample, SampleMode::Center)
                               .Bits);
  return Own;
}

static void reuseInterpolation(MachineEditor &Editor, PassContext &Context) {
  const MachineFunction &F = Editor.function();
  if (!F.properties().HasHelperLanes ||
      !requireForm(Editor, Context, Form::SSA))
    return;
  for (const MachineBlock &B : F.blocks()) {
    StoredPosition Stored;
    for (const MachineInstr &I : B)
      if (updatesPosition(I))
        Stored = reusePosition(Editor, I, Stored);
  }
}

constinit const MachinePass valhall::InterpolationReuse{
    {"reuse-interpolation",
     "Let varying loads retrieve the position that an earlier one stored"},
    reuseInterpolation};
