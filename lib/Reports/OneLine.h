// Makes a user's text safe for one line of a comment or a terminal.

#ifndef NIR_LIB_REPORTS_ONELINE_H
#define NIR_LIB_REPORTS_ONELINE_H

#include "nir/IR/Support/Support.h"

#include <algorithm>
#include <string>

namespace nir {

inline std::string onOneLine(const Twine &Text) {
  std::string Line = Text.str();
  std::replace_if(
      Line.begin(), Line.end(),
      [](unsigned char C) { return C < ' ' || C == 0x7f; }, ' ');
  return Line;
}

} // namespace nir

#endif // NIR_LIB_REPORTS_ONELINE_H
