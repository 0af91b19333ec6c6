// Turns the rows of Opcodes.def and Fields.def into constant tables.

#include "nir/Target/Mali/Valhall/Opcodes.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>

namespace nir::valhall {
namespace {

constexpr uint16_t legalValues(std::string_view Spellings) {
  unsigned Legal = 1, Value = 0;
  for (char C : Spellings) {
    if (C == '|')
      Legal |= 1u << ++Value;
    else if (C == '-')
      Legal &= ~(1u << Value);
  }
  return Legal;
}

constexpr FieldInfo FieldTable[] = {
#define VALHALL_MODIFIER(Name, Type, Position, Width, Default, Spellings)      \
  {{FieldId::Name, Position, Width, Default},                                  \
   false,                                                                      \
   false,                                                                      \
   Spellings,                                                                  \
   legalValues(Spellings)},
#define VALHALL_IMMEDIATE(Name, Type, Position, Width, Label)                  \
  {{FieldId::Name, Position, Width, 0}, true, std::is_signed_v<Type>, Label},
#include "nir/Target/Mali/Valhall/Fields.def"
};

constexpr unsigned PrimaryPosition = 48;
constexpr unsigned NumPrimaries = 512;

constexpr unsigned primaryOf(uint64_t Word) {
  return (Word >> PrimaryPosition) % NumPrimaries;
}

constexpr uint32_t hashMnemonic(std::string_view Text) {
  uint32_t Hash = 0;
  for (char C : Text)
    Hash = Hash * 31 + uint8_t(C);
  return Hash;
}

/// The vocabulary of Opcodes.def.
namespace row {

using enum OpClass;
using enum FieldId;

// Encodings: a primary opcode and, for many, a secondary one.

struct Encoding {
  uint64_t Bits = 0;
  uint64_t Mask = 0;
  uint8_t AccessBytes = 0;
};

constexpr Encoding bits(uint64_t Value, unsigned Position, uint64_t Mask) {
  return {Value << Position, Mask << Position};
}
constexpr Encoding operator|(Encoding A, Encoding B) {
  return {A.Bits | B.Bits, A.Mask | B.Mask,
          uint8_t(A.AccessBytes | B.AccessBytes)};
}
constexpr Encoding op(unsigned Primary, Encoding Secondary = {}) {
  return bits(Primary, PrimaryPosition, NumPrimaries - 1) | Secondary;
}
constexpr Encoding unary(unsigned Value) { return bits(Value, 16, 31); }
constexpr Encoding binary(unsigned Value) { return bits(Value, 16, 15); }
constexpr Encoding ternary(unsigned Value) { return bits(Value, 24, 3); }
constexpr Encoding image(unsigned Value) { return bits(Value, 37, 3); }
constexpr Encoding shift(unsigned Direction, unsigned Logic) {
  return bits(Direction, 32, 7) | ternary(Logic);
}
constexpr Encoding stores(unsigned Size) {
  unsigned Code = Size <= 32 ? Size / 8 - 1 : Size == 48 ? 4 : Size / 32 + 3;
  return bits(Code, 27, 7) | Encoding{0, 0, uint8_t(Size / 8)};
}
/// A load of more than a word has one legal value in its lane field.
constexpr Encoding loads(unsigned Size) {
  if (Size <= 32)
    return stores(Size);
  return stores(Size) | bits(Size == 48 ? 4 : Size == 96 ? 6 : 7, 36, 7);
}

// Sources. The swizzle's position depends on which source it is.

struct Operand {
  SourceInfo Info;
  std::array<uint8_t, 3> SwizzlePositions = {};
};

constexpr Operand floating(Selector Swizzles, bool AbsNeg, bool TwoFloats) {
  return {{.Swizzles = Swizzles, .AbsNeg = AbsNeg, .TwoFloats = TwoFloats},
          {28, 26, 24}};
}
constexpr Operand integer(Selector Swizzles, bool Signed = false) {
  uint8_t Words = Swizzles == Selector::Int64 ? 2 : 1;
  return {{.Words = Words, .Swizzles = Swizzles, .Signed = Signed}, {36, 26}};
}

constexpr Operand Word{};
constexpr Operand Pair{{.Words = 2}};
constexpr Operand Bits{{.Not = true}};
constexpr Operand Bits64{{.Words = 2, .Not = true}};
constexpr Operand F32 = floating(Selector::Float32, true, false);
constexpr Operand F32NoSign = floating(Selector::Float32, false, false);
constexpr Operand OnlyF32 = floating(Selector::None, true, false);
constexpr Operand V2F16 = floating(Selector::Halves, true, true);
constexpr Operand OnlyV2F16 = floating(Selector::None, true, true);
constexpr Operand F16 = floating(Selector::Half, true, true);
constexpr Operand Halves = floating(Selector::Halves, false, false);
constexpr Operand Half{{.Swizzles = Selector::Half}, {28, 26}};
constexpr Operand Byte{{.Swizzles = Selector::Byte}, {28}};
constexpr Operand PackedByte{{.Swizzles = Selector::Byte}, {38, 36}};
constexpr Operand Test{{.Swizzles = Selector::Test}, {37}};
constexpr Operand TwoBytes = integer(Selector::TwoBytes);
constexpr Operand Amount = integer(Selector::Amount);
constexpr Operand U32 = integer(Selector::Int32);
constexpr Operand S32 = integer(Selector::Int32, true);
constexpr Operand V2U16 = integer(Selector::Int16);
constexpr Operand V2S16 = integer(Selector::Int16, true);
constexpr Operand V4U8 = integer(Selector::Int8);
constexpr Operand V4S8 = integer(Selector::Int8, true);
constexpr Operand U64 = integer(Selector::Int64);
constexpr Operand S64 = integer(Selector::Int64, true);

// Operand lists: what is written or staged, then the sources.

template <typename... Ts>
constexpr OpInfo operands(DataForm Form, Domain WorksOn, OpClass Class,
                          Ts... Sources) {
  OpInfo Info{.Class = Class, .WorksOn = WorksOn, .Form = Form};
  uint8_t Position = 0;
  for (const Operand &Source : std::initializer_list<Operand>{Sources...}) {
    unsigned I = Info.NumSources++;
    Info.Sources[I] = Source.Info;
    Info.Sources[I].Position = Position;
    if (Source.Info.Swizzles != Selector::None)
      Info.Sources[I].SwizzlePosition = Source.SwizzlePositions[I];
    // After a message's address comes a byte for its offset.
    Position += Form == DataForm::Result64 ? 8 : 8 * Source.Info.Words;
  }
  return Info;
}

#define VALHALL_OPERAND_LIST(Name, ...)                                        \
  template <typename... Ts> constexpr OpInfo Name(Ts... Rest) {                \
    return operands(__VA_ARGS__, Rest...);                                     \
  }
VALHALL_OPERAND_LIST(alu, DataForm::Result, Domain::Integer, Arithmetic)
VALHALL_OPERAND_LIST(alu64, DataForm::Result64, Domain::Integer, Arithmetic)
VALHALL_OPERAND_LIST(fpu, DataForm::Result, Domain::Float, Arithmetic)
VALHALL_OPERAND_LIST(cvt, DataForm::Result, Domain::Conversion, Arithmetic)
VALHALL_OPERAND_LIST(crossLane, DataForm::Result, Domain::Integer, CrossLane)
VALHALL_OPERAND_LIST(effect, DataForm::None, Domain::Integer)
VALHALL_OPERAND_LIST(reads, DataForm::Reads, Domain::Integer)
VALHALL_OPERAND_LIST(writes, DataForm::Writes, Domain::Integer)
VALHALL_OPERAND_LIST(exchanges, DataForm::Exchanges, Domain::Integer)
VALHALL_OPERAND_LIST(fused, DataForm::FusedWrites, Domain::Integer)
#undef VALHALL_OPERAND_LIST

/// Bits 46-47: how a message uses its staging registers. Textures have no such
/// bits, and an instruction that names no register has both set.
constexpr uint64_t stagingUse(const OpInfo &Info) {
  switch (Info.Form) {
  case DataForm::Result:
  case DataForm::Result64:
    return 0;
  case DataForm::Reads:
    return 1;
  case DataForm::Writes:
  case DataForm::FusedWrites:
    return 2;
  default:
    return Info.Class == Texture ? 0 : 3;
  }
}

constexpr uint8_t elementBits(std::string_view Mnemonic) {
  auto Has = [&](std::string_view Part) {
    return Mnemonic.find(Part) != std::string_view::npos;
  };
  if (Has(".v2") || Has("TO_V2") || Has(".f16"))
    return 16;
  return Has(".v4") ? 8 : Mnemonic.ends_with("64") ? 64 : 32;
}

template <typename... Ts>
constexpr OpInfo describe(std::string_view Mnemonic, Unit RunsOn, Encoding Code,
                          OpInfo Info, Ts... Fields) {
  Info.Operation = hashMnemonic(Mnemonic.substr(0, Mnemonic.find('.')));
  Info.RunsOn = RunsOn;
  Info.ElementBits = elementBits(Mnemonic);
  Info.Bits = Code.Bits | stagingUse(Info) << 46;
  Info.Mask = Code.Mask;
  Info.AccessBytes = Code.AccessBytes;
  for (FieldId Id : std::initializer_list<FieldId>{Fields...}) {
    Info.Fields[Info.NumFields++] = Id;
    Field<uint32_t> Raw = FieldTable[unsigned(Id)].Raw;
    Info.Bits |= uint64_t(Raw.Default) << Raw.Position;
    if (Id == Slot)
      Info.HasSlot = true;
    else
      Info.FieldMask |= Raw.mask();
  }
  return Info;
}

#define VALHALL_OP(Name, Mnemonic, RunsOn, ...)                                \
  constexpr OpInfo Name = describe(Mnemonic, Unit::RunsOn, __VA_ARGS__);
#include "nir/Target/Mali/Valhall/Opcodes.def"

} // namespace row
} // namespace

constexpr OpInfo OpTable[NumOpcodes] = {
#define VALHALL_OP(Name, ...) row::Name,
#include "nir/Target/Mali/Valhall/Opcodes.def"
};

namespace {

constexpr std::string_view Mnemonics[NumOpcodes] = {
#define VALHALL_OP(Name, Mnemonic, ...) Mnemonic,
#include "nir/Target/Mali/Valhall/Opcodes.def"
};

/// Opcodes in chains that share a key, so that a search tries only a few.
struct OpcodeChains {
  static constexpr uint16_t End = NumOpcodes;
  uint16_t First[NumPrimaries] = {};
  uint16_t Next[NumOpcodes] = {};

  template <typename KeyFn> constexpr explicit OpcodeChains(KeyFn KeyOf) {
    std::fill_n(First, NumPrimaries, End);
    for (unsigned Op = NumOpcodes; Op-- > 0;) {
      Next[Op] = First[KeyOf(Op) % NumPrimaries];
      First[KeyOf(Op) % NumPrimaries] = Op;
    }
  }
  template <typename MatchFn>
  std::optional<Opcode> find(unsigned Key, MatchFn Matches) const {
    for (unsigned Op = First[Key % NumPrimaries]; Op != End; Op = Next[Op])
      if (Matches(Op))
        return Opcode(Op);
    return std::nullopt;
  }
};

constexpr OpcodeChains ChainsByPrimary([](unsigned Op) {
  return primaryOf(OpTable[Op].Bits);
});
constexpr OpcodeChains ChainsByMnemonic([](unsigned Op) {
  return hashMnemonic(Mnemonics[Op]);
});
constexpr OpcodeChains ChainsByOperation([](unsigned Op) {
  return OpTable[Op].Operation;
});

/// A selector's swizzles in the order of their codes, and the inverse.
struct SwizzleCodes {
  static constexpr uint8_t NoCode = 0xFF;
  uint8_t Width = 0;
  Swizzle ByCode[16] = {};
  uint8_t BySwizzle[unsigned(Swizzle::Reserved) + 1] = {};

  constexpr SwizzleCodes(uint8_t Width, std::initializer_list<Swizzle> List)
      : Width(Width) {
    std::fill(std::begin(ByCode), std::end(ByCode), Swizzle::Reserved);
    std::fill(std::begin(BySwizzle), std::end(BySwizzle), NoCode);
    std::copy(List.begin(), List.end(), ByCode);
    uint8_t Lowest = 0;
    for (unsigned Code = List.size(); Code-- > 0;)
      if (ByCode[Code] != Swizzle::Reserved)
        BySwizzle[unsigned(ByCode[Code])] = Lowest = Code;
    if (uint8_t &Identity = BySwizzle[0]; Identity == NoCode)
      Identity = Lowest;
  }
};

namespace selector {
using enum Swizzle;
// clang-format off
constexpr SwizzleCodes Codes[] = {
    /* None     */ {0, {None}},
    /* Float32  */ {2, {None, H0, H1}},
    /* Halves   */ {2, {H00, H10, None, H11}},
    /* Int32    */ {4, {None, Reserved, H0, H1, B0, B1, B2, B3}},
    /* Int16    */ {4, {H00, H10, None, H11, B00, B20, B02, B22, B11, B31, B13,
                        B33, B01, B23}},
    /* Int8     */ {4, {None, B3210, B0101, B2323, B0000, B1111, B2222, B3333,
                        B2301, B1032, B0011, B2233}},
    /* Int64    */ {4, {None, Reserved, H0, H1, B0, B1, B2, B3, W0}},
    /* Half     */ {1, {H0, H1}},
    /* Byte     */ {2, {B0, B1, B2, B3}},
    /* TwoBytes */ {4, {B00, B10, B20, B30, B01, B11, B21, B31, B02, B12, B22,
                        B32, B03, B13, B23, B33}},
    /* Amount   */ {4, {Reserved, Reserved, Reserved, Reserved, B00, B11, B22,
                        B33}},
    /* Test     */ {3, {None, H0, H1, And, LowBits}},
};
// clang-format on
} // namespace selector

} // namespace

std::optional<unsigned> SourceInfo::encode(Swizzle S) const {
  unsigned Code = selector::Codes[unsigned(Swizzles)].BySwizzle[unsigned(S)];
  if (Code == SwizzleCodes::NoCode)
    return std::nullopt;
  return Code;
}

Swizzle SourceInfo::decode(unsigned Bits) const {
  return selector::Codes[unsigned(Swizzles)].ByCode[Bits];
}

unsigned SourceInfo::swizzleWidth() const {
  return selector::Codes[unsigned(Swizzles)].Width;
}

Opcode withSize(Opcode Op, unsigned Bits) {
  const OpInfo &Like = opInfo(Op);
  return *ChainsByOperation.find(Like.Operation, [&](unsigned Other) {
    const OpInfo &Info = OpTable[Other];
    return Info.Operation == Like.Operation &&
           Info.Sources[0].Signed == Like.Sources[0].Signed &&
           (Info.AccessBytes ? 8 * Info.AccessBytes : Info.ElementBits) == Bits;
  });
}

ShiftForm shiftForm(Opcode Op) {
  uint64_t Bits = opInfo(Op).Bits;
  return {decltype(ShiftForm::Logic)(Bits >> 24 & 3), bool(Bits >> 32 & 1)};
}

llvm::StringRef mnemonic(Opcode Op) {
  std::string_view Text = Mnemonics[unsigned(Op)];
  return {Text.data(), Text.size()};
}

std::optional<Opcode> findOpcode(llvm::StringRef Mnemonic) {
  std::string_view Text(Mnemonic.data(), Mnemonic.size());
  return ChainsByMnemonic.find(
      hashMnemonic(Text), [&](unsigned Op) { return Mnemonics[Op] == Text; });
}

std::optional<Opcode> identifyOpcode(uint64_t Word) {
  return ChainsByPrimary.find(primaryOf(Word), [&](unsigned Op) {
    return ((Word ^ OpTable[Op].Bits) & OpTable[Op].Mask) == 0;
  });
}

const FieldInfo &fieldInfo(FieldId Id) { return FieldTable[unsigned(Id)]; }

} // namespace nir::valhall
