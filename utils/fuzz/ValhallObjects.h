// What the fuzzers of machine code do with an object that was accepted.

#ifndef NIR_UTILS_FUZZ_VALHALLOBJECTS_H
#define NIR_UTILS_FUZZ_VALHALLOBJECTS_H

#include "nir/Target/Mali/Object/ObjectFile.h"
#include "nir/Target/Mali/Object/Statistics.h"
#include "nir/Target/Mali/Valhall/Assembly.h"
#include "nir/Target/Mali/Valhall/CodeCheck.h"
#include "nir/Target/Mali/Valhall/Measurement.h"
#include "nir/Target/Mali/Valhall/Valhall.h"

#include <cstdlib>

namespace nir::valhall {

/// Aborts unless the object's text is the same after passing through the
/// assembler and an object file.
inline void exerciseObject(Expected<Object> Obj) {
  if (llvm::errorToBool(Obj.takeError()))
    return;
  llvm::consumeError(checkCode(*Obj));
  for (const CompiledShader &S : Obj->Shaders)
    for (const Program &P : S.Programs) {
      computeStatistics(P, defaultCore());
      computePathCosts(P, defaultCore());
      backEnd().countLiveRegisters(P);
    }

  std::string Text, Elf, Again;
  llvm::raw_string_ostream TextOS(Text), ElfOS(Elf), AgainOS(Again);
  printObject(TextOS, *Obj);
  Expected<Object> Parsed = parseAssembly(Text, "printed");
  if (!Parsed)
    llvm::report_fatal_error(Parsed.takeError());
  writeElf(ElfOS, *Parsed);
  Expected<Object> Read = readElf(Elf, "written");
  if (!Read)
    llvm::report_fatal_error(Read.takeError());
  printObject(AgainOS, *Read);
  if (Again != Text)
    std::abort();
}

} // namespace nir::valhall

#endif // NIR_UTILS_FUZZ_VALHALLOBJECTS_H
