// Valhall's opcodes, and what the instruction table says about each.

#ifndef NIR_TARGET_MALI_VALHALL_OPCODES_H
#define NIR_TARGET_MALI_VALHALL_OPCODES_H

#include "nir/Target/Mali/Valhall/Modifiers.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace nir::valhall {

enum class Opcode : uint16_t {
#define VALHALL_OP(Name, ...) Name,
#include "nir/Target/Mali/Valhall/Opcodes.def"
};

inline constexpr unsigned NumOpcodes = std::size({
#define VALHALL_OP(Name, ...) Opcode::Name,
#include "nir/Target/Mali/Valhall/Opcodes.def"
});
inline constexpr unsigned MaxSources = 4;

/// Where an instruction runs. All but the first three are messages. `VT` is a
/// varying load fused with a texture access; `None` costs no counted cycles.
enum class Unit : uint8_t { FMA, CVT, SFU, V, T, LS, VT, None };

/// What an instruction does, as far as ordering is concerned.
enum class OpClass : uint8_t {
  Arithmetic, ///< Depends on its own lane's sources alone.
  CrossLane,
  Nop,
  Branch,
  Discard,
  Barrier,
  Load,       ///< Through an address.
  BufferLoad, ///< Through the descriptor of a uniform or a storage buffer.
  ImageLoad,
  Store,
  AtomicUpdate,
  Address, ///< Reads a descriptor, and nothing that a shader can write.
  Attribute,
  Varying,
  Texture,
  Coverage, ///< ATEST and ZS_EMIT.
  Tile,
};

/// What arithmetic works on. A conversion has a float on at least one side.
enum class Domain : uint8_t { Integer, Float, Conversion };

/// Which part of a source is read. Digits name the half or byte that each lane
/// of the operation gets, lane 0 first. `None` is the identity or, for a source
/// narrower than its register, the lowest part.
// clang-format off
enum class Swizzle : uint8_t {
  None, H0, H1, B0, B1, B2, B3, W0,
  H00, H10, H11,
  B00, B10, B20, B30, B01, B11, B21, B31, B02, B12, B22, B32, B03, B13, B23, B33,
  B3210, B0101, B2323, B0000, B1111, B2222, B3333, B2301, B1032, B0011, B2233,
  And, LowBits,
  Reserved
};
// clang-format on

/// The set of swizzles that a source takes.
enum class Selector : uint8_t {
  None,
  Float32,  ///< H0 and H1 convert from fp16.
  Halves,   ///< H00, H10, H11.
  Int32,    ///< H0, H1 and B0-B3 extend.
  Int16,    ///< As `Halves`; ten byte pairs extend.
  Int8,     ///< The permutations of four bytes.
  Int64,    ///< H0, H1, B0-B3 and W0 extend.
  Half,     ///< H0, H1.
  Byte,     ///< B0-B3.
  TwoBytes, ///< All byte pairs.
  Amount,   ///< B00, B11, B22, B33: one byte, for every lane.
  Test,     ///< H0, H1: the half that a branch tests.
};

struct SourceInfo {
  uint8_t Position = 0; ///< Of the source's byte in the instruction word.
  uint8_t Words = 1;    ///< 2 for a register pair or a whole uniform slot.
  Selector Swizzles = Selector::None;
  uint8_t SwizzlePosition = 0;
  bool Signed = false; ///< Swizzles extend with the sign.
  bool AbsNeg = false;
  bool Not = false;
  bool TwoFloats = false; ///< `AbsNeg` acts on each half.

  /// The bits that select `S`, if this source takes it.
  std::optional<unsigned> encode(Swizzle S) const;
  /// What those bits select; may be `Reserved`.
  Swizzle decode(unsigned Bits) const;
  unsigned swizzleWidth() const;
  bool takes(Swizzle S) const { return encode(S).has_value(); }
};

/// How an instruction names the registers that it writes or stages.
enum class DataForm : uint8_t {
  None,
  Result,     ///< One register, with a write mask.
  Result64,   ///< A register pair.
  Reads,      ///< Staging input.
  Writes,     ///< Staging output.
  Exchanges,  ///< Staging input and output.
  FusedWrites ///< Staging output, counted as in `Exchanges`.
};

struct OpInfo {
  uint64_t Bits = 0;      ///< The opcode, and the default of every field.
  uint64_t Mask = 0;      ///< The bits that identify the opcode.
  uint64_t FieldMask = 0; ///< The bits that `Modifiers` may have.
  /// A hash of the mnemonic up to its dot.
  uint32_t Operation = 0;
  Unit RunsOn = Unit::None;
  OpClass Class = OpClass::Arithmetic;
  Domain WorksOn = Domain::Integer;
  DataForm Form = DataForm::None;
  uint8_t AccessBytes = 0;  ///< Of a load, store or atomic of fixed size.
  uint8_t ElementBits = 32; ///< Of each value that arithmetic works on.
  bool HasSlot = false;
  uint8_t NumSources = 0;
  uint8_t NumFields = 0;
  FieldId Fields[13] = {};
  SourceInfo Sources[MaxSources] = {};

  constexpr bool isMessage() const {
    return RunsOn != Unit::FMA && RunsOn != Unit::CVT && RunsOn != Unit::SFU;
  }
  constexpr bool needsFragments() const {
    return Class == OpClass::Varying || Class == OpClass::Discard ||
           Class == OpClass::Coverage || Class == OpClass::Tile;
  }
  constexpr bool readsStaging() const {
    return Form == DataForm::Reads || Form == DataForm::Exchanges;
  }
  /// Whether it has an ALU result or a staging output.
  constexpr bool writesRegisters() const {
    return Form != DataForm::None && Form != DataForm::Reads;
  }
  llvm::ArrayRef<FieldId> fields() const { return {Fields, NumFields}; }
  template <typename T> constexpr bool has(Field<T> F) const {
    for (unsigned I = 0; I < NumFields; ++I)
      if (Fields[I] == F.Id)
        return true;
    return false;
  }
};

extern const OpInfo OpTable[NumOpcodes];

inline const OpInfo &opInfo(Opcode Op) { return OpTable[unsigned(Op)]; }

/// Whether two opcodes differ at most in their type and size, as IADD.u32 and
/// IADD.v2s16 do.
inline bool isFormOf(Opcode Op, Opcode Other) {
  return opInfo(Op).Operation == opInfo(Other).Operation;
}

/// The form of `Op` that accesses that many bits, or works on values of that
/// size and the same sign. It must exist.
Opcode withSize(Opcode Op, unsigned Bits);

/// What a shift opcode does. It is arithmetic if source 0 is `Signed`.
struct ShiftForm {
  enum { And, Or, Xor } Logic;
  bool Left;

  template <typename T> constexpr T combine(T A, T B) const {
    return Logic == And ? A & B : Logic == Or ? A | B : A ^ B;
  }
};

ShiftForm shiftForm(Opcode Op);

/// "FADD.f32"
llvm::StringRef mnemonic(Opcode Op);
std::optional<Opcode> findOpcode(llvm::StringRef Mnemonic);
/// The opcode of an instruction word.
std::optional<Opcode> identifyOpcode(uint64_t Word);

/// A field of any type, for code that treats them all alike.
struct FieldInfo {
  Field<uint32_t> Raw;
  bool IsImmediate;
  bool IsSigned;
  /// A modifier's spellings as Fields.def lists them, or an immediate's label.
  llvm::StringLiteral Text;
  uint16_t LegalValues = 0; ///< Of a modifier, a bit each.
};

const FieldInfo &fieldInfo(FieldId Id);

} // namespace nir::valhall

#endif // NIR_TARGET_MALI_VALHALL_OPCODES_H
