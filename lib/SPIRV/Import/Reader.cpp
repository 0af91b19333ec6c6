#include "Reader.h"

using namespace nir;
using namespace nir::spirv;

[[gnu::noinline]] void Reader::fail(const Twine &Cause) {
  if (!failed())
    Failure = toString(M.errorAt(M.at(place()), Cause));
}

[[gnu::noinline]] void Reader::fail(const char *Cause) { fail(Twine(Cause)); }

[[gnu::noinline]] void Reader::failOn(Id Subject, const char *Cause) {
  fail("%" + Twine(Subject) + " " + Cause);
}

bool Reader::expectStage(Stage Wanted) {
  if (Entry.stage() != Wanted)
    fail(Twine("it needs a ") + nameOf(Wanted) + " shader");
  return Entry.stage() == Wanted;
}
