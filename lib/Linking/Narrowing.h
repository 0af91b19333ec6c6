// Sends flat varyings that need few bits as fields of one word.

#ifndef NIR_LIB_LINKING_NARROWING_H
#define NIR_LIB_LINKING_NARROWING_H

#include "Boundary.h"

namespace nir::linking {

/// Nothing is lost: each value arrives with the bits that it had.
class BitFieldPacking {
public:
  explicit BitFieldPacking(Boundary &Link) : Link(Link) {}

  /// Replaces the narrow varyings by words, which the producer fills.
  void plan();
  /// Takes the words apart in the consumer, once they have been received.
  void unpack() const;

private:
  enum class Encoding : uint8_t { Unsigned, Boolean, BooleanAsFloat, Half };
  struct Field {
    Varying *Narrow;
    Encoding As;
    unsigned Width;
    unsigned Offset = 0;
    const Varying *Word = nullptr;
  };

  void findFields();
  void fillWord(MutableArrayRef<Field> Members);

  Boundary &Link;
  SmallVector<Field, 0> Fields;
};

} // namespace nir::linking

#endif // NIR_LIB_LINKING_NARROWING_H
