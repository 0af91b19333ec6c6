// Selects accesses to storage images and texel buffers, and queries of
// descriptors.

#include "Memory.h"

#include "nir/IR/Deref.h"
#include "nir/IR/ImageOperands.h"

#include <bit>

namespace nir::valhall {
namespace {

/// Handle (62, t) names the descriptors of table t as a buffer.
constexpr uint32_t DescriptorsTable = 62;
constexpr unsigned DescriptorBytesLog2 = 5;

/// The words of descriptors that shaders read.
namespace descriptor {
constexpr unsigned Size = 1;
constexpr unsigned Levels = 2;
constexpr unsigned Samples = 3;
constexpr unsigned TexelStride = 4;
constexpr unsigned Layers = 6;
constexpr unsigned Depth = 7;
constexpr unsigned TexelConversion = 7;
} // namespace descriptor

/// Four 16-bit coordinates: x and y, then z or the sample, and the layer.
using TexelCoordinates = std::array<Operand, 2>;

Operand descriptorWord(InstSelector &S, Operand Handle, unsigned Word) {
  return loadDescriptor(S, Handle, Word).dest().word();
}

/// A write outside the image must have no effect, even if the low halves of its
/// coordinates lie inside. So the high halves go to a coordinate that the image
/// lacks, which has to be zero.
TexelCoordinates packCoordinates(InstSelector &S, const ImageOperands &Ops,
                                 bool Writes) {
  const ImageInfo &Info = Ops.info();
  bool Layered = Info.Arrayed || Info.Dim == ImageDim::Cube;
  std::array<Operand, 4> Words = {};
  for (unsigned Axis = 0; Axis != Ops.Coord.size() - Layered; ++Axis)
    Words[Axis] = S.place(Ops.Coord[Axis]);
  if (Ops.Sample)
    Words[2] = S.place(Ops.Sample);
  if (Layered)
    Words[3] = S.place(Ops.Coord.back());

  std::array<Operand, 4> Halves;
  for (unsigned Axis = 0; Axis != 4; ++Axis)
    Halves[Axis] =
        Words[Axis].isUndefined() ? ZeroWord : partOf(Words[Axis], 16);
  if (Writes && Words[2].isUndefined() && Words[3].isUndefined()) {
    Halves[2] = partOf(Words[0], 16, 2);
    Halves[3] = Words[1].isUndefined() ? ZeroWord : partOf(Words[1], 16, 2);
  } else if (Writes) {
    Operand Union = Words[0];
    for (Operand Word : llvm::drop_begin(Words))
      if (!Word.isUndefined())
        Union = S.shared(Opcode::LSHIFT_OR_I32, {Union, ZeroWord, Word});
    auto *Spare = llvm::find(Words, Operand::undefined());
    if (Spare != Words.end())
      Halves[Spare - Words.begin()] = partOf(Union, 16, 2);
    else
      Halves[2] = partOf(S.alu(Opcode::CSEL_U32,
                               {Union, Operand::immediate(0xFFFF),
                                Operand::immediate(0xFFFF), Words[2]},
                               comparing(Condition::Gt)),
                         16);
  }
  return {S.packHalves(Halves[0], Halves[1]),
          S.packHalves(Halves[2], Halves[3])};
}

/// LD_TEX or LEA_TEX, in its immediate form if the handle fits.
const MachineInstr &emitTexelMessage(InstSelector &S, bool Loads,
                                     unsigned Words, TexelCoordinates Coords,
                                     Operand Handle, Modifiers Mods) {
  OperandList Sources = {Coords[0], Coords[1]};
  Opcode Op = Loads ? Opcode::LD_TEX : Opcode::LEA_TEX;
  if (Handle.isImmediate() &&
      field::AttrIndex.fits(handle::index(Handle.Payload))) {
    Op = Loads ? Opcode::LD_TEX_IMM : Opcode::LEA_TEX_IMM;
    Mods.set(field::AttrTable, tableField(handle::table(Handle.Payload)));
    Mods.set(field::AttrIndex, handle::index(Handle.Payload));
  } else {
    Sources.push_back(Handle);
  }
  return S.access(Op, Words, Sources, Mods, MemorySpace::Global);
}

Modifiers texelFormat(const ImageOperands &Ops, unsigned Bits,
                      unsigned Components) {
  // The one component of a 64-bit format is read as two words.
  if (Bits == 64)
    return Modifiers()
        .with(field::Format, RegisterFormat::U32)
        .with(field::Vector, VectorSize::V2);
  return Modifiers()
      .with(field::Format, registerFormat(*Ops.Image->type().Element, Bits))
      .with(field::Vector, vectorSize(Components));
}

struct TexelAddress {
  WordPair Address;
  Operand Conversion;
};

TexelAddress addressOfTexel(InstSelector &S, const ImageOperands &Ops,
                            Operand Handle, bool Converts) {
  if (Ops.info().Dim != ImageDim::Buffer) {
    const MachineInstr &Lea = emitTexelMessage(
        S, false, 3, packCoordinates(S, Ops, true), Handle, {});
    return {WordPair::resultOf(Lea), Lea.dest(2).word()};
  }
  WordPair Address = WordPair::resultOf(
      S.buildRun(Opcode::LEA_BUF, 2, {S.place(Ops.Coord[0]), Handle}));
  return {Address, Converts
                       ? descriptorWord(S, Handle, descriptor::TexelConversion)
                       : ZeroWord};
}

void selectTexelLoad(InstSelector &S, const Inst &I, const ImageOperands &Ops,
                     Operand Handle) {
  unsigned Components =
      I.bitSize() == 64 ? 1 : std::bit_width(S.Needs.usedComponents(I) | 1);
  unsigned Words = (Components * I.bitSize() + 31) / 32;
  Modifiers Format = texelFormat(Ops, I.bitSize(), Components);
  const MachineInstr *Load = nullptr;
  if (Ops.info().Dim == ImageDim::Buffer) {
    TexelAddress Texel = addressOfTexel(S, Ops, Handle, true);
    OperandList Sources;
    Texel.Address.appendTo(Sources);
    Sources.push_back(Texel.Conversion);
    Load =
        &S.access(Opcode::LD_CVT, Words, Sources, Format, MemorySpace::Global);
  } else {
    Load = &emitTexelMessage(S, true, Words, packCoordinates(S, Ops, false),
                             Handle, Format);
  }
  if (I.isPure())
    S.editor().setSpace(*Load, MemorySpace::ReadOnly);
  else if (I.hasSideEffects())
    S.editor().setOrdered(*Load);
  S.defineComponents(I, Load->dests());
  if (I.bitSize() == 64)
    for (unsigned Missing = 1; Missing != I.numComponents(); ++Missing)
      S.define(I.result(Missing), {Operand::immediate(Missing == 3), ZeroWord});
}

void selectTexelStore(InstSelector &S, const ImageOperands &Ops,
                      Operand Handle) {
  unsigned Bits = Ops.Data[0].bitSize();
  TexelAddress Texel = addressOfTexel(S, Ops, Handle, true);
  OperandList Words, Sources;
  S.appendPacked(
      Words, ArrayRef<Value>(Ops.Data).take_front(Bits == 64 ? 1 : 4), Bits);
  mali::appendStaging(Sources, Words);
  Texel.Address.appendTo(Sources);
  Sources.push_back(Texel.Conversion);
  S.access(Opcode::ST_CVT, 0, Sources, texelFormat(Ops, Bits, Ops.Data.size()),
           MemorySpace::Global);
}

/// A texel has 2^n or 3 x 2^n bytes, so the division is a shift and perhaps a
/// product with the inverse of 3.
Operand numTexels(InstSelector &S, Operand Handle) {
  Operand Stride = descriptorWord(S, Handle, descriptor::TexelStride);
  Operand Zeros = S.alu(Opcode::CLZ_U32, S.alu(Opcode::BITREV_I32, Stride));
  auto Shifted = [&](Operand Word, Operand Amount) {
    return S.alu(Opcode::RSHIFT_OR_I32, {Word, inEveryByte(Amount), ZeroWord});
  };
  Operand Count = Shifted(descriptorWord(S, Handle, descriptor::Size), Zeros);
  Operand Third = Shifted(S.multiplyHigh(Count, Operand::immediate(0xAAAAAAAB)),
                          Operand::immediate(1));
  return S.alu(Opcode::CSEL_U32,
               {Shifted(Stride, Zeros), Operand::immediate(3), Third, Count},
               comparing(Condition::Eq));
}

/// Descriptors hold each size less one, in 16 bits.
Operand sizeAlong(InstSelector &S, const ImageOperands &Ops, Operand Handle,
                  unsigned Axis) {
  const ImageInfo &Info = Ops.info();
  if (Info.Dim == ImageDim::Buffer)
    return numTexels(S, Handle);
  bool IsLayers =
      Axis == (Info.Dim == ImageDim::Cube ? 2 : Info.numDimensions());
  unsigned Word = IsLayers    ? descriptor::Layers
                  : Axis == 2 ? descriptor::Depth
                              : descriptor::Size;
  Operand One = Operand::immediate(1);
  Operand Size =
      S.alu(Opcode::IADD_U32, {partOf(descriptorWord(S, Handle, Word), 16,
                                      Axis == 1 && !IsLayers ? 2 : 0),
                               One});
  if (IsLayers || !Ops.Lod || S.place(Ops.Lod) == ZeroWord)
    return Size;
  Size = S.emit(Opcode::RSHIFT_OR_I32, {Size, Ops.Lod, ZeroWord});
  return S.alu(Opcode::CSEL_U32, {Size, One, Size, One},
               comparing(Condition::Gt));
}

} // namespace

RegisterFormat registerFormat(const Type &Scalar, unsigned Bits) {
  if (Scalar.Kind == TypeKind::Float)
    return Bits == 16 ? RegisterFormat::F16 : RegisterFormat::F32;
  if (Scalar.Kind == TypeKind::Int)
    return Bits == 16 ? RegisterFormat::S16 : RegisterFormat::S32;
  return Bits == 16 ? RegisterFormat::U16 : RegisterFormat::U32;
}

Operand resourceHandle(InstSelector &S, Value Deref, bool AsSampler) {
  if (Deref.op() == Op::DerefArray && !Deref->operand(1)->isFloating())
    return S.place(Deref->operand(1));
  HandleRange Handles =
      S.ABI.Descriptors.handlesOf(*variableOf(Deref), AsSampler);
  uint32_t Index = 0;
  for (; Deref.op() == Op::DerefArray; Deref = Deref->operand(0))
    Index += Deref->operand(1)->desc().Attrs * Deref->type().NumScalars;
  return Operand::immediate(Handles.resolve(Index));
}

const MachineInstr &loadDescriptor(InstSelector &S, Operand Handle,
                                   unsigned Word) {
  constexpr uint32_t Descriptors = handle::make(DescriptorsTable, 0);
  Operand Offset, Table;
  if (Handle.isImmediate()) {
    Offset = Operand::immediate(handle::index(Handle.Payload)
                                << DescriptorBytesLog2);
    Table = Operand::immediate(Descriptors | handle::table(Handle.Payload));
  } else {
    Offset = S.shared(
        Opcode::LSHIFT_AND_I32,
        {Handle, Operand::immediate(DescriptorBytesLog2),
         Operand::immediate(handle::index(~0U) << DescriptorBytesLog2)});
    Table = S.shared(Opcode::IADD_U32,
                     {partOf(Handle, 8, 3), Operand::immediate(Descriptors)});
  }
  const MachineInstr &Load = S.sharedRun(
      Opcode::LD_PKA_I32, 1, {S.addImmediate(Offset, 4 * Word), Table});
  S.editor().setSpace(Load, MemorySpace::ReadOnly);
  return Load;
}

Operand lastLevel(InstSelector &S, Operand Handle) {
  return S.bitField(descriptorWord(S, Handle, descriptor::Levels), 16, 31);
}

void selectImageQuery(InstSelector &S, const Inst &I) {
  ImageOperands Ops(I);
  Operand Handle = resourceHandle(S, Ops.Image);
  if (I.is(Op::QueryLevels))
    return S.define(I, S.addImmediate(lastLevel(S, Handle), 1));
  if (I.is(Op::TextureSamples)) {
    Operand Log2 =
        S.bitField(descriptorWord(S, Handle, descriptor::Samples), 13, 7);
    return S.define(
        I, S.alu(Opcode::LSHIFT_OR_I32,
                 {Operand::immediate(1), inEveryByte(Log2), ZeroWord}));
  }
  for (Value Size : I.results())
    if (S.Needs.usesOf(Size))
      S.define(Size, sizeAlong(S, Ops, Handle, Size.component()));
}

void selectImageOp(InstSelector &S, const Inst &I) {
  ImageOperands Ops(I);
  Operand Handle = resourceHandle(S, Ops.Image);
  unsigned Bits = Ops.Data.empty() ? I.bitSize() : Ops.Data[0].bitSize();
  if (Bits < 16)
    return S.refuse(I, "Valhall has no images with " + Twine(Bits) +
                           "-bit components");
  if (!I.has(op::Writes))
    return selectTexelLoad(S, I, Ops, Handle);
  S.ABI.Result.WritesMemory = true;
  if (I.is(Op::ImageStore))
    return selectTexelStore(S, Ops, Handle);
  emitAtomic(S, I, {addressOfTexel(S, Ops, Handle, false).Address}, Ops.Data);
}

} // namespace nir::valhall
