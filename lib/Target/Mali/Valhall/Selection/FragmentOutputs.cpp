// Selects the end of a fragment program: its tests, then the blending of each
// render target.

#include "Interface.h"

namespace nir::valhall {
namespace {

struct ColorOutput {
  std::array<Value, 4> Components = {};
  const Type *Scalar = nullptr;
  SmallVector<Operand, 4> Words;
};

bool isWidenedHalf(Value V) {
  return V && V.op() == Op::F2F && V->operand(0).bitSize() == 16;
}

/// Whether it loses nothing as fp16.
bool fitsInHalf(Value V) {
  return !V || isWidenedHalf(V) ||
         (V.isConstant() &&
          decodeFloat(encodeFloat(V.asFloat(), 16), 16) == V.asFloat());
}

/// BLEND converts from either size, so widened halves may go as they are.
void packColor(InstSelector &S, ColorOutput &Color, bool MayNarrow) {
  if (!MayNarrow || Color.Scalar != &Context::scalarType(TypeKind::Float, 32) ||
      llvm::none_of(Color.Components, isWidenedHalf) ||
      !llvm::all_of(Color.Components, fitsInHalf))
    return S.appendPacked(Color.Words, Color.Components, Color.Scalar->BitSize);

  auto Half = [&](Value V) {
    return !V               ? Operand::undefined()
           : V.isConstant() ? Operand::immediate(encodeFloat(V.asFloat(), 16))
                            : S.place(V->operand(0));
  };
  Color.Scalar = &Context::scalarType(TypeKind::Float, 16);
  for (unsigned Index : {0, 2}) {
    Value Low = Color.Components[Index], High = Color.Components[Index + 1];
    if (isWidenedHalf(Low) && isWidenedHalf(High)) {
      S.appendPacked(Color.Words, {Low->operand(0), High->operand(0)}, 16);
    } else {
      Operand LowHalf = Half(Low);
      Color.Words.push_back(S.packHalves(LowHalf, Half(High)));
    }
  }
}

/// ATEST cannot read a uniform beside its special value. So that is loaded
/// here, where it serves BLEND too.
Operand alphaOf(InstSelector &S, ColorOutput &Color) {
  if (!Color.Components[3] || Color.Scalar->Kind != TypeKind::Float)
    return floatImmediate(1);
  Operand &Word = Color.Words.back();
  if (Word.isConstant() &&
      (Word != floatImmediate(1) || Color.Words.size() != 4))
    Word = S.buildValue(mali::Generic::Copy, Word);
  return partOf(Word, Color.Scalar->BitSize, 2);
}

void appendColor(OperandList &Sources, const ColorOutput &Color,
                 unsigned Register) {
  auto Words = Color.Words;
  for (Operand &Word : Words)
    Word = Word.fixed(Register++);
  mali::appendStaging(Sources, Words);
}

Operand updateCoverage(InstSelector &S, Opcode Op, ArrayRef<Input> Inputs,
                       Modifiers Mods = {}) {
  OperandList Sources;
  S.appendSources(Sources, Op, Inputs);
  Operand Coverage = S.editor().newValue();
  S.build(Op, Coverage.fixed(preload::Coverage), Sources, Mods.Bits);
  return Coverage;
}

void emitBlend(InstSelector &S, unsigned Target, const ColorOutput &Color,
               const ColorOutput *SecondSource, Operand Coverage) {
  OperandList Sources;
  appendColor(Sources, Color, 0);
  WordPair{unplaced::systemValue(SystemValue::BlendDescriptors, 2 * Target),
           unplaced::systemValue(SystemValue::BlendDescriptors, 2 * Target + 1)}
      .appendTo(Sources);
  Sources.push_back(Coverage.fixed(preload::Coverage));
  if (SecondSource)
    appendColor(Sources, *SecondSource, 4);
  S.build(Opcode::BLEND, {}, Sources,
          Modifiers()
              .with(field::Vector, VectorSize::V4)
              .with(field::Format,
                    registerFormat(*Color.Scalar, Color.Scalar->BitSize))
              .Bits);
}

} // namespace

void OutputSelector::finishFragment() {
  std::array<ColorOutput, MaxRenderTargets> Colors;
  ColorOutput SecondSource;
  Value Depth, Stencil, SampleMask;
  forEachStored([&](const InterfacePart &Part, unsigned Index, Value Stored) {
    const Decorations &Decor = Part.Decor;
    if (Decor.Builtin == BuiltIn::None) {
      ColorOutput &Color = Decor.Index ? SecondSource : Colors[Decor.Location];
      Color.Components[Decor.Component + Index] = Stored;
      Color.Scalar = &Part.Ty->leaf();
    } else if (Decor.Builtin == BuiltIn::FragDepth) {
      Depth = Stored;
    } else if (Decor.Builtin == BuiltIn::FragStencilRef) {
      Stencil = Stored;
    } else if (Decor.Builtin == BuiltIn::SampleMask && Decor.Component == 0) {
      SampleMask = Stored;
    }
  });
  for (ColorOutput &Color : Colors)
    if (Color.Scalar)
      packColor(S, Color, !SecondSource.Scalar);
  if (SecondSource.Scalar)
    packColor(S, SecondSource, false);

  Shader &Result = S.ABI.Result;
  Operand Coverage = S.preload(preload::Coverage);
  if (SampleMask) {
    Coverage = S.emit(Opcode::LSHIFT_AND_I32, {SampleMask, ZeroWord, Coverage});
    Result.WritesCoverage = true;
  }
  Coverage =
      updateCoverage(S, Opcode::ATEST,
                     {Coverage.fixed(preload::Coverage), alphaOf(S, Colors[0]),
                      specialWord(SpecialValue::AtestDatum)});
  if ((Depth || Stencil) && !Result.EarlyFragmentTests) {
    Coverage = updateCoverage(S, Opcode::ZS_EMIT,
                              {Depth ? Input(Depth) : ZeroWord,
                               Stencil ? Input(Stencil) : ZeroWord, Coverage},
                              Modifiers()
                                  .with(field::Depth, bool(Depth))
                                  .with(field::Stencil, bool(Stencil)));
    Result.WritesDepth |= bool(Depth);
    Result.WritesStencil |= bool(Stencil);
  }
  for (unsigned Target = 0; Target != MaxRenderTargets; ++Target)
    if (Colors[Target].Scalar)
      emitBlend(S, Target, Colors[Target],
                Target == 0 && SecondSource.Scalar ? &SecondSource : nullptr,
                Coverage);
}

} // namespace nir::valhall
