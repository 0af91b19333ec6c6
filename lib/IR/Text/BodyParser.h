// Parses the body of a function.

#ifndef NIR_LIB_IR_TEXT_BODYPARSER_H
#define NIR_LIB_IR_TEXT_BODYPARSER_H

#include "Declarations.h"

namespace nir::text {

/// Reads from after the opening brace to after the closing one, and verifies
/// the function. Errors go to the lexer.
void parseBody(Lexer &Lex, Declarations &Known, FunctionEditor Editor);

} // namespace nir::text

#endif // NIR_LIB_IR_TEXT_BODYPARSER_H
