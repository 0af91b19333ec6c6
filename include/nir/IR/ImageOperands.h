// The operands of texture and image instructions, by name.

#ifndef NIR_IR_IMAGEOPERANDS_H
#define NIR_IR_IMAGEOPERANDS_H

#include "nir/IR/Inst.h"

namespace nir {

/// An instruction lists those that it has in the order of these fields. All are
/// 32 bits wide, except that `Data` may have any size.
///
/// Sampling, fetching and loading give up to four components, from the first
/// on; with `shadow`, sampling gives one.
struct ImageOperands {
  /// A deref of an image or sampled image.
  Value Image;
  /// Of sampling ops: a deref of a sampler or sampled image.
  Value Sampler;
  /// Floats when sampling, otherwise integers; the layer is last, and lod has
  /// none. Storage cubes, arrayed or not, take x, y and 6 x layer + face. An
  /// input attachment's are relative to the fragment.
  ValueVector Coord;
  /// With `shadow`.
  Value Comparator;
  /// The bias of txb and the level of txl; the integer level of txs, and of txf
  /// unless the image is multisampled. It is 0 for images without levels.
  Value Lod;
  /// Of a multisampled image.
  Value Sample;
  /// Of txd.
  ValueVector Ddx, Ddy;
  /// With `texel_offset`.
  ValueVector Offset;
  /// With `min_lod`.
  Value MinLod;
  /// The texel to store, the operand of an atomic, or the value to compare with
  /// and then the new one.
  ValueVector Data;

  ImageOperands() = default;
  explicit ImageOperands(const Inst &I);

  const ImageInfo &info() const { return Image->type().Image; }

  /// The operands in order. Sets the attributes that say which are present.
  SmallVector<Value, 12> flatten(InstDesc &Desc) const;

  /// How many operands come before `Data`.
  static unsigned countBeforeData(const InstDesc &Desc, const ImageInfo &Info);
};

} // namespace nir

#endif // NIR_IR_IMAGEOPERANDS_H
