// Passes, and the one way to run them.

#ifndef NIR_IR_PASS_H
#define NIR_IR_PASS_H

#include "nir/IR/IRUnit.h"

#include <type_traits>

namespace nir {

class PassInstruments;
class PassRunner;

struct PassInfo {
  const char *Name;
  const char *Summary;
  /// The names of its integer parameters, separated by spaces.
  const char *Parameters = "";
  /// What follows cannot work without it, so bisection never skips it.
  bool Required = false;
};

/// `name=value` in `-passes='unroll<max-trips=4>'`.
struct PassParameter {
  StringRef Name;
  int64_t Value;
};

/// What a running pass may ask for, besides its editor.
class PassContext {
public:
  PassContext(PassRunner &Runner, const PassInfo &Info,
              ArrayRef<PassParameter> Parameters)
      : Runner(Runner), Info(Info), Parameters(Parameters) {}

  int64_t parameter(StringRef Name, int64_t Default) const;

  /// Runs other passes, and holds settings such as the target's costs.
  PassRunner &runner() const { return Runner; }

  /// Refuses the input. The pass should return; no further pass runs.
  void fail(Error Cause) const;

  bool wantsRemarks() const;
  /// Tells the user, if asked, what the pass did or why it could not.
  void remark(const Twine &Message) const;

private:
  PassRunner &Runner;
  const PassInfo &Info;
  ArrayRef<PassParameter> Parameters;
};

/// A named function over an editor. It returns nothing: progress is read off
/// the change record. Only a PassRunner can call it.
///
///   constinit const FunctionPass nir::DeadCodeElimination{
///       {"dce", "Remove instructions that nothing depends on"}, run};
template <typename Editor> class Pass {
public:
  constexpr Pass(PassInfo Info, void (*Body)(Editor &))
      : Info(Info), PlainBody(Body) {}
  constexpr Pass(PassInfo Info, void (*Body)(Editor &, PassContext &))
      : Info(Info), BodyWithContext(Body) {}

  const PassInfo &info() const { return Info; }

private:
  friend class PassRunner;

  PassInfo Info;
  void (*PlainBody)(Editor &) = nullptr;
  void (*BodyWithContext)(Editor &, PassContext &) = nullptr;
};

/// Runs passes under whatever checking, printing and timing was asked for.
/// After a failure it runs nothing more, so a pipeline is a plain list of calls
/// with one `takeError` at the end.
///
/// An editor has `unit()`, and `forEachChild(Fn)` if it has editors below it.
class PassRunner {
public:
  /// `Instruments`, if given, must outlive the runner.
  explicit PassRunner(PassInstruments *Instruments = nullptr)
      : Instruments(Instruments) {}

  /// Runs a pass on the editor's unit, or on each part of it that is of the
  /// pass's kind. Returns whether anything changed.
  template <typename PassEditor, typename Editor>
  bool run(const Pass<PassEditor> &P, Editor &&Edit,
           ArrayRef<PassParameter> Parameters = {}) {
    return runOn(P, Edit, Parameters);
  }

  /// Runs a pass that has state of its own, given as a closure that edits
  /// `Unit`.
  bool run(const PassInfo &Info, const IRUnit &Unit,
           function_ref<void(PassContext &)> Body,
           ArrayRef<PassParameter> Parameters = {});

  /// Makes a value, which must outlive its use, known to passes by its type.
  template <typename Setting> void provide(const Setting &Value) {
    Settings.push_back({&SettingKey<Setting>, &Value});
  }

  /// The last value provided of that type, or a default one.
  template <typename Setting> const Setting &setting() const {
    for (const auto &Entry : llvm::reverse(Settings))
      if (Entry.first == &SettingKey<Setting>)
        return *static_cast<const Setting *>(Entry.second);
    static const Setting Default{};
    return Default;
  }

  /// Whether checking is on, for checks that do not belong to a verifier.
  bool isVerifying() const;

  void fail(Error Cause);
  /// Whether passes are being skipped, after a failure or `-stop-after`.
  bool halted() const { return Failed || Stopped; }
  /// Whether the pass named by `-stop-after` has run.
  bool stopped() const { return Stopped; }
  /// Goes on after `-stop-after`, with the next machine function.
  void resume() { Stopped = false; }
  /// Undoes `resume`, once every function has had its turn.
  void stop() { Stopped = true; }
  /// The first failure, after which the runner can be used again.
  Error takeError();

private:
  friend class PassContext;

  template <typename Setting> static constexpr char SettingKey = 0;

  /// A small shader has hundreds of passes run on it, so without instruments
  /// this makes no indirect call but that of the pass.
  template <typename PassEditor, typename Editor>
  [[gnu::noinline]] bool runOn(const Pass<PassEditor> &P, Editor &Edit,
                               ArrayRef<PassParameter> Parameters) {
    if (Instruments || halted()) [[unlikely]]
      return run(
          P.Info, Edit.unit(),
          [&](PassContext &Context) { invoke(P, Edit, Context); }, Parameters);
    const uint64_t Before = totalChanges(Edit);
    PassContext Context(*this, P.Info, Parameters);
    invoke(P, Edit, Context);
    return totalChanges(Edit) != Before;
  }

  template <typename Editor> static uint64_t totalChanges(Editor &Edit) {
    uint64_t Total = Edit.unit().changes().stamp();
    auto Add = [&](auto &Child) { Total += totalChanges(Child); };
    if constexpr (requires { Edit.forEachChild(Add); })
      Edit.forEachChild(Add);
    return Total;
  }

  template <typename PassEditor, typename Editor>
  void invoke(const Pass<PassEditor> &P, Editor &Edit, PassContext &Context) {
    if constexpr (!std::is_same_v<PassEditor, Editor>)
      Edit.forEachChild([&](auto &Child) {
        if (!Failed)
          invoke(P, Child, Context);
      });
    else if (P.PlainBody)
      P.PlainBody(Edit);
    else
      P.BodyWithContext(Edit, Context);
  }

  PassInstruments *Instruments;
  SmallVector<std::pair<const void *, const void *>, 4> Settings;
  std::string Failure;
  unsigned Depth = 0;
  bool Failed = false;
  bool Stopped = false;
};

} // namespace nir

#endif // NIR_IR_PASS_H
