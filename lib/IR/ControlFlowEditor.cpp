#include "nir/IR/ControlFlowEditor.h"

using namespace nir;

static const Block &lastOfList(const Block &Member) {
  const Block *B = &Member;
  while (const Construct *Inner = B->opens())
    B = &Inner->after();
  return *B;
}

/// Makes them neighbours.
void ControlFlowEditor::chain(Block &First, Block *Second) {
  First.Next = Second;
  if (Second)
    Second->Previous = &First;
}

/// Makes room for one more in an array that lives in the arena.
template <typename T>
static void growIfFull(Arena &Memory, T *&Items, uint32_t Size,
                       uint32_t &Capacity) {
  if (Size != Capacity)
    return;
  Capacity = std::max(2U, Capacity * 2);
  T *Larger = Memory.allocate<T>(Capacity);
  std::copy_n(std::exchange(Items, Larger), Size, Larger);
}

void ControlFlowEditor::addEdge(Block &From, Block &To) {
  Context &Ctx = Editor.function().context();
  growIfFull(Ctx.Skeleton, To.Predecessors, To.NumPredecessors,
             To.PredecessorCapacity);
  From.IndexInSuccessor = To.NumPredecessors;
  To.Predecessors[To.NumPredecessors++] = &From;
  for (const Inst &I : To.phis()) {
    Inst &Phi = writable(I);
    growIfFull(Ctx.Memory, Phi.Operands, Phi.NumOperands, Phi.OperandCapacity);
    FunctionEditor::addUse(Phi.Operands[Phi.NumOperands++] =
                               Editor.undef(Phi.bitSize()));
  }
}

/// The last edge takes its place.
void ControlFlowEditor::removeEdge(Block &From, Block &To) {
  unsigned Index = From.IndexInSuccessor;
  assert(To.Predecessors[Index] == &From && "no such edge");
  To.Predecessors[Index] = To.Predecessors[--To.NumPredecessors];
  writable(*To.Predecessors[Index]).IndexInSuccessor = Index;
  for (const Inst &I : To.phis()) {
    Inst &Phi = writable(I);
    FunctionEditor::dropUse(Phi.operand(Index));
    Phi.Operands[Index] = Phi.Operands[--Phi.NumOperands];
  }
}

/// `From` has received another block's terminator and index.
void ControlFlowEditor::takeOverEdges(Block &From) {
  for (const Block *To : From.successors())
    To->Predecessors[From.IndexInSuccessor] = &From;
}

Block &ControlFlowEditor::appendBlock(Construct &Parent) {
  Block &New = Editor.allocateBlock(&Parent), &After = *Parent.After;
  chain(*After.Previous, &New);
  chain(New, &After);
  Editor.addTerminator(InstDesc(Op::Fallthrough), {}, After.First, New);
  return New;
}

const Construct &ControlFlowEditor::insertConstruct(Op Kind, const Inst &Before,
                                                    Value Condition,
                                                    SourceLoc Loc) {
  assert(!Before.isPhi() && (Kind == Op::If) == bool(Condition));
  Function &F = *Editor.F;
  Inst &Tail = writable(Before);
  Block &Head = *Tail.Parent;
  auto &C = *new (F.Ctx.Skeleton.allocate<Construct>())
                Construct(F.NumConstructIds++);

  Block &After = Editor.allocateBlock(Head.Parent);
  After.First = &Tail;
  After.Last = Head.Last;
  After.IndexInSuccessor = Head.IndexInSuccessor;
  for (const Inst &I : After.instructions())
    writable(I).Parent = &After;
  C.After = &After;
  chain(After, Head.Next);
  chain(Head, &After);
  C.Opener = &Editor.addTerminator(
      InstDesc(Kind).referTo(C), ArrayRef<Value>(&Condition, Condition ? 1 : 0),
      &Tail, Head);
  C.Opener->Loc = Loc;
  takeOverEdges(After);

  Block &First = appendBlock(C);
  addEdge(Head, First);
  addEdge(First, Kind == Op::Loop ? First : After);
  if (Kind == Op::If) {
    C.FirstOfElse = &appendBlock(C);
    addEdge(Head, *C.FirstOfElse);
    addEdge(*C.FirstOfElse, After);
  }
  F.note(Change::ControlFlow | Change::Insertion);
  return C;
}

void ControlFlowEditor::setJump(const Block &B, Op Jump,
                                const Construct *Target,
                                ArrayRef<Value> Results, SourceLoc Loc) {
  assert(!B.opens() && "only the last block of a list jumps");
  InstDesc Desc(Jump);
  Desc.Ref = Target;
  Inst &Old = *B.Last;
  if (Old.desc() == Desc && Old.operands() == Results)
    return;

  const Block *OldSuccessor = B.successor();
  Editor.addTerminator(Desc, Results, &Old, writable(B)).Loc = Loc;
  Editor.erase(Old);
  // With the same successor, the phis keep their operands.
  if (const Block *Successor = B.successor(); Successor != OldSuccessor) {
    if (OldSuccessor)
      removeEdge(writable(B), writable(*OldSuccessor));
    if (Successor)
      addEdge(writable(B), writable(*Successor));
  }
  Editor.F->note(Change::ControlFlow | Change::Insertion | Change::Operand);
}

void ControlFlowEditor::eraseRestOfList(const Inst &From,
                                        BlockWorklist &Orphans) {
  Block &Kept = *From.Parent;
  const Block &Last = lastOfList(Kept);
  for (const Block &B : BlockRange(&Kept, Last.next())) {
    const Block *Successor = B.opens() ? nullptr : B.successor();
    if (!Successor)
      continue;
    removeEdge(writable(B), writable(*Successor));
    Orphans.push_back(Successor);
  }

  InstRange Doomed(&From, Last.terminator().next());
  Editor.addTerminator(InstDesc(Op::Unreachable), {}, &writable(From), Kept);
  chain(Kept, Last.Next);
  for (const Inst &I : Doomed)
    Editor.erase(I);
  Editor.F->note(Change::ControlFlow | Change::Insertion | Change::Operand);
}

void ControlFlowEditor::eraseOrphans(BlockWorklist &Orphans) {
  while (!Orphans.empty()) {
    const Block &B = *Orphans.pop_back_val();
    if (!B.isErased() && B.predecessors().empty() && B.previous() &&
        !B.front().is(Op::Unreachable))
      eraseRestOfList(B.front(), Orphans);
  }
}

void ControlFlowEditor::removeIfUnreachable(const Block &B) {
  BlockWorklist Orphans = {&B};
  eraseOrphans(Orphans);
}

void ControlFlowEditor::truncate(const Inst &From, Op Jump,
                                 const Construct *Target,
                                 ArrayRef<Value> Results) {
  const Block &B = From.block();
  BlockWorklist Orphans;
  if (!From.is(Op::Unreachable))
    eraseRestOfList(From, Orphans);
  setJump(B, Jump, Target, Results, From.loc());
  eraseOrphans(Orphans);
}

/// It must be empty, and without successors.
void ControlFlowEditor::eraseBlock(const Block &B) {
  assert(B.front().is(Op::Unreachable) && "still in use");
  chain(*B.Previous, B.Next);
  Editor.erase(B.terminator());
}

void ControlFlowEditor::resolvePhisOfOnlyEdge(const Block &B) {
  assert(B.predecessors().size() == 1 && "not the only edge");
  for (const Inst &Phi : B.phis())
    Editor.replace(Phi, Phi.operand(0));
}

void ControlFlowEditor::mergeWithNext(Block &B) {
  Block &Next = writable(*B.next());
  resolvePhisOfOnlyEdge(Next);
  Editor.erase(B.terminator());
  for (const Inst &I : Next.instructions())
    writable(I).Parent = &B;
  if (!B.First)
    B.First = Next.First;
  B.Last = Next.Last;
  B.IndexInSuccessor = Next.IndexInSuccessor;
  Next.First = nullptr;
  chain(B, Next.Next);
  takeOverEdges(B);
}

/// Like `mergeWithNext`, but the next block lives on. `B` follows a construct.
void ControlFlowEditor::mergeIntoNext(Block &B) {
  Block &Next = writable(*B.next());
  resolvePhisOfOnlyEdge(Next);
  B.previous()->Parent->After = &Next;
  chain(*B.Previous, &Next);
  for (const Inst &I : B.instructions())
    writable(I).Parent = &Next;
  Next.First = std::exchange(B.First, nullptr);
  Next.Predecessors = B.Predecessors;
  Next.NumPredecessors = B.NumPredecessors;
  Next.PredecessorCapacity = B.PredecessorCapacity;
  const Inst &OldEnd = *B.Last;
  Inst *First = Next.First == &OldEnd ? OldEnd.Next : Next.First;
  Editor.erase(OldEnd);
  Next.First = First;
}

static bool isShorter(const Block &A, const Block &B) {
  const Inst *InA = &A.front(), *InB = &B.front();
  for (; !InA->isTerminator() && !InB->isTerminator(); InB = InB->next())
    InA = InA->next();
  return !InB->isTerminator();
}

/// Puts the list that starts at `First`, all that is left in `C`, in its place.
void ControlFlowEditor::splice(const Construct &C, const Block &First) {
  Block &Before = writable(C.before());
  Block *Last = &writable(First);
  for (; Last->opens(); Last = Last->opens()->After)
    Last->Parent = Before.Parent;
  Last->Parent = Before.Parent;

  if (C.after().predecessors().empty())
    eraseBlock(C.after());
  else if (Last != &First && isShorter(*Last, C.after()))
    mergeIntoNext(*Last); // Or a deep nest would take quadratic time.
  else
    mergeWithNext(*Last);
  mergeWithNext(Before);
  Editor.F->note(Change::ControlFlow | Change::Insertion);
}

void ControlFlowEditor::foldIf(const Construct &If, bool TakeThen) {
  const Block &Taken = TakeThen ? If.first() : If.firstOfElse();
  const Block &Dropped = TakeThen ? If.firstOfElse() : If.first();
  truncate(Dropped.front());
  removeIfUnreachable(If.after());
  eraseBlock(Dropped);
  splice(If, Taken);
}

void ControlFlowEditor::dissolveScope(const Construct &Scope) {
  assert(Scope.isScope() &&
         llvm::all_of(Scope.after().predecessors(),
                      [&](const Block *B) { return B == &Scope.last(); }) &&
         "something breaks out of it");
  removeIfUnreachable(Scope.after());
  splice(Scope, Scope.first());
}

void ControlFlowEditor::turnIntoScope(const Construct &Loop) {
  resolvePhisOfOnlyEdge(Loop.first());
  Function &F = *Editor.F;
  --F.Counts[unsigned(Op::Loop)];
  ++F.Counts[unsigned(Op::Scope)];
  Loop.Opener->Opcode = Op::Scope;
  Loop.Opener->Attrs = 0;
  F.note(Change::ControlFlow | Change::Attribute);
}

void ControlFlowEditor::eraseConstruct(const Construct &C) {
  assert(!C.after().front().isPhi() && "its phis would lose their operands");
  for (const Inst &I : C.instructions())
    Editor.erase(I);
  chain(writable(C.before()), C.After);
  C.After->NumPredecessors = 0;
  addEdge(writable(C.before()), *C.After);
  mergeWithNext(writable(C.before()));
  Editor.F->note(Change::ControlFlow | Change::Insertion);
}

/// Makes the instructions up to the next terminator the end of `B`.
void ControlFlowEditor::adoptTail(Block &B, Inst &From,
                                  unsigned IndexInSuccessor) {
  for (B.Last = &From; !B.Last->isTerminator(); B.Last = B.Last->Next)
    B.Last->Parent = &B;
  B.Last->Parent = &B;
  B.IndexInSuccessor = IndexInSuccessor;
}

void ControlFlowEditor::moveRange(const Inst &From, const Inst &To,
                                  const Inst &Before) {
  Block &Source = *From.Parent;
  Block &End = *To.Parent;
  Block &Destination = *Before.Parent;
  if (&Source == &End) {
    for (const Inst *I = &From; I != &To;)
      Editor.move(*std::exchange(I, I->Next), Before);
    return;
  }

  for (Block *B = &Source; B != &End;) {
    B = B->opens()->After;
    B->Parent = Destination.Parent;
  }
  // Both the links and the tails of the three blocks go round in a ring.
  Inst *Cuts[] = {&writable(Before), &writable(From), &writable(To)};
  Block *Blocks[] = {&Destination, &Source, &End};
  Inst *Heads[] = {Before.Previous, From.Previous, To.Previous};
  unsigned Indices[] = {Destination.IndexInSuccessor, Source.IndexInSuccessor,
                        End.IndexInSuccessor};
  Block *Following[] = {Destination.Next, Source.Next, End.Next};
  for (unsigned Index = 0; Index != 3; ++Index) {
    Inst *Tail = Cuts[(Index + 1) % 3];
    (Heads[Index] ? Heads[Index]->Next : Editor.F->Head) = Tail;
    Tail->Previous = Heads[Index];
    chain(*Blocks[Index], Following[(Index + 1) % 3]);
    if (Blocks[Index]->First == Cuts[Index])
      Blocks[Index]->First = Tail;
  }
  for (unsigned Index = 0; Index != 3; ++Index)
    adoptTail(*Blocks[Index], *Cuts[(Index + 1) % 3], Indices[(Index + 1) % 3]);
  for (Block *B : Blocks)
    takeOverEdges(*B);
  Editor.F->note(Change::ControlFlow | Change::Insertion);
}

void ControlFlowEditor::setUnrollHint(const Construct &Loop, UnrollHint Hint) {
  if (Loop.opener().get(attr::Unroll) == Hint)
    return;
  Loop.Opener->set(attr::Unroll, Hint);
  Editor.F->note(Change::Attribute);
}
