// How the time and memory of a whole compile, from SPIR-V to machine code, grow
// with awkward shapes of code. Ten times the instructions should take at most
// fifteen times as much.

#include "PeakMemory.h"
#include "nir/Driver/Batch.h"
#include "nir/Driver/Compiler.h"
#include "nir/IR/Builder.h"
#include "nir/IR/Limits.h"
#include "nir/SPIRV/Export.h"

#include <benchmark/benchmark.h>

using namespace nir;

namespace {

const Type &word() { return Context::scalarType(TypeKind::UInt, 32); }
const Type &vec4() {
  return Context::vectorType(Context::scalarType(TypeKind::Float, 32), 4);
}

/// Builds unfolded code until there is enough of it.
class ShapeBuilder {
public:
  ShapeBuilder(Pipeline &P, Stage First, uint32_t Size)
      : P(P), S(PipelineEditor(P).addShader(First)), B(S.addFunction("main")),
        Size(Size) {
    B.Folds = Folding::None;
    if (First != Stage::Compute)
      return;
    Context &Ctx = P.context();
    Member Words{&Ctx.arrayType(word(), {}, 4), "words", {.Offset = 0}};
    Buffer = &S.addVariable({.Ty = &Ctx.structType("Buffer", Words, true),
                             .VarMode = Mode::Ssbo,
                             .Decor = {.Set = 0, .Binding = 0}});
    X = B.load(B.derefVar(
        S.builtIn(BuiltIn::LocalInvocationIndex, Mode::Input, word())));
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
    nestLoops([&] {
      const Construct &Loop = B.beginLoop();
      breakIf(test(), Loop);
      return &Loop;
    });
  }

  void deepShortLoops() {
    nestLoops([&] { return &beginCounting(B.int32(1)); });
  }
  void deepExits() {
    const Construct &Scope = B.beginScope();
    nest([&] { return &B.beginIf(test()); },
         [&](const Construct &If) {
           B.beginElse(If);
           B.jump(Op::Break, &Scope);
         });
    B.end(Scope);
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
      const Construct &Loop = beginCounting(++Counter % 2 ? B.int32(2) : X);
      store();
      ++Counter;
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

  void manyAccesses() {
    for (Value Start = X; !isFull();) {
      auto Place = [&] {
        return element(B.alu(Op::IAdd, Start, B.int32(++Counter)));
      };
      X = B.alu(Op::IXor, X, B.load(Place()).result());
      B.store(Place(), X);
    }
  }

  /// As many as there can be, each at the end of a long sum.
  void manyVaryings() {
    constexpr int32_t NumVaryings = 30;
    Value Attribute = B.load(interface(Mode::Input, 0));
    for (int32_t Location = 0; Location != NumVaryings; ++Location) {
      ValueVector Sums = Attribute->results();
      accumulate(Sums, Attribute.def(), Size / 2 / NumVaryings);
      B.store(interface(Mode::Output, Location), Sums);
    }
    B.store(B.derefVar(S.builtIn(BuiltIn::Position, Mode::Output, vec4())),
            Attribute->results());

    S = PipelineEditor(P).addShader(Stage::Fragment);
    B = Builder(S.addFunction("main"));
    ValueVector Sums(4, B.floatConstant(32, 1));
    for (int32_t Location = 0; Location != NumVaryings; ++Location)
      accumulate(Sums, B.load(interface(Mode::Input, Location)),
                 Size / 2 / NumVaryings);
    B.store(interface(Mode::Output, 0), Sums);
  }

private:
  Value interface(Mode Direction, int32_t Location) {
    return B.derefVar(S.addVariable({.Ty = &vec4(),
                                     .VarMode = Direction,
                                     .Decor = {.Location = Location}}));
  }
  void accumulate(ValueVector &Sums, const Inst &Factors, uint32_t Length) {
    for (uint32_t Index = 0; Index < Length / 2; ++Index) {
      Value &Sum = Sums[Index % 4];
      Sum = B.alu(Op::FAdd, B.alu(Op::FMul, Sum, Factors.result(Index / 4 % 4)),
                  B.floatConstant(32, ++Counter));
    }
  }

  Value element(Value Index) {
    return B.derefArray(B.derefStruct(B.derefVar(*Buffer), 0), Index);
  }
  bool isFull() const { return B.function().size() >= Size; }
  Value test() { return B.alu(Op::IEq, X, B.int32(++Counter)); }
  Value step() {
    return B.alu(Op::IMul, X, B.alu(Op::IXor, X, B.int32(++Counter)));
  }
  void store() { B.store(element(B.int32(++Counter % 64)), X); }
  void call(const Function &Callee) {
    X = B.create(InstDesc(Op::Call, 32).referTo(Callee), X);
  }

  void breakIf(Value Condition, const Construct &Target) {
    const Construct &If = B.beginIf(Condition);
    B.jump(Op::Break, &Target);
    B.end(If);
  }

  const Construct &beginCounting(Value Bound) {
    const Construct &Loop = B.beginLoop();
    Value Trip =
        B.editor().insertPhi(Loop.first(), 32, {B.int32(0), B.int32(0)});
    breakIf(B.alu(Op::UGe, Trip, Bound), Loop);
    B.editor().setOperand(Trip.def(), 1, B.alu(Op::IAdd, Trip, B.int32(1)));
    return Loop;
  }

  /// As deep as the back end allows, as often as it takes.
  void nestLoops(function_ref<const Construct *()> Begin) {
    while (!isFull())
      nest(Begin, {}, limits::LoopNesting);
  }

  void nest(function_ref<const Construct *()> Begin,
            function_ref<void(const Construct &)> BeforeEnd = {},
            size_t Deepest = limits::Nesting) {
    SmallVector<const Construct *, 0> Open;
    while (B.function().size() + Open.size() < Size && Open.size() < Deepest) {
      Open.push_back(Begin());
      store();
    }
    for (const Construct *C : llvm::reverse(Open)) {
      if (BeforeEnd)
        BeforeEnd(*C);
      B.end(*C);
      store();
    }
  }

  /// A function with a branch, and work before and after its call.
  const Function &addCallee(const Function *Inner) {
    Builder Caller = std::exchange(
        B, Builder(S.addFunction("f", Parameter{&word()}, &word())));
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

  Pipeline &P;
  ShaderEditor S;
  Builder B;
  const Variable *Buffer = nullptr;
  uint32_t Size;
  Value X;
  uint32_t Counter = 0;
};

using Shape = void (ShapeBuilder::*)();

Input modulesOf(Shape Build, uint32_t Size) {
  Pipeline P;
  Stage First =
      Build == &ShapeBuilder::manyVaryings ? Stage::Vertex : Stage::Compute;
  (ShapeBuilder(P, First, Size).*Build)();
  Input In{"shape", {}};
  for (const Shader *S : P.shaders()) {
    std::vector<uint32_t> Words = llvm::ExitOnError()(spirv::exportModule(*S));
    In.Modules.push_back(
        {"shape",
         {reinterpret_cast<const char *>(Words.data()), Words.size() * 4}});
  }
  return In;
}

void compileShape(benchmark::State &State, Shape Build) {
  Input In = modulesOf(Build, State.range(0));
  keepFreedMemory(); // As nllc does.
  forgetPeakMemory();
  double Before = peakMemory();
  for ([[maybe_unused]] auto Iteration : State)
    llvm::ExitOnError()(compile(In));
  State.counters["memory"] = peakMemory() - Before;
}

} // namespace

#define NIR_SHAPE(Name)                                                        \
  BENCHMARK_CAPTURE(compileShape, Name, &ShapeBuilder::Name)                   \
      ->Arg(10000)                                                             \
      ->Arg(100000)                                                            \
      ->Unit(benchmark::kMillisecond)

NIR_SHAPE(longChain);
NIR_SHAPE(ifsInARow);
NIR_SHAPE(deepIfs);
NIR_SHAPE(deepConstantIfs);
NIR_SHAPE(deepScopes);
NIR_SHAPE(deepLoops);
NIR_SHAPE(deepShortLoops);
NIR_SHAPE(deepExits);
NIR_SHAPE(widePhis);
NIR_SHAPE(longSwitch);
NIR_SHAPE(shortLoopsInARow);
NIR_SHAPE(manyAccesses);
NIR_SHAPE(manyVaryings);
NIR_SHAPE(manyCalls);
NIR_SHAPE(deepCalls);

BENCHMARK_MAIN();
