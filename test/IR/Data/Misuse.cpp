#include "nir/Analysis/Dominance.h"
#include "nir/IR/Editor.h"

using namespace nir;

bool claimsProgress(FunctionEditor &Editor);
extern const FunctionPass Other;

void misuse(FunctionEditor &Editor, PassContext &Context) {
  const Function &F = Editor.function();
  Context.runner().run(Other, Editor);
  Editor.setFlags(F.entry().front(), 0);
#ifdef MISUSE
  // A pass cannot make a statement about progress or preservation...
  // CHECK: Misuse.cpp:[[#@LINE+1]]:{{.*}} error:
  FunctionPass Claiming({"claiming", ""}, claimsProgress);
  // ...or invalidate without an edit...
  // CHECK: Misuse.cpp:[[#@LINE+1]]:{{.*}} error:
  F.note(Change::Anything);
  // ...or call another pass unchecked...
  // CHECK: Misuse.cpp:[[#@LINE+1]]:{{.*}} error:
  Other.PlainBody(Editor);
  // ...or write without its editor...
  // CHECK: Misuse.cpp:[[#@LINE+1]]:{{.*}} error:
  F.entry().front().desc().Flags = 0;
  // ...or hold a snapshot unchecked...
  // CHECK: Misuse.cpp:[[#@LINE+1]]:{{.*}} error:
  std::shared_ptr<const Dominance> Tree = F.snapshot<Dominance>();
  // ...or get an editor for another function.
  // CHECK: Misuse.cpp:[[#@LINE+1]]:{{.*}} error:
  FunctionEditor Neighbour(*F.shader().functions().back());
#endif
}
