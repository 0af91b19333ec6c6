// Copies instructions and structured control flow, without recursion.

#include "nir/Transforms/ControlFlow/Cloner.h"

#include "nir/IR/ControlFlowEditor.h"

using namespace nir;

Value Cloner::lookup(Value Original) {
  // Constants belong to a function, and this one may come from another.
  if (Original.isConstant())
    return B.constant(Original.bitSize(), Original.asUInt());
  if (Original.isUndef())
    return B.undef(Original.bitSize());
  Value Copy = Values.lookup(Original);
  return Copy ? Copy.current() : Original;
}

void Cloner::clone(const Inst &I) {
  if ((I.is(Op::LoadParam) || I.is(Op::DerefParam)) && InCall)
    return map(I, Parameters[I.get(attr::Index)]);

  SmallVector<Value, 8> Operands;
  for (Value Operand : I.operands())
    Operands.push_back(lookup(Operand));
  B.Loc = I.loc();
  if (I.isALU())
    return map(I, B.alu(I.desc(), Operands));

  InstDesc Desc = I.desc();
  if (I.is(Op::DerefVar))
    if (const Variable *Local = Locals.lookup(&I.variable()))
      Desc.referTo(*Local);
  const Inst &Copy = B.create(Desc, Operands);
  for (unsigned Component = 0; Component != I.numComponents(); ++Component)
    map(I.result(Component), Copy.result(Component));
}

void Cloner::cloneRestOfList(const Inst &From) {
  for (const Inst *I = &From; I;) {
    for (; !I->isTerminator(); I = I->next())
      clone(*I);
    B.Loc = I->loc();
    const Construct *Opened = I->block().opens();
    I = Opened ? open(*Opened) : endList(*I);
  }
}

/// Goes on in a block that the copy can reach in only one way.
const Inst *Cloner::enterFrom(const Block &Original, const Block &Predecessor) {
  for (const Inst &Phi : Original.phis())
    map(Phi, lookup(Phi.incoming(Predecessor)));
  return &Original.firstNonPhi();
}

const Inst *Cloner::open(const Construct &C) {
  if (C.isIf()) {
    Value Condition = lookup(C.condition());
    if (&C == Decided.first)
      Condition = B.boolean(std::exchange(Decided, {}).second);
    bool IsKnown = Condition.isConstant();
    Open.push_back({&C, IsKnown ? nullptr : &B.beginIf(Condition)});
    return enterFrom(IsKnown && !Condition.asUInt() ? C.firstOfElse()
                                                    : C.first(),
                     C.before());
  }

  const Construct &Copy = C.isLoop() ? B.beginLoop() : B.beginScope();
  Constructs[C] = &Copy;
  Open.push_back({&C, &Copy});
  if (C.isScope())
    return enterFrom(C.first(), C.before());

  ControlFlowEditor(B.editor())
      .setUnrollHint(Copy, C.opener().get(attr::Unroll));
  for (const Inst &Phi : C.first().phis())
    map(Phi,
        B.editor().insertPhi(Copy.first(), Phi.bitSize(),
                             {lookup(Phi.operand(0)), B.undef(Phi.bitSize())}));
  return &C.first().firstNonPhi();
}

/// Returns where to go on, or null at the end.
const Inst *Cloner::endList(const Inst &Terminator) {
  const Block &Original = Terminator.block();
  Origins[B.block()] = &Original;
  bool FallsThrough = Terminator.is(Op::Fallthrough) ||
                      (Terminator.is(Op::Return) && InCall && !ReturnScope);
  if (!FallsThrough)
    cloneJump(Terminator);
  else if (!Open.empty() && !Open.back().Copy)
    return enterFrom(Open.pop_back_val().Original->after(), Original);
  return resumeAfterList();
}

void Cloner::cloneJump(const Inst &Jump) {
  if (Jump.is(Op::Return) && ReturnScope)
    return B.jump(Op::Break, ReturnScope);
  if (!Jump.is(Op::Break) && !Jump.is(Op::Continue)) {
    ValueVector Results;
    for (Value Result : Jump.operands())
      Results.push_back(lookup(Result));
    return B.jump(Jump.op(), nullptr, Results);
  }
  if (const Construct *Copy = Constructs.lookup(Jump.construct()))
    return B.jump(Jump.op(), Copy);

  B.jump(Jump.op(), &Jump.construct());
  for (const Inst &Phi : B.block().successor()->phis())
    B.editor().setOperand(Phi, B.block().indexInSuccessor(),
                          lookup(Phi.incoming(Jump.block())));
}

const Inst *Cloner::resumeAfterList() {
  for (; !Open.empty(); Open.pop_back()) {
    OpenConstruct &Inner = Open.back();
    const Construct &Original = *Inner.Original;
    // The branch taken has jumped, and so ended the list around it too.
    if (!Inner.Copy)
      continue;
    if (Original.isIf() && !std::exchange(Inner.InElse, true)) {
      B.beginElse(*Inner.Copy);
      return enterFrom(Original.firstOfElse(), Original.before());
    }
    if (Original.isLoop())
      closeHeader(Original.first(), Inner.Copy->first());
    B.end(*Inner.Copy);
    if (!B.isReachable())
      continue;
    for (const Inst &Phi : Original.after().phis())
      map(Phi, merge(B.block(), [&](const Block &Predecessor) {
            return Phi.incoming(Predecessor);
          }));
    Open.pop_back();
    return &Original.after().firstNonPhi();
  }
  return nullptr;
}

void Cloner::closeHeader(const Block &Original, const Block &Copy) {
  for (const Inst &Phi : Original.phis())
    for (const Block *Latch : Copy.predecessors().drop_front())
      B.editor().setOperand(lookup(Phi).def(), Latch->indexInSuccessor(),
                            lookup(Phi.incoming(*Origins[*Latch])));
}

/// `Incoming` gives the original value for an original predecessor.
Value Cloner::merge(const Block &Join,
                    function_ref<Value(const Block &)> Incoming) {
  SmallVector<Value, 4> Operands;
  for (const Block *Predecessor : Join.predecessors())
    Operands.push_back(lookup(Incoming(*Origins[*Predecessor])));
  Value First = Operands.front();
  if (llvm::all_of(Operands, [&](Value Other) { return Other == First; }))
    return First;
  return B.editor().insertPhi(Join, First.bitSize(), Operands);
}

ValueVector Cloner::cloneCall(const Function &Callee,
                              ArrayRef<Value> Arguments) {
  InCall = true;
  Parameters = Arguments;
  Locals.clear();
  for (const Variable *Local : Callee.locals())
    Locals[Local] = &B.editor().addLocal(Local->Name, *Local->Ty, Local->Decor);

  const Inst &End = Callee.lastBlock().terminator();
  bool ReturnsEarly = Callee.count(Op::Return) > End.is(Op::Return);
  // Each construct splits the block that it is put in. The scope keeps that
  // block short, however deep the calls go.
  bool SplitsOften =
      Callee.count(Op::Call) && Callee.hasAny(Op::If, Op::Loop, Op::Scope);
  ReturnScope = ReturnsEarly || SplitsOften ? &B.beginScope() : nullptr;
  cloneRestOfList(Callee.entry().front());
  if (ReturnScope)
    B.end(*ReturnScope);

  ValueVector Results;
  const Type *ResultType = B.isReachable() ? Callee.resultType() : nullptr;
  for (unsigned Index = 0; ResultType && Index != ResultType->numComponents();
       ++Index) {
    auto Returned = [&](const Block &Exit) {
      return Exit.terminator().operand(Index);
    };
    Results.push_back(ReturnScope ? merge(B.block(), Returned)
                                  : lookup(Returned(Callee.lastBlock())));
  }
  InCall = false;
  ReturnScope = nullptr;
  return Results;
}
