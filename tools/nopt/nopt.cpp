// nopt: runs named passes on a pipeline, and writes NIR, SPIR-V or a report.

#include "nir/Driver/Optimizer.h"
#include "nir/Execution/Checks/Check.h"
#include "nir/Inputs/Files.h"
#include "nir/Reports/Reports.h"
#include "nir/ToolSupport/Outputs.h"
#include "nir/ToolSupport/PipelineBatch.h"

using namespace nir;

namespace {

enum class Format { Nir, Spirv, None };
enum class Report { None, Jsonl };

InputFlags Inputs;
InstrumentFlags Watching;

cl::OptionCategory PassCategory("Passes");
cl::opt<std::string>
    Passes("passes",
           cl::desc("The passes to run, such as 'default' or "
                    "'inline,unroll<max-trips=8>,print<loops>'"),
           cl::value_desc("list"), cl::cat(PassCategory));
TargetFlag Cpu(PassCategory, genericTarget());
cl::opt<bool> DisableVerify(
    "disable-verify",
    cl::desc("Do not check the IR and its analyses after each pass"),
    cl::cat(PassCategory));
cl::opt<bool> VerifyEach("verify-each", cl::desc("Check them (the default)"),
                         cl::cat(PassCategory));
cl::opt<bool> VerifyExecution(
    "verify-execution",
    cl::desc(
        "Run the pipeline after each pass, and fail if its outputs change"),
    cl::cat(PassCategory));

cl::OptionCategory OutputCategory("Output");
cl::opt<std::string> Output("o",
                            cl::desc("Write to this file or, with -emit=spirv, "
                                     "this directory"),
                            cl::value_desc("path"), cl::init("-"),
                            cl::cat(OutputCategory));
cl::opt<Format> Emit(
    "emit", cl::desc("What to write"),
    cl::values(clEnumValN(Format::Nir, "nir", "NIR text (default)"),
               clEnumValN(Format::Spirv, "spirv",
                          "vert.spv, frag.spv and so on"),
               clEnumValN(Format::None, "none", "Only what print<...> writes")),
    cl::cat(OutputCategory));
cl::opt<Report> Reporting(
    "report", cl::desc("Write a report in place of NIR"),
    cl::values(clEnumValN(Report::Jsonl, "jsonl",
                          "A line of JSON with the inputs of each stage")),
    cl::cat(OutputCategory));
ThreadsFlag Threads(OutputCategory);

/// Makes `Instruments` fail the first pass that changes what `P` computes.
Error watchExecution(const Pipeline &P, StringRef Name, const Target &For,
                     PassInstruments &Instruments) {
  Expected<exec::ExecutionCheck> Check =
      exec::ExecutionCheck::record(P, 1, {exec::subgroupSizeFor(For.Info)});
  if (!Check)
    return Check.takeError();
  if (std::string Weakness = Check->weakness(); !Weakness.empty())
    reportWarning("nopt",
                  Name + ": -verify-execution is inconclusive: " + Weakness);
  Instruments.checkAfterChange(
      [&P, Recorded = std::move(*Check)] { return Recorded.verify(P); });
  return Error::success();
}

/// `Directory` is for SPIR-V, if that is wanted.
Error optimizeAndWrite(const PipelineJob &Job, const PassList &List,
                       const Target &For, StringRef Directory) {
  const Input &In = Job.In;
  OptimizeOptions Options = {&For, Job.Instruments};
  if (VerifyExecution)
    Options.BeforePasses = [&](const Pipeline &P) {
      return watchExecution(P, displayName(In.Name), For, *Job.Instruments);
    };
  std::unique_ptr<Pipeline> P;
  if (Error Failure = optimize(In, List, Job.Out, Options).moveInto(P))
    return Failure;

  if (Emit == Format::Spirv)
    if (Error Failure = writeModules(*P, Directory))
      return within(displayName(In.Name), std::move(Failure));
  if (Reporting == Report::Jsonl)
    writeInputsReport(Job.Out, In.Name, *P);
  else if (Emit == Format::Nir)
    P->print(Job.Out);
  return Error::success();
}

Expected<bool> run() {
  InstrumentOptions Watched = Watching.options();
  Watched.Verify = !DisableVerify;
  if (DisableVerify && (VerifyEach || VerifyExecution))
    return makeError("-disable-verify goes with neither -verify-each nor "
                     "-verify-execution");
  InputOptions Reading;
  PassList List;
  Expected<const Target &> For = Cpu.target();
  if (!For)
    return For.takeError();
  if (Error Failure = Inputs.options().moveInto(Reading))
    return Failure;
  if (Error Failure = PassList::parse(Passes).moveInto(List))
    return within("-passes", std::move(Failure));

  std::vector<InputPaths> Batch = Inputs.inputs();
  std::vector<std::string> Directories(Batch.size());
  if (Emit == Format::Spirv)
    if (Error Failure = moduleDirectories(Batch, Output).moveInto(Directories))
      return Failure;
  return runOnPipelines(
      Batch, Reading, Watching, Watched,
      {"nopt", Emit == Format::Spirv ? StringRef("-") : StringRef(Output),
       Threads},
      [&](const PipelineJob &Job) {
        return optimizeAndWrite(Job, List, *For, Directories[Job.Index]);
      });
}

} // namespace

int main(int Argc, char **Argv) {
  parseCommandLine(
      Argc, Argv, "Optimises shader pipelines, within and across stages",
      "  nopt -passes=opt-varyings,dce shader.vert shader.frag\n"
      "  nopt -passes=default -emit=spirv -o optimised pipeline/\n"
      "  nopt -passes='simplify,print<dominance>' -emit=none test.nir\n");
  return exitStatus("nopt", run());
}
