// Tells the user what became of each varying.

#include "Optimizations.h"

using namespace nir;
using namespace nir::linking;

static const char *describeFate(const Varying &V) {
  switch (V.Outcome) {
  case Fate::Sent:
    return V.Kind.Scalar->BitSize < V.ValueBits ? "sent in 16 bits" : "sent";
  case Fate::Pinned:
    return "left in place";
  case Fate::Unread:
    return "removed: nothing reads it";
  case Fate::Unwritten:
    return "removed: nothing writes it, so it reads as zero";
  case Fate::Constant:
    return "removed: it is a constant";
  case Fate::Uniform:
    return "removed: it is uniform, and the next stage now computes it";
  case Fate::Duplicate:
    return "removed: another varying has the same value";
  case Fate::MovedBack:
    return "replaced: the code that used it has moved to the earlier stage";
  case Fate::Rebuilt:
    return "removed: the next stage now computes it from other varyings";
  case Fate::Narrowed:
    return "sent as a bit field";
  }
  llvm_unreachable("unknown fate");
}

/// As the source would name the vector that `Indices` lead to, or empty.
static std::string sourceName(const Variable &Var, Stage S,
                              ArrayRef<uint32_t> Indices) {
  const Type *Ty = &typePerVertex(Var, S);
  std::string Name = (Var.Name.empty() ? Ty->Name : Var.Name).str();
  if (Name.empty())
    return Name;
  for (uint32_t Index : Indices) {
    if (!Ty->isStruct())
      Name += "[" + std::to_string(Index) + "]";
    else if (StringRef Field = Ty->Members[Index].Name; !Field.empty())
      Name += ("." + Field).str();
    else
      Name += "." + std::to_string(Index);
    Ty = &Ty->child(Index);
  }
  return Name;
}

static std::string describeOutcome(const Varying &V) {
  bool Stays = V.isSent() || V.Outcome == Fate::Pinned;
  return describeFate(V) +
         (Stays && V.Obstacle ? std::string(": ") + V.Obstacle : "");
}

/// One remark for each outcome among the components of a vector.
static void remarkOnVector(const Twine &Stages, StringRef Name,
                           ArrayRef<Varying *> Components,
                           const PassContext &Context) {
  SmallVector<std::string, 4> Outcomes;
  for (const Varying *V : Components)
    Outcomes.push_back(describeOutcome(*V));
  for (auto *Outcome = Outcomes.begin(); Outcome != Outcomes.end(); ++Outcome) {
    if (llvm::find(Outcomes, *Outcome) != Outcome)
      continue;
    // Without a name, the letters are those of the location.
    Slot First = Components.front()->Declared;
    unsigned Shift = Name.empty() ? First.component() : 0;
    std::string Swizzle = ".";
    for (size_t Index = 0; Index != Outcomes.size(); ++Index)
      if (Outcomes[Index] == *Outcome)
        Swizzle += "xyzw"[(Index + Shift) % ComponentsPerLocation];
    bool IsWhole = Swizzle.size() > Outcomes.size();
    std::string Label =
        Name.empty() ? "location " + std::to_string(First.location()) + Swizzle
                     : "'" + Name.str() + (IsWhole ? "" : Swizzle) + "'";
    Context.remark(Stages + ": " + Label + " " + *Outcome);
  }
}

void linking::remarkOnVaryings(const Boundary &Link,
                               const PassContext &Context) {
  if (!Context.wantsRemarks())
    return;
  Stage From = Link.Producer.stage();
  std::string Stages =
      std::string(nameOf(From)) + " to " + nameOf(Link.Consumer.stage());
  // The list starts with the scalars of each output in turn.
  ArrayRef<Varying *> Left = Link.varyings();
  while (!Left.empty() && Left.front()->Output) {
    const Variable &Output = *Left.front()->Output;
    InterfacePart::of(Output, From)
        .forEachVector(
            [&](const InterfacePart &Vector, ArrayRef<uint32_t> Indices) {
              unsigned Count = Vector.Ty->numComponents();
              remarkOnVector(Stages, sourceName(Output, From, Indices),
                             Left.take_front(Count), Context);
              Left = Left.drop_front(Count);
            });
  }
}
