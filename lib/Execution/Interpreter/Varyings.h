// What one stage hands to the next, for a vertex or a patch.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_VARYINGS_H
#define NIR_LIB_EXECUTION_INTERPRETER_VARYINGS_H

#include "Arithmetic.h"
#include "Program.h"

namespace nir::exec {

/// Values by location and component, or by built-in. All start undefined.
class Varyings {
public:
  Datum read(const InterfaceScalar &Input) const {
    Datum Value = at(slotOf(Input.Decor.Builtin, Input.Decor.Location,
                            Input.Decor.Component));
    Value.Bits &= maskOfSize(Input.BitSize);
    return atDeclaredPrecision(Input, Value);
  }
  Word read(BuiltIn Which, unsigned Component = 0) const {
    return at(slotOf(Which, 0, Component)).word();
  }

  void write(const InterfaceScalar &Output, Datum Value) {
    size_t Slot = slotOf(Output.Decor.Builtin, Output.Decor.Location,
                         Output.Decor.Component);
    Slots.resize(std::max(Slots.size(), Slot + 1), Datum::unknown());
    Slots[Slot] = atDeclaredPrecision(Output, Value);
  }

  static Datum atDeclaredPrecision(const InterfaceScalar &S, Datum Value) {
    return S.MayNarrow && S.isFloat() && S.BitSize == 32 ? relaxPrecision(Value)
                                                         : Value;
  }

private:
  /// Those up to the tessellation levels can be passed on, with this many
  /// components each.
  static constexpr size_t NumBuiltIns = size_t(BuiltIn::TessLevelInner) + 1;
  static constexpr size_t BuiltInSize = 8;

  static size_t slotOf(BuiltIn Which, int32_t Location, unsigned Component) {
    if (Which == BuiltIn::None)
      return (NumBuiltIns + 1) * BuiltInSize + 4 * std::max(Location, 0) +
             Component;
    return std::min(size_t(Which), NumBuiltIns) * BuiltInSize +
           Component % BuiltInSize;
  }
  Datum at(size_t Slot) const {
    return Slot < Slots.size() ? Slots[Slot] : Datum::unknown();
  }

  std::vector<Datum> Slots;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_VARYINGS_H
