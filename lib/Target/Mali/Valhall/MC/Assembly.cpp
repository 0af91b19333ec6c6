// Objects of Valhall code, as text and as files.

#include "nir/Target/Mali/Valhall/Assembly.h"

#include "../ValhallBackEnd.h"
#include "Syntax.h"
#include "nir/Target/Mali/Valhall/Listing.h"
#include "nir/Target/Mali/Valhall/Valhall.h"

#include "llvm/ADT/DenseSet.h"

namespace nir::valhall {
namespace {

/// Works out, from the code alone, what directives might have said. The uniform
/// words are taken to be the push constants.
CompiledShader describeBareProgram(Program P) {
  CompiledShader S;
  RegisterMask Used = 0;
  size_t UniformWords = 0;
  llvm::DenseSet<int64_t> LoopHeaders;
  std::vector<Instruction> Code = decodeLeniently(P.Code);
  for (unsigned Index = 0; Index < Code.size(); ++Index) {
    const Instruction &I = Code[Index];
    const OpInfo &Info = I.info();
    Used |= I.readRegisters() | I.Dest.mask();
    if (I.Op == Opcode::BRANCHZ && branchTarget(I, Index) <= Index)
      LoopHeaders.insert(branchTarget(I, Index));
    if (Info.needsFragments())
      P.Kind = ProgramKind::Fragment;
    for (unsigned N = 0; N < Info.NumSources; ++N)
      if (Source Src = I.Sources[N]; Src.Kind == SourceKind::Uniform)
        UniformWords = std::max<size_t>(UniformWords, (Src.Index | 1) + 1);
    if (!Info.has(field::Offset))
      continue;
    if (I.Sources[0] == Source::special(SpecialValue::ThreadLocalPointer))
      ++(Info.readsStaging() ? P.Spills : P.Fills);
    if (I.get(field::Access) == MemoryAccess::IStream)
      P.Kind = ProgramKind::Position;
    if (I.get(field::Access) == MemoryAccess::EStream &&
        P.Kind == ProgramKind::Compute)
      P.Kind = ProgramKind::Varying;
  }
  P.Registers = Used & ~HalfAllocation ? 64 : 32;
  P.Preload = 0xFFFF;
  P.Loops = LoopHeaders.size();
  S.Stage = stageOf(P.Kind);
  S.Programs.push_back(std::move(P));
  for (unsigned Word = 0;
       Word < std::min<size_t>(UniformWords, MaxUniformWords); ++Word)
    S.Uniforms.push_back(UniformWord::pushConstant(4 * Word));
  return S;
}

Expected<uint64_t> assembleLine(StringRef Line, const AssemblyFile &File) {
  Expected<Instruction> I = parseInstruction(Line, File);
  if (!I)
    return I.takeError();
  return encode(*I);
}

constexpr CodeSyntax ValhallSyntax = {assembleLine, describeBareProgram};

} // namespace

void ValhallBackEnd::printWord(raw_ostream &OS, uint64_t Word) const {
  printCodeLine(OS, Word);
}

void printObject(raw_ostream &OS, const Object &Obj) {
  mali::printObject(OS, Obj, backEnd());
}

Expected<Object> parseAssembly(StringRef Text, StringRef FileName) {
  return parseObject({FileName, Text}, ValhallSyntax);
}

Expected<Object> readElf(StringRef Bytes, StringRef FileName) {
  return parseElf(Bytes, FileName, ValhallSyntax);
}

Expected<Object> readObject(StringRef Bytes, StringRef FileName) {
  return isElf(Bytes) ? readElf(Bytes, FileName)
                      : parseAssembly(Bytes, FileName);
}

} // namespace nir::valhall
