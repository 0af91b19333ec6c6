// Structured control flow.
//
// A function, a branch of an if, and the body of a loop or scope are each a
// *list*: blocks with a construct between each two. All instructions of the
// function form one chain in program order, in which each block is its phis,
// then other instructions, then a terminator. So a walk needs no recursion, and
// sees each definition before its uses, loop-header phis apart. The blocks form
// a chain of their own, so that a walk over them need not touch their bodies.
//
// Only the last block of a list jumps. A block without predecessors, other than
// the entry, is empty, ends in `unreachable` and so ends its list: every edge
// comes from reachable code. No edge is critical.

#ifndef NIR_IR_BLOCK_H
#define NIR_IR_BLOCK_H

#include "nir/IR/Inst.h"

#include "llvm/ADT/iterator.h"

namespace nir {

/// Follows `Step` from node to node.
template <typename Node, const Node *(Node::*Step)() const>
class ChainIterator
    : public llvm::iterator_facade_base<ChainIterator<Node, Step>,
                                        std::forward_iterator_tag, const Node> {
public:
  ChainIterator(const Node *At = nullptr) : At(At) {}
  const Node &operator*() const { return *At; }
  ChainIterator &operator++() {
    At = (At->*Step)();
    return *this;
  }
  friend bool operator==(const ChainIterator &A, const ChainIterator &B) {
    return A.At == B.At;
  }

private:
  const Node *At;
};

template <typename Node, const Node *(Node::*Step)() const>
using ChainRange = llvm::iterator_range<ChainIterator<Node, Step>>;

/// The instruction being visited may be erased or replaced, but not moved. See
/// Walk.h for walks that allow any edit.
using InstRange = ChainRange<Inst, &Inst::next>;
using ReverseInstRange = ChainRange<Inst, &Inst::previous>;

class Block {
public:
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;

  /// Dense within the function, but not in program order.
  uint32_t id() const { return Id; }
  /// The innermost construct around it; null at the top of the function.
  const Construct *parent() const { return Parent; }
  /// Whether it was removed, or merged into the block before it.
  bool isErased() const { return !First; }

  const Inst &front() const { return *First; }
  const Inst &terminator() const { return *Last; }
  const Inst &firstNonPhi() const {
    const Inst *I = First;
    while (I->isPhi())
      I = I->next();
    return *I;
  }
  /// Whether it holds nothing but its terminator.
  bool empty() const { return First == Last; }
  ChainRange<Inst, &Inst::nextInBlock> instructions() const {
    return {First, nullptr};
  }
  ChainRange<Inst, &Inst::nextPhi> phis() const {
    return {First->isPhi() ? First : nullptr, nullptr};
  }
  /// Without the phis and the terminator.
  InstRange body() const { return {&firstNonPhi(), Last}; }

  /// Its neighbours in program order; null at either end.
  /// An erased block still leads back into the function.
  const Block *next() const { return skipErased<&Block::Next>(); }
  const Block *previous() const { return skipErased<&Block::Previous>(); }

  /// In the order of each phi's operands. That order is arbitrary, except that
  /// a loop header's first predecessor is the block before the loop.
  ArrayRef<const Block *> predecessors() const {
    return {Predecessors, NumPredecessors};
  }
  /// For an if: then, else.
  inline SmallVector<const Block *, 2> successors() const;
  /// The successor of a block that does not end in an if, or null.
  inline const Block *successor() const;
  /// Where it stands among the predecessors of its successor.
  unsigned indexInSuccessor() const { return IndexInSuccessor; }

  /// The construct that its terminator opens; null if it ends its list.
  const Construct *opens() const {
    return Last->is(Op::If) || Last->is(Op::Loop) || Last->is(Op::Scope)
               ? &Last->construct()
               : nullptr;
  }
  inline bool isLoopHeader() const;

private:
  friend class ControlFlowEditor;
  friend class FunctionEditor;

  Block(uint32_t Id, Construct *Parent) : Parent(Parent), Id(Id) {}
  template <Block *Block::*Link> const Block *skipErased() const {
    const Block *Neighbour = this->*Link;
    while (Neighbour && Neighbour->isErased())
      [[unlikely]] Neighbour = Neighbour->*Link;
    return Neighbour;
  }

  Inst *First = nullptr;
  Inst *Last = nullptr;
  Block *Next = nullptr;
  Block *Previous = nullptr;
  Construct *Parent;
  const Block **Predecessors = nullptr;
  uint32_t NumPredecessors = 0;
  uint32_t PredecessorCapacity = 0;
  uint32_t IndexInSuccessor = 0;
  uint32_t Id;
};

using BlockRange = ChainRange<Block, &Block::next>;
using ReverseBlockRange = ChainRange<Block, &Block::previous>;

/// An if, a loop, or a scope. A scope runs once; breaking out of it expresses
/// switch, early return and continue constructs without flag variables.
class Construct {
public:
  Construct(const Construct &) = delete;
  Construct &operator=(const Construct &) = delete;

  /// Dense within the function.
  uint32_t id() const { return Id; }
  /// Op::If, Op::Loop or Op::Scope.
  Op kind() const { return Opener->op(); }
  bool isIf() const { return kind() == Op::If; }
  bool isLoop() const { return kind() == Op::Loop; }
  bool isScope() const { return kind() == Op::Scope; }
  bool isErased() const { return Opener->isErased(); }
  const Construct *parent() const { return before().parent(); }

  const Inst &opener() const { return *Opener; }
  Value condition() const { return Opener->operand(0); }

  const Block &before() const { return Opener->block(); }
  /// The first block inside: a loop's header, or the start of `then`.
  const Block &first() const { return *before().next(); }
  const Block &lastOfThen() const { return *FirstOfElse->previous(); }
  const Block &firstOfElse() const { return *FirstOfElse; }
  /// The last block inside: the end of the body, or of `else`.
  const Block &last() const { return *After->previous(); }
  const Block &after() const { return *After; }

  /// Everything inside, at any depth.
  BlockRange blocks() const { return {&first(), After}; }
  InstRange instructions() const { return {Opener->next(), &After->front()}; }

private:
  friend class ControlFlowEditor;

  explicit Construct(uint32_t Id) : Id(Id) {}

  Inst *Opener = nullptr;
  Block *FirstOfElse = nullptr;
  Block *After = nullptr;
  uint32_t Id;
};

bool Block::isLoopHeader() const {
  return Parent && Parent->isLoop() && &Parent->first() == this;
}

const Block *Block::successor() const {
  switch (Last->op()) {
  case Op::Loop:
  case Op::Scope:
    return next();
  case Op::Break:
    return &Last->construct().after();
  case Op::Continue:
    return &Last->construct().first();
  case Op::Fallthrough:
    if (!Parent)
      return nullptr;
    return Parent->isLoop() ? &Parent->first() : &Parent->after();
  default:
    return nullptr;
  }
}

SmallVector<const Block *, 2> Block::successors() const {
  if (Last->is(Op::If))
    return {next(), &Last->construct().firstOfElse()};
  if (const Block *Only = successor())
    return {Only};
  return {};
}

Value Inst::incoming(const Block &Predecessor) const {
  assert(isPhi() && "only phis have incoming values");
  return operand(Predecessor.indexInSuccessor());
}

} // namespace nir

#endif // NIR_IR_BLOCK_H
