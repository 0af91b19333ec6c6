#include "RandomProgram.h"

#include "nir/IR/Builder.h"
#include "nir/IR/SSABuilder.h"

#include <random>

using namespace nir;

namespace {

class FunctionGenerator {
public:
  FunctionGenerator(FunctionEditor Editor, std::mt19937 &Random,
                    ArrayRef<const Function *> Callees)
      : B(Editor), SSA(Editor), Random(Random), Callees(Callees) {
    B.Folds = Folding::None;
    SSA.addSlots(NumVariables, 32);
  }

  void generate() {
    for (unsigned Slot = 0; Slot != NumVariables; ++Slot)
      SSA.write(Slot, below(2) ? input() : constant());
    statements(3 + below(6));
    if (B.isReachable())
      leaveFunction();
  }

private:
  static constexpr unsigned NumVariables = 4;
  static constexpr unsigned MaxDepth = 4;

  unsigned below(unsigned Count) { return Random() % Count; }
  Op oneOf(std::initializer_list<Op> Ops) {
    return Ops.begin()[below(Ops.size())];
  }

  Value constant() { return B.int32(below(6) - 1); }
  Value input() {
    if (!B.function().parameters().empty() && below(2))
      return B.create(InstDesc(Op::LoadParam, 32));
    return B.create(InstDesc(Op::LoadPushConstant, 32), B.int32(below(4) * 4));
  }

  Value expression(unsigned Depth = 0) {
    switch (below(Depth < 2 ? 8 : 5)) {
    case 0:
      return constant();
    case 1:
      return input();
    case 2:
    case 3:
    case 4:
      return SSA.read(below(NumVariables));
    default: {
      Value Left = Counter && below(3) == 0 ? Counter : expression(Depth + 1);
      Value Right = expression(Depth + 1);
      return B.alu(oneOf({Op::IAdd, Op::IAdd, Op::ISub, Op::IMul, Op::IAnd,
                          Op::IXor, Op::IShl, Op::UShr, Op::IMin}),
                   Left, Right);
    }
    }
  }

  Value condition() {
    if (below(12) == 0)
      return B.boolean(below(2));
    Value Left = Counter && below(3) == 0 ? Counter : expression(1);
    Value Right = below(2) ? constant() : expression(2);
    Value Test =
        B.alu(oneOf({Op::ILt, Op::UGe, Op::IEq, Op::INe}), Left, Right);
    return below(5) ? Test
                    : B.alu(oneOf({Op::IAnd, Op::IOr}), Test, condition());
  }

  void store(Value V) {
    B.create(InstDesc(Op::StoreGlobal), {B.constant(64, 0), V});
  }

  void statements(unsigned Count) {
    for (; Count && B.isReachable(); --Count)
      statement();
  }

  void statement() {
    switch (below(Nesting < MaxDepth ? 12 : 6)) {
    case 0:
      return store(expression());
    case 1:
      return call();
    case 6:
    case 7:
    case 8:
      return ifs();
    case 9:
      return scope();
    case 10:
    case 11:
      return loop();
    default:
      Value New = expression();
      SSA.write(below(NumVariables), New);
    }
  }

  void call() {
    if (Callees.empty())
      return;
    InstDesc Desc(Op::Call, 32);
    Desc.referTo(*Callees[below(Callees.size())]);
    Value Result = B.create(Desc, expression());
    SSA.write(below(NumVariables), Result);
  }

  void leaveFunction() {
    if (B.function().resultType())
      return B.jump(Op::Return, nullptr, expression());
    for (unsigned Slot = below(2); Slot != NumVariables; ++Slot)
      store(SSA.read(Slot));
    B.jump(Op::Return);
  }

  void jump() {
    unsigned Choice = below(10);
    if (Choice == 0)
      B.jump(Op::Terminate);
    else if (Choice == 1 || Targets.empty())
      leaveFunction();
    else if (Choice < 4 && InnermostLoop)
      B.jump(Op::Continue, InnermostLoop);
    else
      B.jump(Op::Break,
             below(3) ? Targets.back() : Targets[below(Targets.size())]);
  }

  /// Fills the list that has just been entered, and perhaps ends it in a jump.
  void list(unsigned MaxLength, unsigned OddsAgainstJump) {
    ++Nesting;
    statements(below(MaxLength + 1));
    if (B.isReachable() && below(OddsAgainstJump) == 0)
      jump();
    --Nesting;
    SSA.leave(B.block());
  }

  void end(const Construct &C) {
    B.end(C);
    SSA.enter(B.block());
  }

  void ifs() {
    Value Condition = condition();
    do {
      SSA.leave(B.block());
      const Construct &If = B.beginIf(Condition);
      SSA.enter(B.block());
      list(2, 4);
      B.beginElse(If);
      SSA.enter(B.block());
      list(below(3), 6);
      end(If);
    } while (B.isReachable() && below(5) == 0);
  }

  void scope() {
    SSA.leave(B.block());
    Targets.push_back(&B.beginScope());
    SSA.enter(B.block());
    list(4, 4);
    end(*Targets.pop_back_val());
  }

  /// The counter has a slot of its own, and is stepped before anything can
  /// continue.
  void loop() {
    SSABuilder::Slot Trips = SSA.addSlots(1, 32);
    SSA.write(Trips, B.int32(0));
    Value Bound = below(2) ? B.int32(below(4))
                           : B.alu(Op::IAnd, expression(), B.int32(3));
    SSA.leave(B.block());
    const Construct &Loop = B.beginLoop();
    SSA.enterLoop(Loop, {0, 1, 2, 3, Trips});
    Value OuterCounter = std::exchange(Counter, SSA.read(Trips));
    const Construct *OuterLoop = std::exchange(InnermostLoop, &Loop);
    Targets.push_back(&Loop);

    if (below(3) == 0) {
      Value New = expression();
      SSA.write(below(NumVariables), New);
    }
    breakUnless(B.alu(Op::ULt, Counter, Bound), Loop);
    SSA.write(Trips, B.alu(Op::IAdd, Counter, B.int32(1)));
    list(4, 10);

    Targets.pop_back();
    Counter = OuterCounter;
    InnermostLoop = OuterLoop;
    SSA.closeLoop(Loop);
    end(Loop);
  }

  void breakUnless(Value Condition, const Construct &Loop) {
    SSA.leave(B.block());
    const Construct &If = B.beginIf(Condition);
    SSA.enter(B.block());
    SSA.leave(B.block());
    B.beginElse(If);
    SSA.enter(B.block());
    B.jump(Op::Break, &Loop);
    SSA.leave(B.block());
    end(If);
  }

  Builder B;
  SSABuilder SSA;
  std::mt19937 &Random;
  ArrayRef<const Function *> Callees;
  SmallVector<const Construct *, 8> Targets;
  const Construct *InnermostLoop = nullptr;
  Value Counter;
  unsigned Nesting = 0;
};

class Tracer {
public:
  explicit Tracer(unsigned Seed) {
    std::mt19937 Random(Seed);
    for (uint64_t &Word : PushConstants)
      Word = uint32_t(Random() % 7 - 2);
  }

  uint64_t call(const Function &F, uint64_t Argument) {
    Frame Now{IdMap<uint64_t>(F.numIds()), Argument};
    for (const Block *B = &F.entry();;) {
      for (const Inst &I : B->body())
        if (!Terminated)
          Now.Values[I] = execute(I, Now);
      const Inst &End = B->terminator();
      assert((Terminated || !End.is(Op::Unreachable)) && "reached");
      Terminated |= End.is(Op::Terminate);
      const Block *Next = End.is(Op::If)
                              ? B->successors()[!Now.read(End.operand(0))]
                              : B->successor();
      if (Terminated || !Next)
        return End.is(Op::Return) && End.numOperands()
                   ? Now.read(End.operand(0))
                   : 0;
      Now.follow(*std::exchange(B, Next), *Next);
    }
  }

  std::vector<uint64_t> Stored;
  bool Terminated = false;

private:
  struct Frame {
    IdMap<uint64_t> Values;
    uint64_t Argument;

    uint64_t read(Value V) { return V.isConstant() ? V.asUInt() : Values[V]; }
    void follow(const Block &From, const Block &To) {
      SmallVector<uint64_t, 8> Passed;
      for (const Inst &Phi : To.phis())
        Passed.push_back(read(Phi.incoming(From)));
      const uint64_t *Next = Passed.begin();
      for (const Inst &Phi : To.phis())
        Values[Phi] = *Next++;
    }
  };

  uint64_t execute(const Inst &I, Frame &Now) {
    SmallVector<Scalar, 4> Operands;
    for (Value Operand : I.operands())
      Operands.push_back({Now.read(Operand), Operand.bitSize()});
    switch (I.op()) {
    case Op::LoadParam:
      return Now.Argument;
    case Op::LoadPushConstant:
      return PushConstants[Operands[0].Bits / 4];
    case Op::StoreGlobal:
      Stored.push_back(Operands[1].Bits);
      return 0;
    case Op::TerminateIf:
      Terminated = Operands[0].Bits;
      return 0;
    case Op::Call:
      return call(I.callee(), Operands[0].Bits);
    default:
      return evaluate(I.op(), I.bitSize(), Operands.data());
    }
  }

  uint64_t PushConstants[4];
};

} // namespace

ShaderEditor nir::addRandomShader(Pipeline &P, unsigned Seed) {
  std::mt19937 Random(Seed);
  ShaderEditor S = PipelineEditor(P).addShader(Stage::Fragment);
  FunctionEditor Main = S.addFunction("main");
  const Type &Word = Context::scalarType(TypeKind::UInt, 32);
  SmallVector<const Function *, 2> Callees;
  for (StringRef Name : {"inner", "outer"}) {
    if (Random() % 2)
      continue;
    FunctionEditor Callee = S.addFunction(Name, Parameter{&Word}, &Word);
    FunctionGenerator(Callee, Random, Callees).generate();
    Callees.push_back(&Callee.function());
  }
  FunctionGenerator(Main, Random, Callees).generate();
  return S;
}

std::vector<uint64_t> nir::traceOf(const Shader &S, unsigned Seed) {
  Tracer Run(Seed);
  Run.call(S.entryPoint(), 0);
  Run.Stored.push_back(Run.Terminated);
  return Run.Stored;
}
