// Records the graph as a run goes, and sweeps it backwards at the end.

#include "FlowGraph.h"

#include "../Precision.h"

namespace nir::exec {
namespace {

static_assert(feature::NumOperands == MaxALUOperands);
constexpr uint32_t NoOperand = ~0U;

constexpr int FaintMargin = 2;
constexpr int SharpMargin = 8;
constexpr int FullMargin = 24;

/// Beyond these, calls share their sites, and the graph is swept in pieces.
constexpr uint32_t MaxSites = 1 << 20;
constexpr size_t MaxNodes = 1 << 16;

} // namespace

Sighting Sighting::of(const Register &Value, unsigned Size, unsigned Lane) {
  Datum D = Value.get(Lane);
  double Margin = D.isExact() || D.HalvesBound > 0 ? FullMargin : 0;
  if (Margin == 0 && D.isKnown() && (Size == 16 || Size == 32))
    Margin = std::logb(Real::of(D, Size).magnitude() / D.Bound);
  return {Value.Origin, static_cast<uint8_t>(Lane),
          static_cast<int8_t>(Margin > 0 ? std::min<double>(Margin, FullMargin)
                                         : 0)};
}

void FlowGraph::clear() {
  First += Nodes.size();
  Nodes.clear();
  Edges.clear();
  Outcomes.clear();
}

void FlowGraph::begin(const InputTags &Inputs) {
  Varyings = {};
  Tags = &Inputs;
  clear();
  Missed = llvm::BitVector(NumSites * feature::PerSite);
  Balances.assign(NumSites * MaxALUOperands, 0);
  Result = {Missed, Missed, {}, {}, {}};
}

Exposure FlowGraph::finish() {
  propagate();
  for (size_t Operand = 0; Operand < Balances.size(); ++Operand)
    if (Balances[Operand] > 0) {
      uint32_t Feature = feature::ofOperand(Operand / MaxALUOperands,
                                            Operand % MaxALUOperands) +
                         feature::SeenUsually;
      Result.Possible.set(Feature);
      Result.Shown.set(Feature);
    }
  llvm::erase_if(Result.NearMisses, [&](const NearMiss &Miss) {
    return Result.Shown[Miss.Feature];
  });
  return std::move(Result);
}

uint32_t FlowGraph::firstSite(const Function &F,
                              std::optional<uint32_t> Caller) {
  uint64_t Chain = Caller && NumSites < MaxSites ? *Caller + 1 : 0;
  auto [Entry, IsNew] = FirstSites.try_emplace({&F, Chain}, NumSites);
  if (IsNew) {
    NumSites += F.numIds();
    for (llvm::BitVector *Features : {&Result.Possible, &Result.Shown, &Missed})
      Features->resize(NumSites * feature::PerSite);
    Balances.resize(NumSites * MaxALUOperands);
  }
  return Entry->second;
}

FlowNode FlowGraph::addNode() {
  Nodes.emplace_back();
  return First + Nodes.size() - 1;
}

FlowNode FlowGraph::addInput(const TagSet &Sources) {
  Result.Read |= Sources;
  FlowNode Id = addNode();
  Nodes.back().Sources = Sources;
  return Id;
}

void FlowGraph::noteMiss(const NearMiss &Miss) {
  Missed.set(Miss.Feature);
  Result.NearMisses.push_back(Miss);
}

void FlowGraph::addEdge(FlowNode From, FlowNode To, const LaneBits &Loss,
                        bool CrossesLanes) {
  if (const Node *Source = find(From)) {
    find(To)->Sources |= Source->Sources;
    Edges.push_back({Loss, static_cast<uint32_t>(From - First),
                     static_cast<uint32_t>(To - First), NoOperand,
                     CrossesLanes});
  }
}

void FlowGraph::addOperand(FlowNode From, FlowNode To, const LaneBits &Loss,
                           uint32_t Site, unsigned Index) {
  if (!find(From))
    return;
  addEdge(From, To, Loss);
  Edges.back().Operand = Site * MaxALUOperands + Index;
}

bool FlowGraph::addOutcome(uint32_t Feature, FlowNode Node, LaneMask Lanes) {
  if (Result.Shown[Feature])
    return false;
  Result.Possible.set(Feature);
  if (Lanes && Node)
    Outcomes.push_back({Feature, static_cast<uint32_t>(Node - First), Lanes});
  else if (Lanes)
    Result.Shown.set(Feature);
  return !Lanes && !Missed[Feature];
}

void FlowGraph::show(Sighting Output) {
  if (Node *N = find(Output.Node))
    N->Margins[Output.Lane] = std::max(N->Margins[Output.Lane], Output.Margin);
}

void FlowGraph::show(const Register &Output, unsigned Size, LaneMask Lanes) {
  Node *N = find(Output.Origin);
  if (N && Lanes == AllLanes && !Output.Inexact)
    return N->Margins.fill(FullMargin);
  for (unsigned Lane : LanesOf(N ? Lanes : 0))
    show(Sighting::of(Output, Size, Lane));
}

void FlowGraph::limitSize() {
  if (Nodes.size() < MaxNodes)
    return;
  // What is still on its way to an output is given the benefit of the doubt.
  for (Node &N : llvm::drop_begin(Nodes, MaxNodes / 8 * 7))
    N.Margins.fill(SharpMargin);
  propagate();
}

/// Raises the margins of the edge's source, and gives the greatest that passes.
int FlowGraph::passBack(const Edge &E) {
  const LaneBits To = Nodes[E.To].Margins;
  LaneBits Passed;
  int8_t Most = 0;
  for (unsigned Lane = 0; Lane < MaxLanes; ++Lane) {
    int16_t Left = std::clamp<int16_t>(To[Lane] - E.Loss[Lane], 0, FullMargin);
    Passed[Lane] = To[Lane] > 0 ? Left : 0;
    Most = std::max(Most, Passed[Lane]);
  }
  if (E.CrossesLanes)
    Passed.fill(Most);
  LaneBits &From = Nodes[E.From].Margins;
  for (unsigned Lane = 0; Lane < MaxLanes; ++Lane)
    From[Lane] = std::max(From[Lane], Passed[Lane]);
  return Most;
}

void FlowGraph::propagate() {
  for (const Edge &E : llvm::reverse(Edges)) {
    auto [Low, High] =
        std::bit_cast<std::array<uint64_t, 2>>(Nodes[E.To].Margins);
    bool ResultIsSeen = Low | High;
    int Margin = ResultIsSeen ? passBack(E) : 0;
    if (E.Operand == NoOperand)
      continue;
    uint32_t Seen = feature::ofOperand(E.Operand / MaxALUOperands,
                                       E.Operand % MaxALUOperands);
    Balances[E.Operand] += Margin >= FaintMargin ? 1 : -4;
    if (Result.Shown[Seen + feature::SeenSharply])
      continue;
    Result.Possible.set(Seen).set(Seen + feature::SeenSharply);
    if (Margin >= FaintMargin)
      Result.Shown.set(Seen);
    else if (ResultIsSeen && isNewMiss(Seen))
      noteMiss({Seen, NearMiss::Operand, Nodes[E.From].Sources});
    if (Margin >= SharpMargin)
      Result.Shown.set(Seen + feature::SeenSharply);
  }
  for (const Outcome &O : Outcomes)
    for (unsigned Lane : LanesOf(Result.Shown[O.Feature] ? 0 : O.Lanes))
      if (Nodes[O.Node].Margins[Lane] >= FaintMargin)
        Result.Shown.set(O.Feature);
  clear();
}

} // namespace nir::exec
