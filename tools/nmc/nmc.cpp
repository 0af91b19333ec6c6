// nmc: assembles, disassembles, checks and measures Valhall machine code.

#include "nir/Target/Mali/Valhall/Assembly.h"
#include "nir/Target/Mali/Valhall/CodeCheck.h"
#include "nir/Target/Mali/Valhall/Listing.h"
#include "nir/Target/Mali/Valhall/ObjectFile.h"
#include "nir/Target/Mali/Valhall/Statistics.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace nir;
using namespace nir::valhall;
namespace cl = llvm::cl;

namespace {

enum class FileType { Raw, Elf };
enum class Report { None, Jsonl };

cl::OptionCategory Category("nmc options");
cl::list<std::string> Inputs(cl::Positional, cl::desc("<files>"),
                             cl::cat(Category));
cl::opt<std::string> Output("o", cl::desc("Write to this file"),
                            cl::value_desc("file"), cl::init("-"),
                            cl::cat(Category));
cl::opt<bool> Assemble("assemble", cl::desc("Turn text into machine code"),
                       cl::cat(Category));
cl::opt<bool> Disassemble("disassemble",
                          cl::desc("Turn machine code into text"),
                          cl::cat(Category));
cl::opt<bool> Check("check",
                    cl::desc("Check waits, last uses and reconvergence"),
                    cl::cat(Category));
cl::opt<FileType> Type(
    "filetype", cl::desc("The form of machine code"),
    cl::values(clEnumValN(FileType::Raw, "raw", "Instructions only (default)"),
               clEnumValN(FileType::Elf, "obj", "An ELF object")),
    cl::cat(Category));
cl::opt<Report> Reporting("report", cl::desc("Print statistics"),
                          cl::values(clEnumValN(Report::Jsonl, "jsonl",
                                                "A line of JSON per file")),
                          cl::cat(Category));
cl::opt<std::string> Cpu("mcpu", cl::desc("The core to report on, or 'help'"),
                         cl::value_desc("core"), cl::init("valhall"),
                         cl::cat(Category));

Error disassembleRaw(raw_ostream &OS, StringRef Bytes) {
  Expected<std::vector<uint64_t>> Code = readRawCode(Bytes);
  if (!Code)
    return Code.takeError();
  if (Error E = decodeAll(*Code).takeError())
    return E;
  for (uint64_t Word : *Code)
    printCodeLine(OS, Word);
  return Error::success();
}

Error process(raw_ostream &OS, StringRef Name, StringRef Bytes,
              const Core &On) {
  bool WantsElf = Disassemble && Type == FileType::Elf;
  if (Disassemble && !WantsElf && !isElf(Bytes))
    return within(Name, disassembleRaw(OS, Bytes));

  Expected<Object> Obj =
      WantsElf ? readElf(Bytes, Name) : readObject(Bytes, Name);
  if (!Obj)
    return Obj.takeError();
  if (Check)
    if (Error E = checkCode(*Obj))
      return within(Name, std::move(E));

  if (Disassemble) {
    printObject(OS, *Obj);
  } else if (Assemble) {
    (Type == FileType::Elf ? writeElf : writeRawCode)(OS, *Obj);
  } else if (Reporting == Report::Jsonl) {
    OS << R"({"pipeline": ")" << Name << R"(", "executables": )";
    writeExecutablesJson(OS, *Obj, On);
    OS << "}\n";
  }
  return Error::success();
}

Error run() {
  if (Cpu == "help") {
    printCores(llvm::outs());
    return Error::success();
  }
  Expected<const Core &> On = findCore(Cpu);
  if (!On)
    return On.takeError();
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  for (const std::string &Name : Inputs) {
    auto File = llvm::MemoryBuffer::getFileOrSTDIN(Name);
    if (!File)
      return makeError(Name + ": " + File.getError().message());
    if (Error E = process(OS, Name, (*File)->getBuffer(), *On))
      return E;
  }
  return llvm::writeToOutput(Output, [&](raw_ostream &Out) {
    Out << Text;
    return Error::success();
  });
}

} // namespace

int main(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv);
  if (Error E = run()) {
    llvm::errs() << llvm::toString(std::move(E)) << '\n';
    return 1;
  }
  return 0;
}
