// What a back end says of its final code. All statistics follow from this.

#ifndef NIR_TARGET_MALI_OBJECT_CODEFACTS_H
#define NIR_TARGET_MALI_OBJECT_CODEFACTS_H

#include "nir/Target/Mali/Object/Cycles.h"
#include "nir/Target/Mali/Object/Object.h"

namespace nir::mali {

struct WordFacts {
  UnitWork Work;
  bool Spills = false;
  bool Fills = false;
};

struct CodeFacts {
  /// One for each word of the program.
  std::vector<WordFacts> Words;
  /// How many it reads or writes.
  unsigned Registers = 0;
  /// In 64-bit slots, up to the last that it reads.
  unsigned Uniforms = 0;
  /// The instructions that only move values between registers, however they
  /// are spelled.
  unsigned Copies = 0;
  /// The part of the arithmetic, 0 to 1, that works on 16 bits or fewer.
  double NarrowShare = 0;
};

struct CodeBlock {
  unsigned Begin = 0;
  unsigned End = 0;
  /// The word whose flow or branch ends the block. It is the last, unless a
  /// call of a blend shader follows it.
  unsigned Last = 0;
  SmallVector<unsigned, 2> Successors = {};
};

} // namespace nir::mali

#endif // NIR_TARGET_MALI_OBJECT_CODEFACTS_H
