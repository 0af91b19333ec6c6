// Starts and fails a subgroup, and finds what its derefs point to.

#include "SubgroupState.h"

namespace nir::exec {

SubgroupState::SubgroupState(Program &Code)
    : Code(Code), Registers(Code.numRegisters()), Cells(Code.numCells()) {
  for (auto [Index, Bits] : Code.constants())
    Registers[Index].fill(AllLanes, Bits);
  for (auto [Index, Var] : Code.fixedDerefs())
    Registers[Index].fill(AllLanes,
                          Place::encode(Var->Id, Code.fixedCell(Index)));
}

void SubgroupState::reset(RunState &NewRun, StageMemory &Shared, LaneMask Lanes,
                          StageServices *Stage) {
  Run = &NewRun;
  Common = &Shared;
  Services = Stage;
  Launched = Active = Lanes;
  Helpers = Unsure = MayStray = MayHaveEnded = Terminated = 0;
  HeededFlags = ~(Run->Inputs.FullPrecision ? flag::Relaxed : 0);
  FirstStamp = Run->Order.beginSubgroup();
  Failure.clear();
  for (uint32_t Cell = 0; Cell < Code.numGlobalCells(); ++Cell)
    makeUndefined(Cells[Cell], AllLanes);
  for (auto [Index, Size] : Code.undefs())
    makeUndefined(Registers[Index], AllLanes, Size);
  if (size_t Size = Code.shader().info().ScratchSize)
    Scratch.emplace(Size * MaxLanes, Run->Order, Run->Races.None);
}

std::string SubgroupState::describe(const Twine &Problem) const {
  std::string Text = std::string(nameOf(Code.shader().stage())) + " shader: ";
  if (SourceLoc Loc = Current->loc())
    Text += (Code.shader().context().sourceFiles()[Loc.File].Name + ":" +
             Twine(unsigned{Loc.Line}) + ": ")
                .str();
  return (Text + infoOf(Current->op()).Name + " " + Problem).str();
}

void SubgroupState::fail(const Twine &Problem) {
  if (Failure.empty())
    Failure = describe(Problem);
}

void SubgroupState::noteHazard(const Twine &Problem) {
  // A search has no use for the rest of the run.
  if (Run->Flows)
    fail(Problem);
  else if (Run->Facts.Hazard.empty())
    Run->Facts.Hazard = describe(Problem);
}

void SubgroupState::makeUndefined(Register &R, LaneMask Lanes,
                                  unsigned Size) const {
  if (Run->UndefinedBits)
    R.fill(Lanes, *Run->UndefinedBits & maskOfSize(Size));
  R.forget(Lanes);
}

void SubgroupState::forgetVariable(const Variable &Var, LaneMask Lanes) {
  if (Code.isGroupMemory(Var.VarMode))
    return Common->Group.Tracked.clobber();
  if (!Var.isDescriptor()) {
    for (uint32_t Cell = 0; Cell < Var.Ty->NumScalars; ++Cell)
      Cells[Code.firstCell(Var) + Cell].forget(Lanes);
    return;
  }
  if (const DescriptorBinding *B =
          Run->Inputs.findBinding(Var.Decor.Set, Var.Decor.Binding))
    for (const Descriptor &D : B->Elements)
      Run->Memories[D.Image == NoResource ? D.Buffer
                                          : Run->Inputs.Images[D.Image].Storage]
          .clobber();
}

void SubgroupState::relaxResult(const Inst &I) const {
  if ((flagsOf(I) & flag::Relaxed) && I.bitSize() == 32)
    for (unsigned C = 0; C < I.numComponents(); ++C)
      for (unsigned Lane : LanesOf(Active & ~result(I, C).Unknown))
        result(I, C).set(Lane, relaxPrecision(result(I, C).get(Lane)));
}

const Descriptor *SubgroupState::descriptorOf(Value Deref, unsigned Lane) {
  Place P = placeOf(Deref, Lane);
  const Decorations &Decor = Code.variable(P.Region).Decor;
  const DescriptorBinding *B =
      Run->Inputs.findBinding(Decor.Set, Decor.Binding);
  if (B && P.InRange && P.Offset < B->Count)
    return &B->element(P.Offset);
  fail("uses descriptor " + Twine(P.Offset) + " of binding " +
       Twine(Decor.Set) + "." + Twine(Decor.Binding) +
       ", where nothing is bound");
  return nullptr;
}

std::optional<uint32_t> SubgroupState::findCommonCell(Value Deref) const {
  if (!Code.isOwnMemory(Deref->mode()) || !reg(Deref).isUniform(Active))
    return std::nullopt;
  Place P = placeOf(Deref, *LanesOf(Active));
  return P.InRange ? std::optional<uint32_t>(P.Offset) : std::nullopt;
}

} // namespace nir::exec
