#include "nir/IR/Support.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace nir;

Error nir::makeError(const Twine &Message) {
  return llvm::make_error<llvm::StringError>(Message,
                                             llvm::inconvertibleErrorCode());
}

Error nir::within(const Twine &Place, Error Cause) {
  if (!Cause)
    return Error::success();
  return makeError(Place + ": " + llvm::toString(std::move(Cause)));
}

Error nir::makeErrorAt(StringRef FileName, StringRef Text, const char *Position,
                       const Twine &Message) {
  llvm::SourceMgr Sources;
  Sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(Text, FileName,
                                       /*RequiresNullTerminator=*/false),
      llvm::SMLoc());
  std::string Rendered;
  llvm::raw_string_ostream OS(Rendered);
  Sources
      .GetMessage(llvm::SMLoc::getFromPointer(Position),
                  llvm::SourceMgr::DK_Error, Message)
      .print(nullptr, OS, /*ShowColors=*/false);
  return makeError(StringRef(OS.str()).rtrim('\n'));
}

std::string nir::suggestion(StringRef Name, ArrayRef<StringRef> Candidates) {
  unsigned BestDistance = Name.size() / 3 + 2;
  StringRef Best;
  for (StringRef Candidate : Candidates) {
    unsigned Distance = Name.edit_distance(Candidate, true, BestDistance);
    if (Distance < BestDistance) {
      BestDistance = Distance;
      Best = Candidate;
    }
  }
  return Best.empty() ? "" : ("; did you mean '" + Best + "'?").str();
}
