// What passes run on, the record of its changes, and the analyses cached on it.
//
// Passes see const IR and change it through an editor, which counts each change
// by kind. An analysis declares the kinds that it reads, and a cached result
// is valid while those counters stand still. Nobody claims to preserve
// anything.

#ifndef NIR_IR_IRUNIT_H
#define NIR_IR_IRUNIT_H

#include "nir/IR/Support/Support.h"

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <string>

namespace nir {

class IRUnit;

/// A set of kinds of change.
enum class Change : uint8_t {
  None = 0,
  ControlFlow = 1 << 0, ///< Blocks, edges or their nesting.
  Insertion = 1 << 1,   ///< An instruction was added or moved.
  Removal = 1 << 2,     ///< An instruction was removed.
  Operand = 1 << 3,     ///< An instruction reads or writes something else.
  Attribute = 1 << 4,   ///< Flags, attributes or names.
  Interface = 1 << 5,   ///< Variables, functions, modes or constants around it.
  Anything = (1 << 6) - 1,
  AllButControlFlow = Anything & ~ControlFlow,
};

constexpr Change operator|(Change A, Change B) {
  return Change(uint8_t(A) | uint8_t(B));
}

/// One counter for each kind of change.
class ChangeRecord {
public:
  void note(Change Kinds) {
    for (unsigned Kind = 0; Kind != Counters.size(); ++Kind)
      Counters[Kind] += uint8_t(Kinds) >> Kind & 1;
  }

  /// Takes over the changes of a part that is erased, as changes of that kind.
  void inherit(const ChangeRecord &Part, Change Kind) {
    Counters[std::countr_zero(uint8_t(Kind))] += Part.stamp();
  }

  /// A number that grows whenever a change of one of those kinds is noted.
  uint64_t stamp(Change Kinds = Change::Anything) const {
    uint64_t Sum = 0;
    for (unsigned Kind = 0; Kind != Counters.size(); ++Kind)
      if (uint8_t(Kinds) >> Kind & 1)
        Sum += Counters[Kind];
    return Sum;
  }

private:
  std::array<uint64_t, 6> Counters{};
};

/// An analysis with its type erased. An analysis is a class of this form:
///
///   using Unit = Function;
///   static constexpr const char *Name = "dominance";
///   static constexpr Change Reads = Change::ControlFlow; // | Other::Reads
///   explicit Dominance(const Function &F);
///   void print(raw_ostream &OS, const Function &F) const;
///
/// `print` must show the whole result: checking compares results by their text.
struct AnalysisInfo {
  const char *Name;
  Change Reads;
  std::shared_ptr<const void> (*Compute)(const IRUnit &);
  void (*Print)(const void *Result, raw_ostream &, const IRUnit &);
};

template <typename Analysis>
inline constexpr AnalysisInfo InfoOf = {
    Analysis::Name, Analysis::Reads,
    [](const IRUnit &U) -> std::shared_ptr<const void> {
      return std::make_shared<const Analysis>(
          static_cast<const typename Analysis::Unit &>(U));
    },
    [](const void *Result, raw_ostream &OS, const IRUnit &U) {
      static_cast<const Analysis *>(Result)->print(
          OS, static_cast<const typename Analysis::Unit &>(U));
    }};

/// Ends the program: a pass read an analysis that its own edits had spoiled.
[[noreturn, gnu::cold]] void reportStaleAnalysis(const AnalysisInfo &Info,
                                                 const IRUnit &Unit);

template <typename Analysis, Change Edits = Change::None> class AnalysisHandle;
/// What `IRUnit::snapshot` returns.
template <typename Analysis, Change Edits = Change::AllButControlFlow>
using Snapshot = AnalysisHandle<Analysis, Edits>;

/// A pipeline, shader, function or machine function.
class IRUnit {
public:
  IRUnit() = default;
  IRUnit(const IRUnit &) = delete;
  IRUnit &operator=(const IRUnit &) = delete;
  virtual ~IRUnit();

  /// How messages refer to it, such as "function 'main' of the vertex shader".
  virtual std::string label() const = 0;
  /// Prints text that parses back. It must not depend on ids or addresses.
  virtual void print(raw_ostream &OS) const = 0;
  /// Checks what is not part of any child.
  virtual Error verifyOwnPart() const = 0;
  /// Hashes the same part, so that any change to it shows; see Fingerprint.h.
  virtual uint64_t fingerprintOwnPart() const = 0;
  virtual void forEachChild(function_ref<void(const IRUnit &)>) const {}

  /// What `print` writes.
  std::string text() const;
  /// Checks this unit and everything in it.
  Error verify() const;

  const ChangeRecord &changes() const { return Changes; }
  /// A number that grows whenever the unit or anything in it is edited.
  uint64_t totalChanges() const;

  /// The current result of an analysis, computed if need be. The handle checks
  /// on each access that the IR has not changed under it.
  template <typename Analysis> AnalysisHandle<Analysis> get() const {
    return AnalysisHandle<Analysis>(*this);
  }

  /// The result as it is now, for a pass that wants it while making changes of
  /// those kinds. Checking fails the pass if it is used after any other change
  /// that spoils it, or is asked about something that it has never seen.
  template <typename Analysis, Change Edits = Change::AllButControlFlow>
  Snapshot<Analysis, Edits> snapshot() const {
    return Snapshot<Analysis, Edits>(*this);
  }
  /// Leaves word for checking that a snapshot was misused.
  void noteStaleSnapshot(const char *Analysis, const char *How) const {
    Checked.StaleAnalysis = Analysis;
    Checked.StaleUse = How;
  }

  /// The current result of an analysis that is chosen at run time.
  std::shared_ptr<const void> lookUp(const AnalysisInfo &Info) const;

protected:
  /// For editors alone.
  void note(Change Kinds) { Changes.note(Kinds); }
  /// Keeps `totalChanges` from falling back to an earlier value.
  void noteErased(const IRUnit &Child) {
    Changes.inherit(Child.Changes, Change::Interface);
  }

private:
  friend class PassCheck;
  friend class PassInstruments;

  struct CachedAnalysis {
    const AnalysisInfo *Info = nullptr;
    std::shared_ptr<const void> Result;
    uint64_t Stamp = 0;
    /// The stamp of all kinds when it was last computed or checked.
    uint64_t KnownRightAt = 0;
    unsigned Computations = 0;
    unsigned Reuses = 0;
  };

  /// What checking last saw, so that it need not repeat itself.
  struct CheckRecord {
    uint64_t Stamp = ~uint64_t(0);
    uint64_t Fingerprint = 0;
    /// Of the unit and its children, when its own part was found valid.
    uint64_t VerifiedState = 0;
    /// Of all the other units, when its analyses were checked.
    uint64_t Surroundings = 0;
    const char *StaleAnalysis = nullptr, *StaleUse = nullptr;
  };

  bool isValid(const CachedAnalysis &Entry) const {
    return Entry.Result && Entry.Stamp == Changes.stamp(Entry.Info->Reads);
  }

  ChangeRecord Changes;
  mutable SmallVector<CachedAnalysis, 6> Cache;
  mutable CheckRecord Checked;
};

/// Checked access to an analysis, which outlasts changes of the kinds `Edits`.
template <typename Analysis, Change Edits> class AnalysisHandle {
public:
  /// Holds nothing.
  AnalysisHandle() = default;
  explicit AnalysisHandle(const IRUnit &Unit)
      : Result(std::static_pointer_cast<const Analysis>(
            Unit.lookUp(InfoOf<Analysis>))),
        Unit(&Unit), Stamp(stampNow()) {}

  explicit operator bool() const { return bool(Result); }
  const Analysis *operator->() const { return &**this; }
  const Analysis &operator*() const {
    if (stampNow() != Stamp) [[unlikely]] {
      if (Edits == Change::None)
        reportStaleAnalysis(InfoOf<Analysis>, *Unit);
      Unit->noteStaleSnapshot(
          Analysis::Name, "used after a kind of change that was not declared");
    }
    return *Result;
  }

private:
  uint64_t stampNow() const {
    return Unit->changes().stamp(
        Change(uint8_t(Analysis::Reads) & ~uint8_t(Edits)));
  }

  std::shared_ptr<const Analysis> Result;
  const IRUnit *Unit = nullptr;
  uint64_t Stamp = 0;
};

} // namespace nir

#endif // NIR_IR_IRUNIT_H
