// nreduce: shrinks a .nir file while a command keeps failing on it.

#include "Oracle.h"
#include "Reductions.h"

#include "nir/IR/Text/Parser.h"
#include "nir/Inputs/Files.h"
#include "nir/ToolSupport/Batch.h"
#include "nir/ToolSupport/Flags.h"
#include "nir/ToolSupport/OutputFiles.h"
#include "nir/ToolSupport/Outputs.h"

#include "llvm/Support/MathExtras.h"

#include <csignal>

using namespace nir;

namespace {

cl::OptionCategory Category("Reduction");
cl::opt<std::string> InputPath(cl::Positional, cl::Required,
                               cl::desc("<.nir file>"), cl::cat(Category));
cl::list<std::string> Command(cl::ConsumeAfter,
                              cl::desc("<command, with {} for the file>..."),
                              cl::cat(Category));
cl::opt<std::string>
    Output("o", cl::desc("Keep the smallest text so far in this file"),
           cl::value_desc("file"), cl::init("-"), cl::cat(Category));
cl::opt<std::string> Match("match",
                           cl::desc("The command must also print this"),
                           cl::value_desc("text"), cl::cat(Category));
cl::opt<unsigned>
    Timeout("timeout",
            cl::desc("End the command after this long (default: 60)"),
            cl::value_desc("seconds"), cl::init(60), cl::cat(Category));

cl::opt<bool> Quiet("quiet", cl::desc("Do not report progress"),
                    cl::cat(Category));

volatile std::sig_atomic_t Interrupted = false;

class Reducer {
public:
  Error start(std::string Text);
  Error reduce();
  const std::string &smallest() const { return Smallest; }

private:
  std::string candidate(Reduction Shrink, PlaceFilter &Places) const;
  size_t countPlaces(Reduction Shrink) const;
  Error keep(std::string Text);
  Error apply(Reduction Shrink, size_t NumPlaces, size_t Width);

  Oracle Test;
  std::string Smallest;
};

Error Reducer::start(std::string Text) {
  if (Error Problem = parsePipeline(Text, displayName(InputPath)).takeError())
    return Problem;
  if (Error Problem = Test.setUp(Command, Match, Timeout))
    return Problem;
  // Candidates are printed text, so start from that: no comments, every label.
  Smallest = std::move(Text);
  PlaceFilter Nothing(0, 0);
  Text = candidate(allReductions().front(), Nothing);
  Expected<bool> Fails = Test.learnFailure(Text);
  if (!Fails)
    return Fails.takeError();
  if (!*Fails)
    return makeError(displayName(InputPath) +
                     ": the command does not fail on it" +
                     (Match.empty() ? "" : " with that text"));
  return keep(std::move(Text));
}

std::string Reducer::candidate(Reduction Shrink, PlaceFilter &Places) const {
  std::unique_ptr<Pipeline> P = llvm::cantFail(parsePipeline(Smallest, ""));
  return Shrink(PipelineEditor(*P), Places);
}

size_t Reducer::countPlaces(Reduction Shrink) const {
  PlaceFilter Counter(0, 0);
  candidate(Shrink, Counter);
  return Counter.count();
}

Error Reducer::keep(std::string Text) {
  Smallest = std::move(Text);
  if (!Quiet)
    llvm::errs() << "nreduce: " << StringRef(Smallest).count('\n')
                 << " lines after run " << Test.numRuns() << '\n';
  return Output == "-" ? Error::success() : writeFile(Output, Smallest);
}

/// Tries the reduction on `Width` places at a time: backwards, so that users go
/// before what they use.
Error Reducer::apply(Reduction Shrink, size_t NumPlaces, size_t Width) {
  for (size_t End = NumPlaces; End != 0 && !Interrupted;) {
    size_t Begin = End - std::min(End, Width);
    PlaceFilter Places(Begin, std::exchange(End, Begin));
    std::string Text = candidate(Shrink, Places);
    if (Text.size() >= Smallest.size() ||
        llvm::errorToBool(parsePipeline(Text, "").takeError()))
      continue;
    Expected<bool> Fails = Test.failsAlike(Text);
    if (!Fails)
      return Fails.takeError();
    // The signal may be what the command has failed by.
    if (!*Fails || Interrupted)
      continue;
    if (Error Problem = keep(std::move(Text)))
      return Problem;
    End = std::min(End, countPlaces(Shrink));
  }
  return Error::success();
}

/// Every reduction gets its turn with large pieces before any tries small ones,
/// by when few places are left.
Error Reducer::reduce() {
  for (size_t Pieces = 1; !Interrupted;) {
    size_t SizeBefore = Smallest.size();
    bool OneByOne = true;
    for (Reduction Shrink : allReductions()) {
      size_t NumPlaces = countPlaces(Shrink);
      OneByOne &= NumPlaces <= Pieces;
      if (Error Problem =
              apply(Shrink, NumPlaces, llvm::divideCeil(NumPlaces, Pieces)))
        return Problem;
    }
    if (OneByOne && Smallest.size() == SizeBefore)
      break;
    if (!OneByOne && Smallest.size() > SizeBefore / 4 * 3)
      Pieces *= 2;
  }
  return Error::success();
}

Error run() {
  if (Error Clash = refuseToOverwrite(InputPaths{InputPath}, Output))
    return Clash;
  Expected<std::string> Text = readFile(InputPath);
  if (!Text)
    return Text.takeError();
  Reducer Search;
  if (Error Problem = Search.start(std::move(*Text)))
    return Problem;
  for (int Signal : {SIGINT, SIGTERM})
    std::signal(Signal, [](int) { Interrupted = true; });
  if (Error Problem = Search.reduce())
    return Problem;
  if (Error Problem = writeFile(Output, Search.smallest()))
    return Problem;
  return Interrupted ? makeError("interrupted; the text may shrink further")
                     : Error::success();
}

} // namespace

int main(int Argc, char **Argv) {
  parseCommandLine(
      Argc, Argv, "Shrinks a .nir file while a command keeps failing on it",
      "  nreduce -o small.nir big.nir nllc -verify-each {}\n"
      "  nreduce -match=mismatch big.nir nrun -compare=interp,valhall {}\n");
  return reportError("nreduce", run());
}
