// Objects as text: directives for the tables, around the lines of an
// instruction set.

#ifndef NIR_TARGET_MALI_OBJECT_OBJECTTEXT_H
#define NIR_TARGET_MALI_OBJECT_OBJECTTEXT_H

#include "nir/Target/Target.h"

namespace nir::mali {

void printObject(raw_ostream &OS, const Object &Obj, const BackEnd &Code);

/// The same directives, with each program's code left to the caller, who may
/// add comments. Those start with `//`.
using CodePrinter = function_ref<void(const Program &P)>;
void printObject(raw_ostream &OS, const Object &Obj, CodePrinter PrintCode);

/// A file of text, in which errors are placed.
struct AssemblyFile {
  StringRef Name;
  StringRef Text;

  Error error(StringRef At, const Twine &Message) const {
    return makeErrorAt(Name, Text, At.data(), Message);
  }
};

/// What the parser needs of an instruction set.
struct CodeSyntax {
  /// Encodes a line of `File`, without its comment and surrounding blanks.
  Expected<uint64_t> (*AssembleLine)(StringRef Line, const AssemblyFile &File);
  /// Works out, for a listing without directives, what they might have said.
  CompiledShader (*DescribeBareProgram)(Program P);
};

Expected<Object> parseObject(const AssemblyFile &File,
                             const CodeSyntax &Syntax);

} // namespace nir::mali

#endif // NIR_TARGET_MALI_OBJECT_OBJECTTEXT_H
