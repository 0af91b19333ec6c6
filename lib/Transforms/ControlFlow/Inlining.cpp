// Inlines from the top down, so that nothing is copied but what ends up in the
// entry point, and constant arguments keep dead branches from being copied.
//
// SPIR-V's import has an inliner of its own, which works on words, not on NIR.
// This one serves NIR text, and modules that were imported with their calls.

#include "nir/IR/Limits.h"
#include "nir/Transforms/ControlFlow.h"
#include "nir/Transforms/ControlFlow/Cloner.h"
#include "nir/Transforms/Float.h"

using namespace nir;

namespace {

/// Works out what a function would come to, without inlining anything.
class InlinedExtent {
public:
  Error check(const Function &Root) {
    begin(Root);
    while (!Stack.empty())
      if (Error Failure = step())
        return within(Root.label(), std::move(Failure));
    return Error::success();
  }

private:
  struct Measure {
    uint64_t Size = 0;
    uint32_t Nesting = 0;
    bool Complete = false;
  };
  struct Visit {
    const Function *F;
    const Inst *At;
    Measure SoFar = {};
    uint32_t Depth = 0;
  };

  void begin(const Function &F) {
    Measures[&F] = {};
    Stack.push_back({&F, &F.entry().front()});
  }

  /// Measures the innermost function up to a callee that is not known yet.
  Error step() {
    Visit &V = Stack.back();
    for (; V.At; V.At = V.At->next()) {
      if (V.At->is(Op::Call)) {
        auto Known = Measures.find(&V.At->callee());
        if (Known == Measures.end()) {
          begin(V.At->callee());
          return Error::success();
        }
        if (!Known->second.Complete)
          return makeError("'" + V.At->callee().name() + "' is recursive");
        V.SoFar.Size += Known->second.Size;
        // A callee with control flow may get a scope around it.
        uint32_t Inner = Known->second.Nesting;
        V.SoFar.Nesting =
            std::max(V.SoFar.Nesting, V.Depth + Inner + bool(Inner));
      } else if (V.At->isTerminator()) {
        followNesting(V);
      }
      if (++V.SoFar.Size > limits::Instructions)
        return makeError("inlining would give more than " +
                         Twine(limits::Instructions) + " instructions");
      if (V.SoFar.Nesting > limits::Nesting)
        return makeError("inlining would nest control flow more than " +
                         Twine(limits::Nesting) + " deep");
    }
    V.SoFar.Complete = true;
    Measures[V.F] = V.SoFar;
    Stack.pop_back();
    return Error::success();
  }

  static void followNesting(Visit &V) {
    const Block &B = V.At->block();
    if (B.opens())
      V.SoFar.Nesting = std::max(V.SoFar.Nesting, ++V.Depth);
    else if (B.parent() && &B.parent()->last() == &B)
      --V.Depth;
  }

  llvm::DenseMap<const Function *, Measure> Measures;
  SmallVector<Visit, 8> Stack;
};

} // namespace

/// Goes backwards, so that a block is short by the time that it is split, and
/// the calls that a copy brings in are met next.
static void inlineAllCalls(FunctionEditor Editor, Folding Folds) {
  const Function &F = Editor.function();
  Builder B(Editor);
  Cloner Copier(B);
  for (const Inst *I = &F.lastBlock().terminator(); F.count(Op::Call);) {
    if (!I->is(Op::Call)) {
      I = I->previous();
      continue;
    }
    B = Builder(Editor, *I);
    B.Folds = Folds;
    ValueVector Results = Copier.cloneCall(I->callee(), I->operands());
    if (!B.isReachable()) {
      I = &B.cursor();
      continue;
    }
    const Inst &Call = *std::exchange(I, I->next());
    Editor.replace(Call, Results);
  }
}

static void inlineShader(ShaderEditor &Editor, PassContext &Context) {
  const Shader &S = Editor.shader();
  auto IsRoot = [&](const Function &F) {
    return &F == &S.entryPoint() || &F == S.pilot();
  };
  for (const Function *F : S.functions()) {
    if (!IsRoot(*F) || !F->count(Op::Call))
      continue;
    if (Error TooLarge = InlinedExtent().check(*F))
      return Context.fail(std::move(TooLarge));
    // What must be exact is known only once all the code is in one function.
    inlineAllCalls(Editor.edit(*F),
                   hasInvariantOutput(S) ? Folding::ExactOnly : Folding::All);
  }
  Editor.eraseFunctionsIf([&](const Function &F) { return !IsRoot(F); });
}

constinit const ShaderPass nir::Inlining{
    {"inline", "Inline every call", "", /*Required=*/true}, inlineShader};
