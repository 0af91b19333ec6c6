// nreduce: shrinks a .nir file while a command keeps failing on it.

#include "Reductions.h"

#include "nir/Driver/Batch.h"
#include "nir/Driver/Files.h"
#include "nir/Driver/Flags.h"
#include "nir/IR/Parser.h"

#include "llvm/Support/Program.h"

using namespace nir;

namespace {

cl::OptionCategory Category("Reduction");
cl::opt<std::string> InputPath(cl::Positional, cl::Required,
                               cl::desc("<.nir file>"), cl::cat(Category));
cl::list<std::string> Command(cl::ConsumeAfter,
                              cl::desc("<command, with {} for the file>..."),
                              cl::cat(Category));
cl::opt<std::string> Output("o", cl::desc("Write to this file"),
                            cl::value_desc("file"), cl::init("-"),
                            cl::cat(Category));
cl::opt<std::string> Match("match",
                           cl::desc("The command must also print this"),
                           cl::value_desc("text"), cl::cat(Category));
cl::opt<unsigned>
    Timeout("timeout",
            cl::desc("End the command after this long (default: 60)"),
            cl::value_desc("seconds"), cl::init(60), cl::cat(Category));

class Reducer {
public:
  Error start(std::string Text);
  Error reduce();
  const std::string &smallest() const { return Smallest; }

private:
  /// The command's exit status, or 0 if it does not print what it should.
  Expected<int> failureOn(StringRef Text);
  /// Tries ever smaller ranges of the places where the reduction applies.
  Error apply(Reduction Shrink);
  std::string candidate(Reduction Shrink, PlaceFilter &Places) const;

  ScratchFile Candidate, Log;
  std::string Program;
  std::vector<StringRef> Arguments;
  std::string Smallest;
  int Failure = 0;
};

Expected<int> Reducer::failureOn(StringRef Text) {
  if (Error Problem = llvm::joinErrors(writeFile(Candidate.path(), Text),
                                       writeFile(Log.path(), "")))
    return Problem;
  int Status = llvm::sys::ExecuteAndWait(
      Program, Arguments, {}, {StringRef(), Log.path(), Log.path()}, Timeout);
  Expected<std::string> Printed = readFile(Log.path());
  if (!Printed)
    return Printed.takeError();
  return StringRef(*Printed).contains(Match) ? Status : 0;
}

Error Reducer::start(std::string Text) {
  if (Error Problem = parsePipeline(Text, displayName(InputPath)).takeError())
    return Problem;
  if (Error Problem =
          llvm::joinErrors(Candidate.create("nir"), Log.create("log")))
    return Problem;
  for (StringRef Word : Command)
    if (Word != "--" || !Arguments.empty())
      Arguments.push_back(Word == "{}" ? Candidate.path() : Word);
  if (Arguments.empty())
    return makeError("expected a command after the file");
  if (!llvm::is_contained(Command, "{}"))
    Arguments.push_back(Candidate.path());

  auto Found = llvm::sys::findProgramByName(Arguments.front());
  if (!Found)
    return makeError(Arguments.front() + ": no such program on the PATH");
  Program = *Found;
  // Candidates are printed text, so start from that: no comments, every label.
  Smallest = std::move(Text);
  PlaceFilter Nothing(0, 0);
  Smallest = candidate(allReductions().front(), Nothing);
  if (Error Problem = failureOn(Smallest).moveInto(Failure))
    return Problem;
  if (!Failure)
    return makeError(displayName(InputPath) +
                     ": the command does not fail on it" +
                     (Match.empty() ? "" : " with that text"));
  return Error::success();
}

std::string Reducer::candidate(Reduction Shrink, PlaceFilter &Places) const {
  std::unique_ptr<Pipeline> P = llvm::cantFail(parsePipeline(Smallest, ""));
  return Shrink(PipelineEditor(*P), Places);
}

Error Reducer::apply(Reduction Shrink) {
  PlaceFilter Counter(0, 0);
  candidate(Shrink, Counter);
  size_t NumPlaces = Counter.count();
  for (size_t Width = NumPlaces; Width != 0; Width /= 2)
    // Backwards, so that users go before what they use, and numbers stay put.
    for (size_t End = NumPlaces; End != 0; End -= std::min(End, Width)) {
      PlaceFilter Places(End - std::min(End, Width), End);
      std::string Text = candidate(Shrink, Places);
      if (Text.size() >= Smallest.size() ||
          llvm::errorToBool(parsePipeline(Text, "").takeError()))
        continue;
      Expected<int> Status = failureOn(Text);
      if (!Status)
        return Status.takeError();
      if (*Status == Failure)
        Smallest = std::move(Text);
    }
  return Error::success();
}

Error Reducer::reduce() {
  for (size_t Size = 0; Size != Smallest.size();) {
    Size = Smallest.size();
    for (Reduction Shrink : allReductions())
      if (Error Problem = apply(Shrink))
        return Problem;
  }
  return Error::success();
}

Error run() {
  Expected<std::string> Text = readFile(InputPath);
  if (!Text)
    return Text.takeError();
  Reducer Search;
  if (Error Problem = Search.start(std::move(*Text)))
    return Problem;
  if (Error Problem = Search.reduce())
    return Problem;
  return writeFile(Output, Search.smallest());
}

} // namespace

int main(int Argc, char **Argv) {
  parseCommandLine(
      Argc, Argv, "Shrinks a .nir file while a command keeps failing on it",
      "  nreduce -o small.nir big.nir nllc -verify-each {}\n"
      "  nreduce -match=mismatch big.nir nrun -compare=interp,valhall {}\n");
  return reportError("nreduce", run());
}
