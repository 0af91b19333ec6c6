// The command that says whether a candidate still fails.

#ifndef NIR_TOOLS_NREDUCE_ORACLE_H
#define NIR_TOOLS_NREDUCE_ORACLE_H

#include "nir/Inputs/Files.h"
#include "nir/ToolSupport/OutputFiles.h"

#include "llvm/ADT/DenseSet.h"

namespace nir {

class Oracle {
public:
  /// `{}` in the command stands for the file. It must also print `Match`.
  Error setUp(ArrayRef<std::string> Command, StringRef Match, unsigned Timeout);

  /// Notes how the command fails on the input. Returns whether it does.
  Expected<bool> learnFailure(StringRef Text);
  /// Whether it fails in that way on this text too.
  Expected<bool> failsAlike(StringRef Text);
  unsigned numRuns() const { return NumRuns; }

private:
  /// The exit status, or 0 if the command does not print what it should.
  Expected<int> statusOn(StringRef Text);

  ScratchFile Candidate, Log;
  std::string Program;
  std::vector<StringRef> Arguments;
  StringRef Match;
  unsigned Timeout = 0;
  int Failure = 0;
  unsigned NumRuns = 0;
  /// The hashes of the texts that have been tried.
  llvm::DenseSet<uint64_t> Tried;
};

} // namespace nir

#endif // NIR_TOOLS_NREDUCE_ORACLE_H
