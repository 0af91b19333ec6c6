// A quick hash of the IR as it lies in memory, addresses included. Checking
// compares it before and after a pass, to see whether anything at all changed.

#ifndef NIR_IR_VERIFIER_FINGERPRINT_H
#define NIR_IR_VERIFIER_FINGERPRINT_H

#include "nir/IR/Support/Support.h"

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace nir {

/// Each step is one to one, so a change to a single word always shows.
class Fingerprint {
public:
  /// Numbers, enumerators or pointers.
  template <typename... Ts> void add(Ts... Words) {
    ((State = (std::rotl(State, 27) ^ uint64_t(Words)) * Mixer), ...);
  }
  template <typename T> void addAll(ArrayRef<T> Words) {
    add(Words.size());
    for (T Word : Words)
      add(Word);
  }
  void addText(StringRef Text) {
    addAll(ArrayRef<char>(Text.data(), Text.size()));
  }
  /// All the bits of an object without padding.
  template <typename T> void addImage(const T &Object) {
    static_assert(std::has_unique_object_representations_v<T>);
    for (uint64_t Word :
         std::bit_cast<std::array<uint64_t, sizeof(T) / 8>>(Object))
      add(Word);
  }

  uint64_t value() const { return State; }

private:
  static constexpr uint64_t Mixer = 0x9e3779b97f4a7c15;

  uint64_t State = Mixer;
};

} // namespace nir

#endif // NIR_IR_VERIFIER_FINGERPRINT_H
