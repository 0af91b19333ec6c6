// What the assembler, the printer and the object files share.

#ifndef NIR_LIB_TARGET_MALI_VALHALL_MC_SYNTAX_H
#define NIR_LIB_TARGET_MALI_VALHALL_MC_SYNTAX_H

#include "nir/Target/Mali/Valhall/Assembly.h"

namespace nir::valhall {

/// Raised whenever directives change their meaning.
inline constexpr unsigned FormatVersion = 1;

/// Lists of spellings are written as in Fields.def: "a|b|-|d".
StringRef spellingAt(StringRef Spellings, unsigned Value);
std::optional<unsigned> findSpelling(StringRef Spellings, StringRef Word);

inline constexpr llvm::StringLiteral FlowSpellings =
    "|wait0|wait1|wait01|wait2|wait02|wait12|wait012|wait0126|wait|reconverge|"
    "-|wait_resource|discard|-|end";

/// Empty for a value that the hardware reserves.
StringRef spelling(SpecialValue Value);

/// A file of text, in which errors are placed.
struct AssemblyFile {
  StringRef Name;
  StringRef Text;

  Error error(StringRef At, const Twine &Message) const {
    return makeErrorAt(Name, Text, At.data(), Message);
  }
};

/// Parses a line of `File`, without its comment and surrounding blanks.
Expected<Instruction> parseInstruction(StringRef Line,
                                       const AssemblyFile &File);

/// An object file's tables are its directives, with `.code N` standing for the
/// next N instructions of the program.
void printTables(raw_ostream &OS, const Object &Obj);
Expected<Object> parseTables(const AssemblyFile &File,
                             ArrayRef<std::vector<uint64_t>> ProgramCode);

} // namespace nir::valhall

#endif // NIR_LIB_TARGET_MALI_VALHALL_MC_SYNTAX_H
