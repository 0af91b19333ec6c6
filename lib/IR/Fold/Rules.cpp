// Compiles Rules.def into a table and its index.

#include "RuleIndex.h"
#include "RuleSyntax.h"

#include <algorithm>

namespace nir::rules {

static constexpr Rule AllRules[] = {
#define RULE(...) makeRule(__LINE__, __VA_ARGS__),
#include "Rules.def"
#undef RULE
};

static constexpr const RuleNode *skipTerm(const RuleNode *Node) {
  for (unsigned Pending = 1; Pending; --Pending, ++Node)
    if (Node->Kind == RuleNode::Apply)
      Pending += arityOf(Node->Opcode);
  return Node;
}

/// Calls `Visit` with each class that a node other than AnyValue can match.
template <typename Fn>
static constexpr void forEachClass(const RuleNode &Node, Fn Visit) {
  if (Node.Kind == RuleNode::Apply)
    return Visit(unsigned(Node.Opcode));
  if (Node.Kind == RuleNode::Undefined)
    return Visit(unsigned(Op::Undef));

  bool IsAny = Node.Kind == RuleNode::AnyConstant;
  float Number = Node.Kind == RuleNode::Float
                     ? std::bit_cast<float>(Node.Literal)
                     : float(Node.Literal);
  bool IsUnit = Number == 1 || Number == -1;
  if (Number == 0)
    Visit(ZeroClass);
  // An integer such as 255 is -1 at some size.
  if (IsAny || IsUnit || (Node.Kind == RuleNode::Integer && Number >= 255))
    Visit(UnitClass);
  if (IsAny || (Number != 0 && !IsUnit))
    Visit(unsigned(Op::Const));
}

static constexpr void indexRule(RuleIndex &Index, unsigned Number,
                                unsigned Member) {
  const RuleNode *Node = AllRules[Number].Nodes;
  unsigned Arity =
      std::min(arityOf(Node->Opcode), RuleIndex::NumIndexedOperands);
  RuleIndex::Root &Root = Index.Roots[unsigned(Node->Opcode)];
  RuleIndex::Group &Group = Index.Groups[Root.Group];
  uint64_t Bit = uint64_t(1) << Member;
  Root.Commutes = has(Node->Opcode, op::Commutative);
  bool NeedsUses = std::any_of(
      Node, skipTerm(Node), [](const RuleNode &Part) { return Part.UsedOnce; });
  Group.Members[Member] = Number;

  unsigned Variables = 0;
  bool NeedsRepeat = false;
  ++Node;
  for (unsigned Position = 0; Position != Arity; ++Position) {
    if (Node->Kind == RuleNode::AnyValue) {
      Root.Open[Position] |= Bit;
      NeedsRepeat |= bool(Variables >> Node->Slot & 1);
      Variables |= 1 << Node->Slot;
    } else {
      forEachClass(*Node, [&](unsigned Class) {
        Group.Wanting[Class][Position] |= Bit;
      });
    }
    Node = skipTerm(Node);
  }
  for (unsigned Repeats = NeedsRepeat; Repeats != 2; ++Repeats)
    for (unsigned UsesKnown = NeedsUses; UsesKnown != 2; ++UsesKnown)
      Root.Rules[Repeats][UsesKnown] |= Bit;
}

static constexpr RuleIndex buildIndex() {
  unsigned Counts[NumALUOps] = {};
  for (const Rule &R : AllRules)
    ++Counts[unsigned(R.Nodes[0].Opcode)];

  RuleIndex Index = {};
  unsigned NextMember[NumALUOps] = {};
  unsigned Filled[RuleIndex::NumGroups] = {};
  for (unsigned O = 0; O != NumALUOps; ++O) {
    unsigned Group = 0;
    while (Filled[Group] + Counts[O] > 64)
      ++Group;
    Index.Roots[O].Group = Group;
    NextMember[O] = Filled[Group];
    Filled[Group] += Counts[O];
  }
  for (unsigned Number = 0; Number != std::size(AllRules); ++Number)
    indexRule(Index, Number,
              NextMember[unsigned(AllRules[Number].Nodes[0].Opcode)]++);
  return Index;
}

constinit const RuleIndex TheRuleIndex = buildIndex();

} // namespace nir::rules

nir::ArrayRef<nir::Rule> nir::rewriteRules() { return rules::AllRules; }
