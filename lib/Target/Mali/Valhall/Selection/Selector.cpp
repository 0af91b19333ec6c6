// Defers ALU instructions or hands them to their selectors, and turns values
// into sources.

#include "Selector.h"

#include "nir/Target/Mali/Valhall/Swizzles.h"

namespace nir::valhall {
namespace {

/// Bounds the recursion that builds deferred values.
constexpr unsigned MaxDeferredDepth = 6;

constexpr unsigned WideningUses = use::Widening | use::Logic | use::Shifted;

Modifiers roundingFor(const FloatMode &Mode) {
  return Modifiers().with(field::Round, Mode.Round == Rounding::TowardZero
                                            ? RoundMode::TowardZero
                                            : RoundMode::NearestEven);
}

bool isConstantAmong(Value V, std::initializer_list<uint64_t> Choices) {
  return V.isConstant() && llvm::is_contained(Choices, V.asUInt());
}

/// The kinds of use that can take `I` over.
unsigned absorbingUses(const Inst &I) {
  switch (I.op()) {
  case Op::FNeg:
  case Op::FAbs:
  case Op::UnpackHalfX:
  case Op::UnpackHalfY:
    return use::AnyFloat | use::Remote;
  case Op::F2F:
    return use::Packing | (I.bitSize() == 32) * (use::AnyFloat | use::Remote);
  case Op::FMul:
    return use::Clamp | use::Narrowing |
           (!I.hasFlag(flag::Exact) * use::Addend);
  case Op::FAdd:
  case Op::FSub:
  case Op::FFma:
    return use::Clamp | use::Narrowing;
  case Op::FFloor:
  case Op::FCeil:
  case Op::FTrunc:
  case Op::FRoundEven:
    return use::ToInteger;
  case Op::FMin:
  case Op::FMax:
    return use::Clamp;
  case Op::FLt:
  case Op::FGe:
  case Op::FEq:
  case Op::FNeu:
  case Op::IEq:
  case Op::INe:
  case Op::ILt:
  case Op::IGe:
  case Op::ULt:
  case Op::UGe:
    return use::Test | use::Number;
  case Op::INot:
    return I.bitSize() == 1 ? use::Test | use::Number : use::Logic;
  case Op::IOr:
    return use::Number;
  case Op::IAnd:
    if (isConstantAmong(I.operand(1), {0xFF, 0xFFFF}))
      return WideningUses;
    return I.operand(1).isConstant() ? use::Shifted : use::Number;
  case Op::IShl:
    return use::Logic;
  case Op::IShr:
  case Op::UShr:
    if (isConstantAmong(I.operand(1), {16, 24}))
      return WideningUses | use::Truncation;
    return use::Logic | (isConstantAmong(I.operand(1), {8}) * use::Truncation);
  case Op::U2U:
  case Op::I2I:
  case Op::ExtractU8:
  case Op::ExtractI8:
  case Op::ExtractU16:
  case Op::ExtractI16:
    return I.bitSize() < 32 ? 0 : WideningUses | use::Truncation;
  default:
    return 0;
  }
}

} // namespace

InstSelector::InstSelector(const Function &F, const Demand &Needs,
                           ShaderABI &ABI, mali::MachineEditor &Editor)
    : Emitter(Editor), F(F), Needs(Needs), ABI(ABI), Places(F.numIds()),
      DeferredDepth(F.numIds()),
      Roundings{roundingFor(F.shader().info().Floats.Single),
                roundingFor(F.shader().info().Floats.Half)} {}

void InstSelector::visitALU(const Inst &I) {
  // It may have been built together with its neighbour.
  if (!isDeferred(I))
    return;
  if (!(Needs.usesOf(I) & ~absorbingUses(I))) {
    uint8_t Depth = 0;
    for (Value Operand : I.operands())
      Depth = std::max(Depth, DeferredDepth[Operand.id()]);
    if (Depth < MaxDeferredDepth) {
      DeferredDepth[I.id()] = Depth + 1;
      return;
    }
  }
  selectALU(I);
}

void InstSelector::buildDeferred(const Inst &I) {
  assert(I.isALU() && "only arithmetic is deferred");
  selectALU(I);
  BuiltLate.push_back(I.id());
}

void InstSelector::leaveBlock() {
  for (uint32_t Id : BuiltLate)
    Places[Id] = Operand::undefined();
  BuiltLate.clear();
}

void InstSelector::selectALU(const Inst &I) {
  if (I.bitSize() == 64)
    return define(I, selectWideOp(*this, I));
  if (I.is(Op::Mov))
    return define(I, word(I.operand(0)));
  if (I.is(Op::BCSel))
    return define(I, selectChoice(*this, I));
  if (I.bitSize() == 1)
    return define(I, selectBoolean(*this, I));
  // The op table is sorted by subject.
  if (I.op() < Op::FLt)
    return define(I, selectFloatOp(*this, I));
  if (I.op() >= Op::INot && I.op() <= Op::UShr)
    return define(I, selectLogic(*this, I));
  define(I, I.op() < Op::F2F ? selectIntegerOp(*this, I)
                             : selectConversion(*this, I));
}

void InstSelector::define(Value V, WordPair Words) {
  Places[V.id()] = Words.Low;
  HighWords[V] = Words.High;
}

void InstSelector::defineComponents(const Inst &I, ArrayRef<Operand> Words) {
  unsigned Bytes = I.bitSize() == 1 ? 4 : I.bitSize() / 8;
  for (unsigned Component = 0; Component != I.numComponents(); ++Component) {
    unsigned Byte = Component * Bytes;
    if (Byte / 4 >= Words.size())
      break;
    Operand Word = Words[Byte / 4].word();
    if (Bytes == 8)
      define(I.result(Component), {Word, Words[Byte / 4 + 1].word()});
    else
      define(I.result(Component), partOf(Word, I.bitSize(), Byte % 4));
  }
}

WordPair InstSelector::pair(Value V) {
  Operand Low = place(V);
  if (V->isFloating())
    return {Low, Operand::immediate(V->desc().Attrs >> 32)};
  return {Low, HighWords[V]};
}

AlignedParts InstSelector::align(Value A, Value B) {
  Operand First = place(A), Second = place(B);
  if (!First.isImmediate() && !Second.isImmediate() &&
      byteOfPart(First) != byteOfPart(Second))
    return {lowBits(First), lowBits(Second), 0};
  uint32_t Lanes = A.bitSize() == 8 ? 0x01010101 : 0x00010001;
  auto Whole = [&](Operand Part) {
    return Part.isImmediate() ? Operand::immediate(Part.Payload * Lanes)
                              : Part.word();
  };
  return {Whole(First), Whole(Second), byteOfPart(First) | byteOfPart(Second)};
}

Operand InstSelector::packedHalves(Value Low, Value High) {
  auto IsGap = [](Value V) { return !V || V.isUndef(); };
  auto IsNarrowing = [&](Value V) {
    return !IsGap(V) && deferred(V, Op::F2F) && V->operand(0).bitSize() == 32;
  };
  if (IsNarrowing(Low) && IsNarrowing(High))
    return convertToHalves(*this, Low->operand(0), High->operand(0),
                           rounding(16));
  Operand LowPart = IsGap(Low) ? Operand::undefined() : place(Low);
  return packHalves(LowPart, IsGap(High) ? Operand::undefined() : place(High));
}

void InstSelector::appendPacked(SmallVectorImpl<Operand> &Words,
                                ArrayRef<Value> Values, unsigned Bits) {
  while (!Values.empty()) {
    ArrayRef<Value> Parts = Values.take_front(Bits == 8 ? 4 : 1 + (Bits == 16));
    Values = Values.drop_front(Parts.size());
    if (Bits == 8) {
      OperandList Bytes;
      for (Value Byte : Parts)
        Bytes.push_back(Byte ? place(Byte) : ZeroWord);
      Words.push_back(packBytes(Bytes));
    } else if (Bits == 16) {
      Words.push_back(
          packedHalves(Parts[0], Parts.size() == 2 ? Parts[1] : Value()));
    } else if (!Parts[0] || Parts[0].isUndef()) {
      Words.append(Bits == 64 ? 2 : 1, Operand::undefined());
    } else if (Bits == 64) {
      WordPair Both = pair(Parts[0]);
      Words.append({Both.Low, Both.High});
    } else {
      Words.push_back(place(Parts[0]));
    }
  }
}

std::optional<Extension> InstSelector::asExtension(const Inst &I) {
  if (I.bitSize() != 32 || !I.isALU())
    return std::nullopt;
  Value From = I.operand(0);
  auto Part = [&](unsigned Bits, unsigned Byte, bool Signed) {
    // A shift by whole bytes only moves the part.
    if (const Inst *Shift = deferred(From, Op::UShr);
        Shift && From.bitSize() == 32 &&
        isConstantAmong(Shift->operand(1), {8, 16, 24})) {
      unsigned Moved = Byte + Shift->operand(1).asUInt() / 8;
      if (Moved < 4 && Moved % (Bits / 8) == 0)
        return Extension{partOf(place(Shift->operand(0)), Bits, Moved), Bits,
                         Signed};
    }
    return Extension{partOf(place(From), Bits, Byte), Bits, Signed};
  };

  switch (I.op()) {
  case Op::U2U:
  case Op::I2I:
    if (From.bitSize() == 8 || From.bitSize() == 16)
      return Part(From.bitSize(), 0, I.is(Op::I2I));
    break;
  case Op::ExtractU8:
  case Op::ExtractI8:
    if (I.operand(1).isConstant())
      return Part(8, I.operand(1).asUInt() % 4, I.is(Op::ExtractI8));
    break;
  case Op::ExtractU16:
  case Op::ExtractI16:
    if (I.operand(1).isConstant())
      return Part(16, I.operand(1).asUInt() % 2 * 2, I.is(Op::ExtractI16));
    break;
  case Op::IAnd:
    if (isConstantAmong(I.operand(1), {0xFF, 0xFFFF}))
      return Part(I.operand(1).asUInt() == 0xFF ? 8 : 16, 0, false);
    break;
  case Op::UShr:
  case Op::IShr:
    if (isConstantAmong(I.operand(1), {16, 24}))
      return Part(32 - I.operand(1).asUInt(), I.operand(1).asUInt() / 8,
                  I.is(Op::IShr));
    break;
  default:
    break;
  }
  return std::nullopt;
}

bool InstSelector::wantsSignExtension(Value V) const {
  return isDeferred(V) && (V.op() == Op::I2I || V.op() == Op::ExtractI8 ||
                           V.op() == Op::ExtractI16 || V.op() == Op::IShr);
}

Operand InstSelector::integerSource(Value V, const SourceInfo &Info) {
  Extension Found{{}, V.bitSize(), Info.Signed};
  std::optional<Extension> Folded;
  if (isDeferred(V) && wantsSignExtension(V) == Info.Signed)
    Folded = asExtension(V.def());
  if (Folded)
    Found = *Folded;
  else
    Found.Part = place(V);
  return Found.Part.isImmediate() ? extend(Found.Part, Found.Bits, Found.Signed)
                                  : Found.Part;
}

Operand InstSelector::floatSource(Value V, const SourceInfo &Info) {
  bool Widens = Info.Swizzles == Selector::Float32;
  bool Negate = false, Absolute = false;
  Operand Found;
  unsigned Bits = 16;
  for (; Found.isUndefined(); V = Found.isUndefined() ? V->operand(0) : V) {
    Op Folded = isDeferred(V) ? V.op() : Op::Const;
    if (Folded == Op::FNeg && Info.AbsNeg) {
      Negate ^= !Absolute;
    } else if (Folded == Op::FAbs && Info.AbsNeg) {
      Absolute = true;
    } else if (Widens &&
               (Folded == Op::UnpackHalfX || Folded == Op::UnpackHalfY)) {
      Found = partOf(place(V->operand(0)), 16, 2 * (Folded == Op::UnpackHalfY));
    } else if (!(Widens && Folded == Op::F2F && V.bitSize() == 32)) {
      Found = place(V);
      Bits = V.bitSize();
    }
  }

  if (Info.Swizzles == Selector::Halves)
    Found = inBothHalves(Found);
  if (!Found.isImmediate())
    return Found.with(Negate * Operand::Neg | Absolute * Operand::Abs);
  if (Widens && Bits == 16)
    Found.Payload = widenHalfFloat(Found.Payload);
  if (Absolute)
    Found.Payload &= Info.TwoFloats ? 0x7FFF7FFF : 0x7FFFFFFF;
  return Negate ? negated(Found, Info.TwoFloats ? 16 : 32) : Found;
}

Operand InstSelector::foldIntoSource(const Input &In, const SourceInfo &Info) {
  Value V = In.Given;

  if (Info.AbsNeg || Info.Swizzles == Selector::Float32) {
    Operand Found = floatSource(V, Info);
    return In.Negate ? negated(Found, Info.TwoFloats ? 16 : 32) : Found;
  }
  switch (Info.Swizzles) {
  case Selector::Int32:
    return integerSource(V, Info);
  case Selector::Int16:
    return inBothHalves(place(V));
  case Selector::Half:
    return partOf(place(V), 16);
  case Selector::Byte:
    return partOf(place(V), 8);
  case Selector::Amount:
    return inEveryByte(partOf(place(V), 8));
  default:
    return word(V);
  }
}

void InstSelector::appendSources(OperandList &Sources, Opcode Op,
                                 ArrayRef<Input> Inputs) {
  const SourceInfo *Info = opInfo(Op).Sources;
  for (const Input &In : Inputs)
    Sources.push_back(source(In, *Info++));
}

Operand InstSelector::emit(Opcode Op, ArrayRef<Input> Inputs, Modifiers Mods) {
  OperandList Sources;
  appendSources(Sources, Op, Inputs);
  return alu(Op, Sources, Mods);
}

Operand InstSelector::emitShared(Opcode Op, ArrayRef<Input> Inputs,
                                 Modifiers Mods) {
  OperandList Sources;
  appendSources(Sources, Op, Inputs);
  return shared(Op, Sources, Mods);
}

void InstSelector::refuse(const Inst &I, const Twine &Reason) {
  for (unsigned Component = 0; Component != I.numComponents(); ++Component)
    define(I.result(Component), WordPair{ZeroWord, ZeroWord});
  if (!Failure.empty())
    return;
  if (SourceLoc Loc = I.loc())
    Failure = (F.context().sourceFiles()[Loc.File].Name + ":" +
               Twine(unsigned(Loc.Line)) + ": ")
                  .str();
  Failure += Reason.str();
}

Operand InstSelector::refuseUnlowered(const Inst &I) {
  refuse(I, Twine("there is no instruction for ") + infoOf(I.op()).Name +
                " of this kind");
  return ZeroWord;
}

Error InstSelector::takeError() {
  return Failure.empty() ? Error::success() : makeError(Failure);
}

} // namespace nir::valhall
