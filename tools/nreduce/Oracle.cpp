// Runs the user's command on candidates.

#include "Oracle.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/Support/Program.h"

#include <chrono>

using namespace nir;

/// Stands for a time-out, to which LLVM gives the same status as to a crash.
constexpr int TimedOut = -3;

Error Oracle::setUp(ArrayRef<std::string> Command, StringRef Wanted,
                    unsigned Seconds) {
  Match = Wanted;
  Timeout = Seconds;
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
  return Error::success();
}

Expected<int> Oracle::statusOn(StringRef Text) {
  if (Error Problem = llvm::joinErrors(writeFile(Candidate.path(), Text),
                                       writeFile(Log.path(), "")))
    return Problem;
  ++NumRuns;
  std::string Message;
  bool FailedToStart = false;
  int Status = llvm::sys::ExecuteAndWait(Program, Arguments, {},
                                         {StringRef(), Log.path(), Log.path()},
                                         Timeout, 0, &Message, &FailedToStart);
  if (FailedToStart)
    return makeError(Program + ": " + Message);
  Expected<std::string> Printed = readFile(Log.path());
  if (!Printed)
    return Printed.takeError();
  if (!StringRef(*Printed).contains(Match))
    return 0;
  return StringRef(Message).contains("timed out") ? TimedOut : Status;
}

Expected<bool> Oracle::learnFailure(StringRef Text) {
  using namespace std::chrono;
  auto Start = steady_clock::now();
  if (Error Problem = statusOn(Text).moveInto(Failure))
    return Problem;
  // A smaller input that takes far longer has become an endless loop.
  auto Ample =
      duration_cast<seconds>(10 * (steady_clock::now() - Start) + 5s).count();
  Timeout = std::min<uint64_t>(Timeout, Ample);
  return Failure != 0;
}

Expected<bool> Oracle::failsAlike(StringRef Text) {
  // The two greatest keys are the set's own.
  if (!Tried.insert(static_cast<uint64_t>(llvm::hash_value(Text)) >> 1).second)
    return false;
  Expected<int> Status = statusOn(Text);
  if (!Status)
    return Status.takeError();
  return *Status == Failure;
}
