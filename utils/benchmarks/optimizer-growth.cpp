// How the time of the target-independent pipeline grows with awkward shapes of
// code. Ten times the instructions should take at most fifteen times as long.

#include "nir/IR/Builder.h"
#include "nir/Transforms/Pipelines.h"

#include <benchmark/benchmark.h>

using namespace nir;

namespace {

/// Builds unfolded code, as a parser would, until there is enough of it.
class ShapeBuilder {
public:
  ShapeBuilder(ShaderEditor S, uint32_t Size)
      : S(S), B(S.addFunction("main")), Size(Size) {
    B.Folds = Folding::None;
    X = B.create(InstDesc(Op::LoadPushConstant, 32), B.int32(0));
  }

  void longChain() {
    while (!isFull())
      X = B.alu(Op::IAdd, step(), B.int32(0));
    store();
  }

  void ifsInARow() {
    while (!isFull()) {
      const Construct &If = B.beginIf(test());
      Value Changed = step();
      if (Counter % 4 == 0)
        store();
      B.end(If);
      X = B.merge(If, Changed, X);
    }
    store();
  }

  void deepIfs() {
    nest([&] { return &B.beginIf(test()); });
  }
  void deepConstantIfs() {
    nest([&] { return &B.beginIf(B.boolean(true)); });
  }
  void deepScopes() {
    nest([&] { return &B.beginScope(); });
  }
  void deepLoops() {
    nest([&] {
      const Construct &Loop = B.beginLoop();
      breakIf(test(), Loop);
      return &Loop;
    });
  }

  void widePhis() {
    SmallVector<Value, 0> Values;
    const Construct &If = B.beginIf(test());
    store();
    while (B.function().size() < Size / 3)
      Values.push_back(step());
    B.end(If);
    for (Value &V : Values)
      V = B.merge(If, V, X);
    for (Value V : Values)
      X = B.alu(Op::IMul, X, V);
    store();
  }

  void longSwitch() {
    const Construct &Scope = B.beginScope();
    SmallVector<Value, 0> Results = {X};
    while (!isFull()) {
      const Construct &If = B.beginIf(test());
      Results.push_back(step());
      B.jump(Op::Break, &Scope);
      B.end(If);
    }
    B.end(Scope);
    X = B.editor().insertPhi(Scope.after(), 32, Results);
    store();
  }

  void shortLoopsInARow() {
    while (!isFull()) {
      const Construct &Loop = B.beginLoop();
      const Inst &Trip =
          B.editor().insertPhi(Loop.first(), 32, {B.int32(0), B.int32(0)});
      breakIf(B.alu(Op::UGe, Trip.result(), ++Counter % 2 ? B.int32(2) : X),
              Loop);
      store();
      B.editor().setOperand(Trip, 1,
                            B.alu(Op::IAdd, Trip.result(), B.int32(1)));
      B.end(Loop);
    }
  }

  void manyCalls() {
    const Function &Callee = addCallee(nullptr);
    for (uint32_t Count = 0; Count < Size; Count += Callee.size())
      call(Callee);
    store();
  }

  void deepCalls() {
    const Function *Callee = nullptr;
    for (uint32_t Count = 0; Count < Size; Count += Callee->size())
      Callee = &addCallee(Callee);
    call(*Callee);
    store();
  }

private:
  bool isFull() const { return B.function().size() >= Size; }
  Value test() { return B.alu(Op::IEq, X, B.int32(++Counter)); }
  Value step() {
    return B.alu(Op::IMul, X, B.alu(Op::IXor, X, B.int32(++Counter)));
  }
  void store() { B.create(InstDesc(Op::StoreGlobal), {B.constant(64, 0), X}); }
  void call(const Function &Callee) {
    X = B.create(InstDesc(Op::Call, 32).referTo(Callee), X);
  }

  void breakIf(Value Condition, const Construct &Target) {
    const Construct &If = B.beginIf(Condition);
    B.jump(Op::Break, &Target);
    B.end(If);
  }

  void nest(function_ref<const Construct *()> Begin) {
    SmallVector<const Construct *, 0> Open;
    while (B.function().size() + Open.size() < Size) {
      Open.push_back(Begin());
      store();
    }
    for (const Construct *C : llvm::reverse(Open)) {
      B.end(*C);
      store();
    }
  }

  /// A function with a branch, and work before and after its call.
  const Function &addCallee(const Function *Inner) {
    const Type &Word = Context::scalarType(TypeKind::UInt, 32);
    Builder Caller =
        std::exchange(B, Builder(S.addFunction("f", Parameter{&Word}, &Word)));
    Value Outer = std::exchange(X, B.create(InstDesc(Op::LoadParam, 32)));
    const Construct &If = B.beginIf(test());
    store();
    B.end(If);
    if (Inner)
      call(*Inner);
    B.jump(Op::Return, nullptr, step());
    X = Outer;
    return std::exchange(B, Caller).function();
  }

  ShaderEditor S;
  Builder B;
  uint32_t Size;
  Value X;
  uint32_t Counter = 0;
};

void optimize(benchmark::State &State, void (ShapeBuilder::*Shape)()) {
  for ([[maybe_unused]] auto Iteration : State) {
    State.PauseTiming();
    Pipeline P;
    ShaderEditor S = PipelineEditor(P).addShader(Stage::Compute);
    (ShapeBuilder(S, State.range(0)).*Shape)();
    State.ResumeTiming();

    PassRunner Runner;
    optimizeBeforeLinking(S, Runner);
    placeCode(S, Runner);
    llvm::cantFail(Runner.takeError());
  }
}

} // namespace

#define NIR_SHAPE(Name)                                                        \
  BENCHMARK_CAPTURE(optimize, Name, &ShapeBuilder::Name)                       \
      ->Arg(10000)                                                             \
      ->Arg(100000)                                                            \
      ->Unit(benchmark::kMillisecond)

NIR_SHAPE(longChain);
NIR_SHAPE(ifsInARow);
NIR_SHAPE(deepIfs);
NIR_SHAPE(deepConstantIfs);
NIR_SHAPE(deepScopes);
NIR_SHAPE(deepLoops);
NIR_SHAPE(widePhis);
NIR_SHAPE(longSwitch);
NIR_SHAPE(shortLoopsInARow);
NIR_SHAPE(manyCalls);
NIR_SHAPE(deepCalls);

BENCHMARK_MAIN();
