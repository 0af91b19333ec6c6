#include "BodyParser.h"

#include "../Verifier/Violation.h"
#include "OperandParser.h"

#include "nir/IR/Builder.h"
#include "nir/IR/ControlFlowEditor.h"
#include "nir/IR/Limits.h"

#include "llvm/ADT/StringExtras.h"

using namespace nir;
using namespace nir::text;

namespace {

class BodyParser {
public:
  BodyParser(Lexer &Lex, Declarations &Known, FunctionEditor Editor)
      : Lex(Lex), Known(Known), Editor(Editor), F(Editor.function()), B(Editor),
        Operands(Lex, Known, Editor) {}

  void run();

private:
  struct OpenConstruct {
    const Construct *Opened;
    StringRef Label;
    /// The innermost loop or scope, and the innermost loop, this one included.
    const Construct *Breakable, *Loop;
    bool InElse = false;
  };
  struct PendingPhi {
    const Inst *Phi;
    SmallVector<std::pair<Token, WrittenOperand>, 2> Incoming;
  };

  void parseStatement();
  void parseLabel();
  void closeList();
  void parseConstruct(Op Kind);
  void parseJump(Op Jump);
  const Construct *parseJumpTarget(Op Jump);
  void parseInstruction();
  std::optional<Op> parseOpName(unsigned BitSize);
  Value parsePhi(InstDesc Desc);
  Value parseDeref(InstDesc Desc);
  Value parseOperation(InstDesc Desc);
  uint32_t parseMemberIndex(const Type &Struct);
  void parseAttributes(InstDesc &Desc);

  void resolvePhi(const PendingPhi &Pending);

  Lexer &Lex;
  Declarations &Known;
  FunctionEditor Editor;
  const Function &F;
  Builder B;
  OperandParser Operands;
  const char *StatementStart = nullptr;
  bool Done = false;
  SmallVector<OpenConstruct, 8> Open;
  llvm::StringMap<const Block *> Blocks;
  llvm::StringMap<const Construct *> Labels;
  std::vector<PendingPhi> Phis;
  IdMap<const char *> Positions;
};

} // namespace

void BodyParser::resolvePhi(const PendingPhi &Pending) {
  const Inst &Phi = *Pending.Phi;
  const Block &Merge = Phi.block();
  SmallVector<bool, 8> Given(Merge.predecessors().size());
  for (const auto &[Label, Operand] : Pending.Incoming) {
    const Block *From = Blocks.lookup(Label.Text);
    if (!From || !llvm::is_contained(From->successors(), &Merge))
      return Lex.fail(Label.position(),
                      "'" + Label.Text +
                          "' is not a predecessor of this block");
    if (std::exchange(Given[From->indexInSuccessor()], true))
      return Lex.fail(Label.position(), "'" + Label.Text + "' is given twice");
    Editor.setOperand(Phi, From->indexInSuccessor(),
                      Operands.resolveScalar(Operand, {Phi.bitSize()}));
  }
  if (Pending.Incoming.size() != Given.size())
    Lex.fail(Positions[Phi], "the block has " + Twine(Given.size()) +
                                 " predecessors, but the phi names " +
                                 Twine(Pending.Incoming.size()));
}

void BodyParser::parseAttributes(InstDesc &Desc) {
  uint32_t Attributes = infoOf(Desc.Opcode).Attributes;
  uint32_t File = 0, Line = 0;
  Lex.takeFields(Desc, [&](StringRef Name) {
    auto Is = [&](StringRef Key, bool Applies) {
      return Applies && Name == Key && Lex.accept("=");
    };
    if (Is("file", true))
      File = Lex.takeInteger();
    else if (Is("line", true))
      Line = Lex.takeInteger(1, SourceLoc::MaxLines - 1);
    else if (Is("var", Attributes & op::HasVariable))
      Desc.Ref = Known.Variables.take();
    else if (Is("type", Attributes & op::HasType))
      Desc.Ref = &Known.parseType();
    else if (Is("spec", Attributes & op::HasSpec))
      Desc.Ref = (Lex.expect("$"), Known.Specs.take());
    else if (Is("op", Attributes & op::HasForeign))
      Desc.Ref = &Known.parseForeign(true);
    else
      return false;
    return true;
  });
  B.Loc = Line ? SourceLoc{Known.fileIndex(File), Line} : SourceLoc();

  for (auto [Needed, Name] : {std::pair(op::HasVariable, "var"),
                              {op::HasType, "type"},
                              {op::HasSpec, "spec"},
                              {op::HasForeign, "op"}})
    if (!Desc.Ref && (Attributes & Needed))
      Lex.fail(StatementStart, Twine("it needs the attribute '") + Name + "'");
}

Value BodyParser::parsePhi(InstDesc Desc) {
  if (!B.block().empty() && !B.cursor().previous()->isPhi())
    Lex.fail(StatementStart, "a phi must come before all else in its block");
  PendingPhi Pending;
  do {
    Token Label = Lex.take();
    Lex.expect(":");
    Pending.Incoming.emplace_back(Label, Operands.parse());
  } while (Lex.accept(","));
  parseAttributes(Desc);
  if (Lex.failed())
    return {};
  Pending.Phi = &Editor.insert(
      B.cursor(), Desc,
      ValueVector(B.block().predecessors().size(), B.undef(Desc.BitSize)),
      B.Loc);
  return *Phis.emplace_back(std::move(Pending)).Phi;
}

uint32_t BodyParser::parseMemberIndex(const Type &Struct) {
  if (Lex.peek().Kind == Token::Number && !Struct.Members.empty())
    return Lex.takeInteger(0, int64_t(Struct.Members.size()) - 1);
  Token Name = Lex.take();
  for (size_t Index = 0; Index != Struct.Members.size(); ++Index)
    if (Struct.Members[Index].Name == Name.Text)
      return Index;
  Lex.fail(Name.position(), "there is no member '" + Name.Text + "'");
  return 0;
}

/// The builder works out the type and mode of the deref.
Value BodyParser::parseDeref(InstDesc Desc) {
  Op O = Desc.Opcode;
  Value Parent, Index;
  const char *ParentStart = Lex.position();
  if (O == Op::DerefVar) {
    Lex.expect("&");
    Desc.Ref = Known.Variables.take();
  } else if (O != Op::DerefParam) {
    Parent = Operands.parseScalar({64, LiteralContext::Integer});
    if (O != Op::DerefCast && !Parent->isDeref())
      Lex.fail(ParentStart, "expected a deref");
  }
  if (O == Op::DerefArray && !Lex.failed()) {
    if (!Parent->type().isIndexable())
      Lex.fail(ParentStart, "expected an array, matrix or vector");
    Lex.expect("[");
    Index = Operands.parseScalar({32, LiteralContext::Integer});
    Lex.expect("]");
  }
  uint32_t MemberIndex = 0;
  if (O == Op::DerefStruct && !Lex.failed()) {
    Lex.expect("->");
    MemberIndex = parseMemberIndex(Parent->type());
  }
  parseAttributes(Desc);
  uint32_t ParamIndex = Desc.get(attr::Index);
  if (O == Op::DerefParam && (ParamIndex >= F.parameters().size() ||
                              !F.parameters()[ParamIndex].Reference))
    Lex.fail(StatementStart, "no such parameter is passed by reference");
  if (Desc.BitSize != 32 || Desc.NumComponents != 1)
    Lex.fail(StatementStart, "a deref has one result, of size 32");
  if (Lex.failed())
    return {};

  Value Deref;
  if (O == Op::DerefVar)
    Deref = B.derefVar(*static_cast<const Variable *>(Desc.Ref));
  else if (O == Op::DerefParam)
    Deref = B.derefParam(ParamIndex);
  else if (O == Op::DerefArray)
    Deref = B.derefArray(Parent, Index);
  else if (O == Op::DerefStruct)
    Deref = B.derefStruct(Parent, MemberIndex);
  else
    Deref = B.create(Desc.set(attr::DerefMode, Mode::Global), Parent);
  Editor.setFlags(Deref.def(), Desc.Flags);
  return Deref;
}

Value BodyParser::parseOperation(InstDesc Desc) {
  Op O = Desc.Opcode;
  if (O == Op::Call)
    Desc.Ref = Known.Functions.take();
  WrittenOperands Written;
  if (isALU(O))
    Written = Operands.parseList();
  else
    Lex.takeList([&] { Written.push_back(Operands.parse()); });
  parseAttributes(Desc);
  if (Lex.failed())
    return {};

  // Mesa's text gives constants a name.
  if (O == Op::Const || O == Op::Undef) {
    if (Desc.NumComponents == 1 && Written.size() == (O == Op::Const))
      return O == Op::Undef
                 ? B.undef(Desc.BitSize)
                 : Operands.resolveLiteral(Written[0], {Desc.BitSize});
    Lex.fail(StatementStart, "a constant has one component");
  }
  SmallVector<Value, 8> Resolved = Operands.resolve(Desc, Written);
  return Lex.failed() ? Value() : B.create(Desc, Resolved);
}

std::optional<Op> BodyParser::parseOpName(unsigned BitSize) {
  Lex.accept("@");
  const char *Start = Lex.position();
  StringRef Name = Lex.takeWord("an instruction");
  std::optional<Op> Found = findOp(Name);
  if (StringRef Stem = Name;
      !Found && Stem.consume_back(std::to_string(BitSize)))
    if (Found = findOp(Stem); Found && !has(*Found, op::Conversion))
      Found.reset();
  if (Found && !has(*Found, op::Terminator))
    return Found;

  SmallVector<StringRef, NumOps> Names;
  for (const op::Info &Info : op::Table)
    if (!(Info.Properties & op::Terminator))
      Names.push_back(Info.Name);
  Lex.fail(Start,
           "unknown instruction '" + Name + "'" + suggestion(Name, Names));
  return std::nullopt;
}

void BodyParser::parseInstruction() {
  unsigned BitSize = 0, Components = 0;
  Token Name;
  if (Lex.peek().Kind == Token::Number) {
    auto [Size, Count] = Lex.take().Text.split('x');
    BitSize = Known.parseBitSize({Token::Number, Size});
    Components = 1;
    if (!Count.empty() &&
        (Count.getAsInteger(10, Components) || Components - 1 >= MaxComponents))
      Lex.fail(Count.data(), "expected 1 to 4 components");
    Lex.expect("%");
    Name = Lex.peek();
    if (!llvm::all_of(Lex.takeWord("a name"), isIdentifierCharacter))
      Lex.fail(Name.position(), "expected a name");
    Lex.expect("=");
  }
  std::optional<Op> O = parseOpName(BitSize);
  if (O && !BitSize && infoOf(*O).resultKind() != '-' &&
      !has(*O, op::OptionalResult))
    Lex.fail(StatementStart, "expected a result, such as '32 %x ='");
  if (O && BitSize && infoOf(*O).resultKind() == '-')
    Lex.fail(StatementStart, "this instruction has no result");
  if (Lex.failed())
    return;

  InstDesc Desc(*O, BitSize, Components);
  Value Result = *O == Op::Phi        ? parsePhi(Desc)
                 : has(*O, op::Deref) ? parseDeref(Desc)
                                      : parseOperation(Desc);
  if (!Result)
    return;
  Positions[Result] = StatementStart;
  if (!BitSize)
    return;
  if (!Operands.define(Name.Text, Result))
    Lex.fail(Name.position(), "'%" + Name.Text + "' is defined twice");
  if (isIdentifier(Name.Text) && !Result->isFloating())
    Editor.setName(Result.def(), Name.Text);
}

void BodyParser::parseConstruct(Op Kind) {
  if (Open.size() == limits::Nesting)
    return Lex.fail(StatementStart, "control flow is nested more than " +
                                        Twine(limits::Nesting) + " deep");
  Value Condition;
  StringRef Label;
  if (Kind == Op::If)
    Condition = Operands.parseScalar({1});
  else if (Lex.peek().Kind == Token::Word)
    Label = Lex.take().Text;
  InstDesc Desc(Kind);
  parseAttributes(Desc);
  Lex.expect("{");

  const Construct &C = Kind == Op::If     ? B.beginIf(Condition)
                       : Kind == Op::Loop ? B.beginLoop()
                                          : B.beginScope();
  Positions[C.opener()] = StatementStart;
  if (C.isLoop())
    ControlFlowEditor(Editor).setUnrollHint(C, Desc.get(attr::Unroll));
  if (!Label.empty() && !Labels.try_emplace(Label, &C).second)
    Lex.fail(Label.data(), "an enclosing construct has this label");
  OpenConstruct Outer = Open.empty() ? OpenConstruct() : Open.back();
  Open.push_back({&C, Label, C.isIf() ? Outer.Breakable : &C,
                  C.isLoop() ? &C : Outer.Loop});
}

void BodyParser::closeList() {
  if (Open.empty()) {
    Done = true;
    return;
  }
  OpenConstruct &Top = Open.back();
  if (Top.Opened->isIf() && !Top.InElse && Lex.accept("else")) {
    Lex.expect("{");
    Top.InElse = true;
    return B.beginElse(*Top.Opened);
  }
  Labels.erase(Top.Label);
  B.end(*Open.pop_back_val().Opened);
}

const Construct *BodyParser::parseJumpTarget(Op Jump) {
  const Construct *Target = nullptr;
  if (Jump == Op::Break && Lex.peek().Kind == Token::Word)
    Target = Labels.lookup(Lex.take().Text);
  else if (!Open.empty())
    Target = Jump == Op::Break ? Open.back().Breakable : Open.back().Loop;
  if (!Target)
    Lex.fail(StatementStart, Jump == Op::Break
                                 ? "there is no such loop or scope around it"
                                 : "there is no loop around it");
  return Target;
}

void BodyParser::parseJump(Op Jump) {
  InstDesc Desc(Jump);
  const Construct *Target = nullptr;
  SmallVector<Value, 8> Results;
  if (Jump == Op::Break || Jump == Op::Continue)
    Target = parseJumpTarget(Jump);
  else if (Jump == Op::Return && !Lex.at("}") && !Lex.at("("))
    Results = Operands.resolve(Desc, Operands.parseList());
  parseAttributes(Desc);
  if (Lex.failed())
    return;
  B.jump(Jump, Target, Results);
  Positions[B.cursor()] = StatementStart;
}

void BodyParser::parseLabel() {
  Token Label = Lex.peek();
  Lex.takeWord("a label");
  Lex.expect(":");
  if (!B.block().empty())
    Lex.fail(StatementStart, "a block starts only where control flow does");
  if (!Blocks.try_emplace(Label.Text, &B.block()).second)
    Lex.fail(Label.position(), "'" + Label.Text + "' labels two blocks");
}

void BodyParser::parseStatement() {
  StatementStart = Lex.position();
  if (Lex.accept("}"))
    return closeList();
  if (Lex.accept("block"))
    return parseLabel();
  if (!B.isReachable() && !B.cursor().is(Op::Unreachable))
    return Lex.expected("'}' after a jump");
  if (!B.isReachable() && !Lex.at("unreachable"))
    return Lex.fail(StatementStart, "nothing leads here");

  std::optional<Op> O =
      Lex.peek().Kind == Token::Word ? findOp(Lex.peek().Text) : std::nullopt;
  if (!O || !has(*O, op::Terminator))
    return parseInstruction();
  Lex.take();
  if (*O == Op::If || *O == Op::Loop || *O == Op::Scope)
    parseConstruct(*O);
  else
    parseJump(*O);
}

void BodyParser::run() {
  const char *Start = Lex.position();
  std::vector<std::string> LocalKeys;
  while (Lex.accept("decl_var"))
    LocalKeys.push_back(Known.parseVariable([&](const Variable &Wanted) {
      return Wanted.VarMode == Mode::Local && Wanted.Initializer.empty()
                 ? &Editor.addLocal(Wanted.Name, *Wanted.Ty, Wanted.Decor)
                 : nullptr;
    }));

  while (!Done && !Lex.failed()) {
    parseStatement();
    if (F.size() > limits::Instructions)
      Lex.fail(StatementStart, "the function has more than " +
                                   Twine(limits::Instructions) +
                                   " instructions");
  }
  for (const std::string &Key : LocalKeys)
    Known.Variables.forget(Key);
  for (const PendingPhi &Pending : Phis)
    if (!Lex.failed())
      resolvePhi(Pending);
  if (Lex.failed())
    return;

  if (std::optional<Violation> Found = findViolation(F)) {
    const char *At = Found->Var  ? Known.positionOf(*Found->Var)
                     : Found->At ? Positions[*Found->At]
                                 : Start;
    Lex.fail(At ? At : StatementStart, Found->Message);
  }
}

void text::parseBody(Lexer &Lex, Declarations &Known, FunctionEditor Editor) {
  BodyParser(Lex, Known, Editor).run();
}
