// Conditional branches and switches.

#include "FlowTranslator.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace nir;
using namespace nir::spirv;

const BlockFacts *FlowTranslator::selectionMerge() {
  return Current->Merge && !Current->IsLoopHeader
             ? findBlock(M.at(Current->Merge)[1])
             : nullptr;
}

/// Opens a scope for each block at which paths from here meet, inside one for
/// the merge block.
void FlowTranslator::awaitJoins(const BlockFacts *Merge) {
  if (Merge)
    push(Frame::Kind::Scope, Merge);
  for (Id Label = Current->FirstJoin; Label;
       Label = Frames.back().Next->NextJoin)
    push(Frame::Kind::Scope, findBlock(Label));
}

/// The loop or scope that a branch to the block would jump out of, if any.
uint32_t FlowTranslator::frameLeftBy(const BlockFacts &Target) {
  const uint32_t Index = stateOf(Target).AwaitedBy;
  return Index != NoFrame && Frames[Index].Is != Frame::Kind::If ? Index
                                                                 : NoFrame;
}

/// Builds `if (Condition == When) { break }`, and goes on after it. Scopes
/// inside the one that it leaves may stay unbuilt.
void FlowTranslator::breakIf(Value Condition, bool When,
                             const BlockFacts &Target) {
  buildScopes(frameLeftBy(Target) + 1);
  Frame &F = push(Frame::Kind::If, nullptr);
  open(F, Op::If, Condition);
  const Construct &If = *F.Built;
  const RegionTree::Region Before = F.Before;
  for (bool Side : {true, false}) {
    if (!Side) {
      B.beginElse(If);
      SSA.enter(B.block());
    }
    if (Side == When)
      branch(*Current, Target);
    else
      SSA.leave(B.block());
  }
  if (T.failed())
    return;
  Frames.back().Meet = Before;
  finishFrame();
}

void FlowTranslator::translateConditional() {
  const Value Condition = T.vector(T.word(1), Numeric::Bool, 1, 1)[0];
  const BlockFacts *Then = findBlock(T.word(2)), *Else = findBlock(T.word(3));
  const BlockFacts *Merge = selectionMerge();
  if (T.failed())
    return;

  if (Current->FirstJoin)
    awaitJoins(std::exchange(Merge, nullptr));
  if (Then == Else || (T.Options.Flatten && Condition.isConstant())) {
    if (Merge)
      push(Frame::Kind::If, Merge);
    return branch(*Current, Then == Else || Condition.asUInt() ? *Then : *Else);
  }

  if (!Merge) {
    // Of two exits, the outer goes in the if.
    const uint32_t ThenLeaves = frameLeftBy(*Then),
                   ElseLeaves = frameLeftBy(*Else);
    if (ThenLeaves != NoFrame || ElseLeaves != NoFrame) {
      const bool When = ThenLeaves < ElseLeaves;
      breakIf(Condition, When, When ? *Then : *Else);
      return branch(*Current, When ? *Else : *Then);
    }
    if (!Frames.empty() && Frames.back().Is == Frame::Kind::If)
      Merge = Frames.back().Next;
  }
  beginIf(Condition, Merge).Otherwise = Else;
  branch(*Current, *Then);
}

FlowTranslator::Frame &FlowTranslator::beginIf(Value Condition,
                                               const BlockFacts *Merge) {
  buildScopes(Frames.size());
  Frame &F = push(Frame::Kind::If, Merge);
  open(F, Op::If, Condition);
  FirstUnbuilt = Frames.size();
  return F;
}

/// A switch is a scope that holds an if for each case, then the default.
void FlowTranslator::translateSwitch() {
  const Value Selector = T.vector(T.word(1), Numeric::Integer)[0];
  const BlockFacts *Default = findBlock(T.word(2)), *Merge = selectionMerge();
  const unsigned Step = Selector.bitSize() == 64 ? 3 : 2;
  const size_t First = Cases.size();
  for (unsigned Index = 3; Index < T.In.size(); Index += Step) {
    const uint64_t High = Step == 3 ? T.In[Index + 1] : 0;
    Cases.push_back(
        {findBlock(T.word(Index + Step - 1)),
         (T.In[Index] | High << 32) & maskOfSize(Selector.bitSize())});
  }
  if (!T.expect(Merge, "it needs an OpSelectionMerge") || T.failed())
    return;

  push(Frame::Kind::Scope, Merge);
  awaitFallThrough(First, *Default);
  awaitJoins(nullptr);
  if (T.Options.Flatten && Selector.isConstant()) {
    for (const Case &C : llvm::drop_begin(Cases, First))
      if (C.Literal == Selector.asUInt())
        Default = C.Target;
    Cases.truncate(First);
  }
  Cases.erase(std::remove_if(Cases.begin() + First, Cases.end(),
                             [&](Case C) { return C.Target == Default; }),
              Cases.end());
  // They are taken from the back, a block at a time.
  std::sort(Cases.begin() + First, Cases.end(), [](Case Left, Case Right) {
    return std::tie(Left.Target, Left.Literal) >
           std::tie(Right.Target, Right.Literal);
  });
  Frame &F = push(Frame::Kind::Cases, nullptr);
  F.Otherwise = Default;
  F.FirstCase = First;
  F.Selector = Selector;
  Position = 0;
}

/// Opens a scope for each case that another falls into, the last outermost. The
/// cases are listed in the order in which they fall, apart from the default.
void FlowTranslator::awaitFallThrough(size_t FirstCase,
                                      const BlockFacts &Default) {
  auto Await = [&](const BlockFacts &Target) {
    const BlockState &State = stateOf(Target);
    if (Target.NumBranchesIn > Target.IsLoopHeader &&
        State.AwaitedBy == NoFrame && State.RepeatedBy == NoFrame)
      push(Frame::Kind::Scope, &Target);
  };
  ArrayRef<Case> Listed = ArrayRef<Case>(Cases).drop_front(FirstCase);
  const bool IsUnlisted =
      Default.NumBranchesIn &&
      llvm::none_of(Listed, [&](Case C) { return C.Target == &Default; });
  const BlockFacts *Following =
      IsUnlisted ? caseAfter(Default, Listed) : nullptr;
  if (IsUnlisted && !Following)
    Await(Default);
  for (const Case &C : llvm::reverse(Listed)) {
    Await(*C.Target);
    if (C.Target == Following)
      Await(Default);
  }
}

/// The case that the default falls into, if any.
const BlockFacts *FlowTranslator::caseAfter(const BlockFacts &Default,
                                            ArrayRef<Case> Listed) {
  auto IsAwaited = [&](const BlockFacts &Block) {
    return stateOf(Block).AwaitedBy != NoFrame ||
           stateOf(Block).RepeatedBy != NoFrame;
  };
  llvm::SmallPtrSet<const BlockFacts *, 16> Targets, Seen;
  for (const Case &C : Listed)
    Targets.insert(C.Target);
  SmallVector<const BlockFacts *, 8> Worklist = {&Default};
  while (!Worklist.empty()) {
    const BlockFacts *Block = Worklist.pop_back_val();
    if (!Block || IsAwaited(*Block) || !Seen.insert(Block).second)
      continue;
    if (Targets.count(Block))
      return Block;
    const Instruction End =
        M.at(Block->Merge ? Block->Merge : Block->Terminator);
    if (Block->Merge || End.is(spv::Op::OpBranch))
      Worklist.push_back(findBlock(End[1]));
    else if (End.is(spv::Op::OpBranchConditional))
      Worklist.append({findBlock(End[2]), findBlock(End[3])});
  }
  return nullptr;
}

void FlowTranslator::nextCase() {
  const Frame Switch = Frames.back();
  if (Cases.size() == Switch.FirstCase) {
    pop();
    return branch(*Switch.Origin, *Switch.Otherwise);
  }
  const BlockFacts &Target = *Cases.back().Target;
  B.Flags = 0;
  ScalarList Matches;
  while (Cases.size() != Switch.FirstCase && Cases.back().Target == &Target)
    Matches.push_back(B.alu(
        Op::IEq, Switch.Selector,
        B.constant(Switch.Selector.bitSize(), Cases.pop_back_val().Literal)));

  // Its else is empty, and leads on to the next case.
  Frame &F = beginIf(combine(T, Op::IOr, Matches), nullptr);
  F.Meet = F.Before;
  SSA.leave(F.Built->firstOfElse());
  branch(*Switch.Origin, Target);
}
