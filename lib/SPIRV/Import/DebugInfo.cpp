// Extended instruction sets, and source lines from either kind of debug
// information.

#include "Importer.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

using namespace nir;
using namespace nir::spirv;

bool Importer::declareDebugInfo() {
  using enum spv::Op;
  switch (In.opcode()) {
  case OpExtInstImport: {
    StringRef Name = In.string(2);
    if (Name == "GLSL.std.450")
      define(In[1], Kind::GLSL);
    else if (Name == "NonSemantic.Shader.DebugInfo.100")
      define(In[1], Kind::DebugInfo);
    else if (Name.consume_front("NonSemantic.") ||
             Name == "OpenCL.DebugInfo.100" || Name == "DebugInfo")
      define(In[1], Kind::IgnoredSet);
    else
      fail("the instruction set " + Name + " is not supported");
    return true;
  }
  case OpString:
    define(word(1), Kind::Source).Number = Sources.size();
    Sources.push_back({In.string(2)});
    return true;
  case OpSource:
    ContinuedSource = In[3];
    appendSourceText(In.string(4));
    return true;
  case OpSourceContinued:
    appendSourceText(In.string(1));
    return true;
  case OpExtInst:
    if (expect(Defs[In[3]].Is != Kind::GLSL, "it must be in a function"))
      translateExtInst();
    return true;
  default:
    return In.is(OpLine) || In.is(OpNoLine) || In.is(OpNop) ||
           In.is(OpExtInstWithForwardRefsKHR);
  }
}

void Importer::appendSourceText(StringRef Text) {
  if (Defs[ContinuedSource].Is == Kind::Source && spend(Text.size() / 8))
    Sources[Defs[ContinuedSource].Number].Text += Text;
}

/// Debug information that makes no sense is passed over.
void Importer::translateExtInst() {
  const Kind Set = Defs[word(3)].Is;
  if (Set == Kind::GLSL)
    return translateExtended();
  if (Set != Kind::DebugInfo) {
    expect(Set == Kind::IgnoredSet, "it must name an instruction set");
    return;
  }
  auto String = [&](Id Subject) {
    const Definition &Def = Defs[Subject];
    return Def.Is == Kind::Source ? Sources[Def.Number].Name : StringRef();
  };
  switch (In[4]) {
  case NonSemanticShaderDebugInfo100DebugSource:
    define(ContinuedSource = In[2], Kind::Source).Number = Sources.size();
    Sources.push_back({String(In[5])});
    return appendSourceText(String(In[6]));
  case NonSemanticShaderDebugInfo100DebugSourceContinued:
    return appendSourceText(String(In[5]));
  case NonSemanticShaderDebugInfo100DebugLine:
    if (Defs[In[6]].Is == Kind::Scalars && Here != RegionTree::Global)
      setLine(In[5], constantInt(In[6]));
    return;
  case NonSemanticShaderDebugInfo100DebugNoLine:
    B.Loc = {};
    return;
  default:
    return;
  }
}

void Importer::setLine(Id File, uint32_t Line) {
  B.Loc = {};
  if (Defs[File].Is != Kind::Source || !Line || Line >= SourceLoc::MaxLines)
    return;
  Source &Named = Sources[Defs[File].Number];
  if (!Named.File && Ctx.sourceFiles().size() < SourceLoc::MaxFiles)
    Named.File = Ctx.sourceFile(Named.Name, Named.Text);
  if (Named.File)
    B.Loc = {*Named.File, Line};
}
