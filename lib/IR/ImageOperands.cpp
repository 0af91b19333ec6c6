#include "nir/IR/ImageOperands.h"

using namespace nir;

namespace {

/// How many operands each field of ImageOperands has.
struct ImageOperandCounts {
  unsigned Sampler, Coord, Comparator, Lod, Sample, Derivative, Offset, MinLod;

  ImageOperandCounts(const InstDesc &Desc, const ImageInfo &Info) {
    Op O = Desc.Opcode;
    uint32_t Attributes = infoOf(O).Attributes;
    bool Clampable = Attributes & op::HasShadowAndClamp;
    bool IsQuery =
        O == Op::Txs || O == Op::QueryLevels || O == Op::TextureSamples;
    unsigned Dimensions = Info.numDimensions();

    Sampler = infoOf(O).operandKinds().size() == 2;
    bool HasLayer =
        Info.Arrayed && O != Op::Lod && (Sampler || Info.Dim != ImageDim::Cube);
    Coord = IsQuery ? 0 : Dimensions + HasLayer;
    Comparator = Clampable && Desc.get(attr::Shadow);
    Lod = O == Op::Txb || O == Op::Txl || O == Op::Txs ||
          (O == Op::Txf && !Info.Multisampled);
    Sample = Info.Multisampled && !IsQuery;
    Derivative = O == Op::Txd ? Dimensions : 0;
    Offset = (Attributes & op::HasTexelOffset) && Desc.get(attr::TexelOffset)
                 ? Dimensions
                 : 0;
    MinLod = Clampable && Desc.get(attr::MinLod);
  }
};

} // namespace

unsigned ImageOperands::countBeforeData(const InstDesc &Desc,
                                        const ImageInfo &Info) {
  ImageOperandCounts N(Desc, Info);
  return 1 + N.Sampler + N.Coord + N.Comparator + N.Lod + N.Sample +
         2 * N.Derivative + N.Offset + N.MinLod;
}

ImageOperands::ImageOperands(const Inst &I) : Image(I.operand(0)) {
  ImageOperandCounts N(I.desc(), info());
  ArrayRef<Value> Rest = I.operands().drop_front();
  auto TakeOne = [&](Value &Field, unsigned Count) {
    Field = Count ? Rest.front() : Value();
    Rest = Rest.drop_front(Count);
  };
  auto Take = [&](ValueVector &Field, size_t Count) {
    Field.append(Rest.begin(), Rest.begin() + Count);
    Rest = Rest.drop_front(Count);
  };
  TakeOne(Sampler, N.Sampler);
  Take(Coord, N.Coord);
  TakeOne(Comparator, N.Comparator);
  TakeOne(Lod, N.Lod);
  TakeOne(Sample, N.Sample);
  Take(Ddx, N.Derivative);
  Take(Ddy, N.Derivative);
  Take(Offset, N.Offset);
  TakeOne(MinLod, N.MinLod);
  Take(Data, Rest.size());
}

SmallVector<Value, 12> ImageOperands::flatten(InstDesc &Desc) const {
  Desc.set(attr::Shadow, bool(Comparator))
      .set(attr::MinLod, bool(MinLod))
      .set(attr::TexelOffset, !Offset.empty());
  SmallVector<Value, 12> Operands;
  for (ArrayRef<Value> Field : std::initializer_list<ArrayRef<Value>>{
           Image, Sampler, Coord, Comparator, Lod, Sample, Ddx, Ddy, Offset,
           MinLod, Data})
    for (Value Operand : Field)
      if (Operand)
        Operands.push_back(Operand);
  return Operands;
}
