// What the layout of the uniforms must know so that a pilot can store its
// results from the registers in which it makes them.

#ifndef NIR_LIB_TARGET_MALI_ABI_PILOTSTORES_H
#define NIR_LIB_TARGET_MALI_ABI_PILOTSTORES_H

#include "nir/IR/Support/Support.h"

#include <array>

namespace nir {
class Function;
} // namespace nir

namespace nir::mali {

/// The number of a word that the pilot leaves.
using ResultId = uint32_t;
constexpr ResultId NoResult = ~0U;

/// Where a result comes from. A *row* is the results of one instruction, which
/// arrive in consecutive registers; any other result can be put anywhere.
struct ResultOrigin {
  static constexpr uint32_t NoRow = ~0U;

  uint32_t Row = NoRow;
  /// When it is made, as a position in the pilot.
  uint32_t Made = 0;
  /// The result in the other register of its aligned pair.
  ResultId Sibling = NoResult;
  /// Failing that, when the pilot is done with that register.
  uint32_t SiblingFree = 0;
  /// Its place in the row.
  uint8_t Lane = 0;
  /// Whether the row takes registers of a second pair.
  bool HasTwoPairs = false;

  bool isInRow() const { return Row != NoRow; }
};

class ResultOrigins {
public:
  ResultOrigins() = default;
  explicit ResultOrigins(const Function &Pilot);

  const ResultOrigin &operator[](ResultId Result) const {
    return Result < Origins.size() ? Origins[Result] : Unknown;
  }

private:
  SmallVector<ResultOrigin, 128> Origins;
  ResultOrigin Unknown;
};

/// The results in the two words of a uniform slot.
using SlotResults = std::array<ResultId, 2>;

/// Results for consecutive uniform words.
struct PilotStore {
  uint8_t FirstWord;
  uint8_t Length;
  std::array<ResultId, 4> Results;
};

struct PilotLayout {
  /// The slots that hold any result, in their new order.
  SmallVector<uint8_t, 64> Order;
  SmallVector<PilotStore, 32> Stores;
};

/// Puts slots side by side if one store can fill both without copies that they
/// would not need alone. They are numbered from `FirstSlot`, which is even.
PilotLayout layOutPilotStores(ArrayRef<SlotResults> Slots,
                              const ResultOrigins &Origins, unsigned FirstSlot);

} // namespace nir::mali

#endif // NIR_LIB_TARGET_MALI_ABI_PILOTSTORES_H
