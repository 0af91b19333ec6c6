// The values of specialization constants, as users write them.

#ifndef NIR_INPUTS_SPECSETTINGS_H
#define NIR_INPUTS_SPECSETTINGS_H

#include "nir/IR/Type.h"

#include <string>
#include <vector>

namespace nir {

/// `ID=VALUE` as it was written. What it means depends on the constant's type.
struct SpecSetting {
  enum class Form : uint8_t { Decimal, Hexadecimal, Boolean, Real };

  /// For messages.
  std::string Place;
  uint32_t Id = 0;
  Form Written = Form::Decimal;
  bool IsNegative = false;
  uint64_t Magnitude = 0;
  /// The magnitude, if it has a point or an exponent.
  double Real = 0;

  /// A whole number gives the bits, and one with a point the value. What does
  /// not fit is refused.
  Expected<uint64_t> bitsFor(const SpecConstant &Constant) const;
};

/// `Place` is kept for later messages; a failure here does not name it.
Expected<SpecSetting> parseSpecSetting(StringRef Text, const Twine &Place);

/// A spec.txt: one `ID=VALUE` on each line that is not blank or a `#` comment.
Expected<std::vector<SpecSetting>> parseSpecFile(StringRef Text,
                                                 StringRef FileName);

} // namespace nir

#endif // NIR_INPUTS_SPECSETTINGS_H
