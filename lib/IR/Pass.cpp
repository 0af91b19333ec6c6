#include "nir/IR/Pass.h"

#include "nir/IR/PassInstruments.h"

using namespace nir;

int64_t PassContext::parameter(StringRef Name, int64_t Default) const {
  assert(StringRef(Info.Parameters).contains(Name) && "undeclared parameter");
  for (const PassParameter &Parameter : Parameters)
    if (Parameter.Name == Name)
      return Parameter.Value;
  return Default;
}

void PassContext::fail(Error Cause) const { Runner.fail(std::move(Cause)); }

bool PassContext::wantsRemarks() const {
  return Runner.Instruments && Runner.Instruments->options().Remarks;
}

void PassContext::remark(const Twine &Message) const {
  if (wantsRemarks())
    Runner.Instruments->log()
        << "remark: " << Info.Name << ": " << Message << '\n';
}

bool PassRunner::run(const PassInfo &Info, const IRUnit &Unit,
                     function_ref<void(PassContext &)> Body,
                     ArrayRef<PassParameter> Parameters) {
  if (halted())
    return false;
  uint64_t Before = Unit.totalChanges();
  PassContext Context(*this, Info, Parameters);
  if (!Instruments) {
    Body(Context);
    return Unit.totalChanges() != Before;
  }

  ++Depth;
  fail(Instruments->observe(Info, Unit, [&] {
    Body(Context);
    return !Failed;
  }));
  // A pass that runs others relies on them, so only the outermost can stop.
  if (--Depth == 0 && Instruments->options().StopAfter == Info.Name)
    Stopped = true;
  return Unit.totalChanges() != Before;
}

bool PassRunner::isVerifying() const {
  return Instruments && Instruments->options().Verify;
}

void PassRunner::fail(Error Cause) {
  if (!Cause)
    return;
  std::string Message = llvm::toString(std::move(Cause));
  if (!Failed)
    Failure = std::move(Message);
  Failed = true;
}

Error PassRunner::takeError() {
  if (!std::exchange(Failed, false))
    return Error::success();
  return makeError(Failure);
}
