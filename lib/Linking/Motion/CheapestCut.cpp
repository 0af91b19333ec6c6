// Maximum flow by shortest augmenting paths, taking every path that one
// breadth-first search offers before searching again.

#include "nir/Linking/Motion/CheapestCut.h"

#include <algorithm>

using namespace nir;

static uint32_t neededVertex(CheapestCut::Node N) { return 2 * N; }
static uint32_t computedVertex(CheapestCut::Node N) { return 2 * N + 1; }

CheapestCut::Node CheapestCut::addNode(Cost ToSend, Cost ToCompute) {
  Node N = size();
  Vertices.push_back({});
  Vertices.push_back({None, None, ToCompute});
  addArc(neededVertex(N), computedVertex(N), ToSend);
  return N;
}

void CheapestCut::addOperand(Node User, Node Operand) {
  addArc(computedVertex(User), neededVertex(Operand), Impossible);
}

void CheapestCut::addArc(uint32_t From, uint32_t To, Cost Capacity) {
  Arcs.push_back({To, Vertices[From].FirstArc, Capacity});
  Vertices[From].FirstArc = Arcs.size() - 1;
  Arcs.push_back({From, Vertices[To].FirstArc, 0});
  Vertices[To].FirstArc = Arcs.size() - 1;
}

/// Finds the vertices to which flow can still get, nearest first.
void CheapestCut::search() {
  for (uint32_t Earlier : Reached)
    Vertices[Earlier].ReachedBy = None;
  Reached.clear();
  auto Reach = [&](uint32_t Target, uint32_t By) {
    if (Vertices[Target].ReachedBy != None)
      return;
    Vertices[Target].ReachedBy = By;
    Reached.push_back(Target);
  };
  for (Node N : Required)
    Reach(neededVertex(N), FromSource);
  for (size_t Head = 0; Head != Reached.size(); ++Head)
    for (uint32_t A = Vertices[Reached[Head]].FirstArc; A != None;
         A = Arcs[A].Next)
      if (Arcs[A].Capacity)
        Reach(Arcs[A].To, A);
}

/// Sends what flow it can to the sink, along the searched path to `End`.
bool CheapestCut::drain(uint32_t End) {
  auto Previous = [&](uint32_t A) {
    return Vertices[Arcs[A ^ 1].To].ReachedBy;
  };
  Cost Flow = Vertices[End].ToSink;
  for (uint32_t A = Vertices[End].ReachedBy; Flow && A != FromSource;
       A = Previous(A))
    Flow = std::min(Flow, Arcs[A].Capacity);
  if (!Flow)
    return false;
  Vertices[End].ToSink -= Flow;
  for (uint32_t A = Vertices[End].ReachedBy; A != FromSource; A = Previous(A)) {
    Arcs[A].Capacity -= Flow;
    Arcs[A ^ 1].Capacity += Flow;
  }
  return true;
}

void CheapestCut::solve() {
  for (bool Flowed = true; Flowed;) {
    search();
    Flowed = false;
    for (uint32_t End : Reached)
      Flowed |= drain(End);
  }
}

CheapestCut::Choice CheapestCut::choice(Node N) const {
  if (Vertices[neededVertex(N)].ReachedBy == None)
    return Choice::Unneeded;
  return Vertices[computedVertex(N)].ReachedBy == None ? Choice::Sent
                                                       : Choice::Computed;
}
