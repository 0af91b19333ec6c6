// The interpreter's values: for one lane, and for a whole subgroup.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_REGISTER_H
#define NIR_LIB_EXECUTION_INTERPRETER_REGISTER_H

#include "nir/Execution/Lanes.h"
#include "nir/Execution/Word.h"

namespace nir::exec {

/// A value in the `FlowGraph`; 0 for one that no input has a part in.
using FlowNode = uint64_t;

/// A value of up to 64 bits, with a bound as in `Word`. Values have no type, so
/// a finite bound means: read as a float of its size, it is within this.
struct Datum {
  uint64_t Bits = 0;
  float Bound = 0;
  /// If not zero, the value as a whole is unknown, but it is two 16-bit floats
  /// that are each within this.
  float HalvesBound = 0;

  static Datum of(Word W) { return {W.Bits, W.Bound}; }
  static Datum unknown(uint64_t Bits = 0) { return {Bits, Unbounded}; }
  Word word() const { return {static_cast<uint32_t>(Bits), Bound}; }
  bool isExact() const { return Bound == 0; }
  bool isKnown() const { return Bound < Unbounded; }
};

struct Register {
  std::array<uint64_t, MaxLanes> Bits = {};
  /// Meaningless for exact lanes, and for most unknown ones.
  std::array<float, MaxLanes> Bounds = {};
  LaneMask Inexact = AllLanes;
  /// A subset of `Inexact`.
  LaneMask Unknown = AllLanes;
  /// A subset of `Unknown`, whose `Bounds` are those of their halves.
  LaneMask Halves = 0;
  /// Only tracing sets it.
  FlowNode Origin = 0;

  Datum get(unsigned Lane) const {
    if (!(Inexact >> Lane & 1))
      return {Bits[Lane], 0};
    if (!(Unknown >> Lane & 1))
      return {Bits[Lane], Bounds[Lane]};
    return {Bits[Lane], Unbounded, Halves >> Lane & 1 ? Bounds[Lane] : 0};
  }
  void set(unsigned Lane, Datum Value) {
    Bits[Lane] = Value.Bits;
    setBound(Lane, Value.Bound);
    if (Value.HalvesBound > 0) {
      Bounds[Lane] = Value.HalvesBound;
      Halves |= laneBit(Lane);
    }
  }
  void setBound(unsigned Lane, float Bound) {
    Bounds[Lane] = Bound;
    Halves &= ~laneBit(Lane);
    Inexact = (Inexact & ~laneBit(Lane)) | (Bound != 0) << Lane;
    Unknown = (Unknown & ~laneBit(Lane)) | (Bound == Unbounded) << Lane;
  }
  void trust(LaneMask Lanes) {
    Inexact &= ~Lanes;
    Unknown &= ~Lanes;
    Halves &= ~Lanes;
  }
  void forget(LaneMask Lanes) {
    Inexact |= Lanes;
    Unknown |= Lanes;
    Halves &= ~Lanes;
  }
  /// Gives `Lanes` one exact value.
  void fill(LaneMask Lanes, uint64_t Value) {
    if (Lanes == AllLanes)
      Bits.fill(Value);
    else
      for (unsigned Lane : LanesOf(Lanes))
        Bits[Lane] = Value;
    trust(Lanes);
  }
  void assign(LaneMask Lanes, const Register &From) {
    if (Lanes == AllLanes) {
      Bits = From.Bits;
      if (From.Inexact != From.Unknown || From.Halves)
        Bounds = From.Bounds;
    } else {
      for (unsigned Lane : LanesOf(Lanes)) {
        Bits[Lane] = From.Bits[Lane];
        Bounds[Lane] = From.Bounds[Lane];
      }
    }
    Inexact = (Inexact & ~Lanes) | (From.Inexact & Lanes);
    Unknown = (Unknown & ~Lanes) | (From.Unknown & Lanes);
    Halves = (Halves & ~Lanes) | (From.Halves & Lanes);
  }
  /// The lanes whose bits are `Value`.
  LaneMask equalTo(uint64_t Value) const {
    unsigned Lanes = 0;
    for (unsigned Lane = 0; Lane < MaxLanes; ++Lane)
      Lanes |= unsigned{Bits[Lane] == Value} << Lane;
    return Lanes;
  }
  /// The lanes whose bits are those of `Other`.
  LaneMask sameAs(const Register &Other) const {
    unsigned Lanes = 0;
    for (unsigned Lane = 0; Lane < MaxLanes; ++Lane)
      Lanes |= unsigned{Bits[Lane] == Other.Bits[Lane]} << Lane;
    return Lanes;
  }
  /// Whether `Lanes`, of which there are some, have one value and one bound.
  bool isAlike(LaneMask Lanes) const {
    unsigned First = *LanesOf(Lanes);
    LaneMask Bounded = Lanes & Inexact;
    if ((Lanes & Unknown) || (Bounded && Bounded != Lanes))
      return false;
    for (unsigned Lane : LanesOf(Lanes))
      if (Bits[Lane] != Bits[First] ||
          (Bounded && Bounds[Lane] != Bounds[First]))
        return false;
    return true;
  }
  /// Gives `Lanes` the value and bound of lane `From`.
  void spread(unsigned From, LaneMask Lanes) {
    for (unsigned Lane : LanesOf(Lanes)) {
      Bits[Lane] = Bits[From];
      Bounds[Lane] = Bounds[From];
    }
    for (LaneMask *Mask : {&Inexact, &Unknown, &Halves})
      *Mask = *Mask >> From & 1 ? *Mask | Lanes : *Mask & ~Lanes;
  }
  /// Whether `Lanes`, of which there are some, have one exact value.
  bool isUniform(LaneMask Lanes) const {
    return !(Lanes & (Inexact | ~equalTo(Bits[*LanesOf(Lanes)])));
  }
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_REGISTER_H
