// The rules that concern a whole function: structure, edges, dominance and the
// counts that the editor keeps. It relies on no analysis, since it checks the
// IR that analyses rely on.

#include "Violation.h"

#include "nir/IR/Limits.h"
#include "nir/IR/Text/Printer.h"

#include "llvm/ADT/DenseSet.h"

using namespace nir;

namespace {

class FunctionVerifier {
public:
  explicit FunctionVerifier(const Function &F)
      : F(F), BlockNumbers(F.numBlockIds()), InstNumbers(F.numIds()),
        Uses(F.numIds()), IsOpen(F.numConstructIds()) {}

  std::optional<Violation> run();

private:
  /// A block's place in the dominator tree, by its number.
  struct TreeNode {
    uint32_t Parent = 0, Size = 1, Start = 0;
  };

  [[gnu::cold]] bool reject(const Inst &At, const Twine &Message) {
    Found = Violation{Message.str(), &At};
    return false;
  }
  bool checkStructure();
  bool checkEdges(const Block &B);
  void buildDominatorTree();
  bool dominates(const Block &A, const Block &B) const;
  bool checkOperands(const Inst &I);
  bool checkUseCounts(const Inst &I);
  bool isDeclared(const Variable &Var) const { return Declared.count(&Var); }

  const Function &F;
  std::optional<Violation> Found;
  std::vector<const Block *> Blocks;
  IdMap<uint32_t> BlockNumbers;
  /// From 1, in program order.
  IdMap<uint32_t> InstNumbers;
  IdMap<uint32_t> Uses;
  IdMap<bool> IsOpen;
  std::vector<TreeNode> Tree;
  llvm::DenseSet<const Variable *> Declared;
};

} // namespace

bool FunctionVerifier::checkEdges(const Block &B) {
  ArrayRef<const Block *> Predecessors = B.predecessors();
  if (Predecessors.empty() && B.previous() && !B.front().is(Op::Unreachable))
    return reject(B.front(), "nothing leads here");
  for (const Block *From : Predecessors)
    if (From->isErased() || !llvm::is_contained(From->successors(), &B))
      return reject(B.front(), "a predecessor does not lead to this block");
  for (const Block *To : B.successors())
    if (B.indexInSuccessor() >= To->predecessors().size() ||
        To->predecessors()[B.indexInSuccessor()] != &B)
      return reject(B.terminator(), "its successor does not know of this edge");
  if (B.isLoopHeader() && Predecessors.front() != B.previous())
    return reject(B.front(), "the loop's entry is not the first predecessor");

  bool PastPhis = false;
  for (const Inst &I : B.instructions()) {
    if (&I.block() != &B)
      return reject(I, "it does not know its block");
    if (I.isPhi() && (PastPhis || Predecessors.empty()))
      return reject(I, "a phi must come first in a block with predecessors");
    if (I.isPhi() && I.numOperands() != Predecessors.size())
      return reject(I, "a phi needs one operand for each predecessor");
    PastPhis |= !I.isPhi();
  }
  return true;
}

bool FunctionVerifier::checkStructure() {
  SmallVector<const Construct *, 16> Open = {nullptr}, Loops = {nullptr};
  uint32_t NumInsts = 0;
  for (const Block &B : F.blocks()) {
    BlockNumbers[B] = Blocks.size();
    Blocks.push_back(&B);
    for (const Inst &I : B.instructions())
      InstNumbers[I] = ++NumInsts;

    const Inst &End = B.terminator();
    if ((B.next() ? &B.next()->front() : nullptr) != End.next() ||
        (B.next() && B.next()->previous() != &B))
      return reject(End, "its block does not know the next one");
    if (Open.empty() || B.parent() != Open.back())
      return reject(End, "its block is not in the construct around it");
    if (End.is(Op::Break) &&
        (!IsOpen[End.construct()] || End.construct().isIf()))
      return reject(End, "it must leave a loop or scope around it");
    if (End.is(Op::Continue) && &End.construct() != Loops.back())
      return reject(End, "it must repeat the innermost loop");
    if (End.is(Op::Fallthrough) && !B.parent() && F.resultType())
      return reject(End, "the function must return a value");

    if (const Construct *Opened = B.opens()) {
      if (Open.size() > limits::Nesting)
        return reject(End, "control flow is nested more than " +
                               Twine(limits::Nesting) + " deep");
      IsOpen[*Opened] = true;
      Open.push_back(Opened);
      Loops.push_back(Opened->isLoop() ? Opened : Loops.back());
    } else if (const Construct *Ended = B.parent();
               !Ended || B.next() == &Ended->after()) {
      if (Ended)
        IsOpen[*Ended] = false;
      Open.pop_back();
      Loops.pop_back();
    }
  }
  return llvm::all_of(Blocks, [&](const Block *B) { return checkEdges(*B); });
}

void FunctionVerifier::buildDominatorTree() {
  Tree.resize(Blocks.size());
  SmallVector<uint32_t, 8> Forward;
  for (uint32_t Number = 1; Number != Blocks.size(); ++Number) {
    Forward.clear();
    for (const Block *From : Blocks[Number]->predecessors())
      if (BlockNumbers[*From] < Number)
        Forward.push_back(BlockNumbers[*From]);
    // From the last, so that a long chain of breaks is climbed only once.
    llvm::sort(Forward, std::greater<>());
    uint32_t Common = Forward.empty() ? 0 : Forward.front();
    for (uint32_t Other : Forward)
      while (Other != Common) {
        uint32_t &Later = Other > Common ? Other : Common;
        Later = Tree[Later].Parent;
      }
    Tree[Number].Parent = Common;
  }

  for (size_t Number = Tree.size() - 1; Number != 0; --Number)
    Tree[Tree[Number].Parent].Size += Tree[Number].Size;
  std::vector<uint32_t> Taken(Tree.size(), 1);
  for (TreeNode &Node : llvm::drop_begin(Tree)) {
    Node.Start = Tree[Node.Parent].Start + Taken[Node.Parent];
    Taken[Node.Parent] += Node.Size;
  }
}

bool FunctionVerifier::dominates(const Block &A, const Block &B) const {
  const TreeNode &Outer = Tree[BlockNumbers[A]];
  return Tree[BlockNumbers[B]].Start - Outer.Start < Outer.Size;
}

bool FunctionVerifier::checkOperands(const Inst &I) {
  for (unsigned Index = 0; Index != I.numOperands(); ++Index) {
    Value Operand = I.operand(Index);
    const Inst &Def = Operand.def();
    if (Def.isErased() || Operand.component() >= Def.numComponents())
      return reject(I, "operand " + Twine(Index) + " no longer exists");
    if (Def.isFloating())
      continue;
    ++Uses[Operand];
    const Block &UsedIn =
        I.isPhi() ? *I.block().predecessors()[Index] : I.block();
    const bool IsLocal = &Def.block() == &UsedIn;
    if (!IsLocal && Blocks[BlockNumbers[Def.block()]] != &Def.block())
      return reject(I, "operand " + Twine(Index) + " is of another function");
    if ((!IsLocal && !dominates(Def.block(), UsedIn)) ||
        (!I.isPhi() && InstNumbers[Def] >= InstNumbers[I]))
      return reject(I, "the definition of operand " + Twine(Index) +
                           " does not dominate this use");
  }
  if (isValidArithmetic(I))
    return true;
  if ((infoOf(I.op()).Attributes & op::HasVariable) &&
      !isDeclared(I.variable()))
    return reject(I, "its variable is not declared here");
  std::string Problem = checkInst(F, I);
  return Problem.empty() || reject(I, Problem);
}

bool FunctionVerifier::checkUseCounts(const Inst &I) {
  for (unsigned Component = 0; Component != I.numComponents(); ++Component)
    if (Uses[I.result(Component)] != I.numUses(Component))
      return reject(I, "its uses are miscounted");
  return true;
}

std::optional<Violation> FunctionVerifier::run() {
  for (const Variable *Local : F.locals())
    if (std::string Problem = checkVariable(*Local, F.shader().stage());
        !Problem.empty())
      return Violation{Problem, nullptr, Local};
  if (F.size() > limits::Instructions)
    return Violation{"it has more than " +
                     std::to_string(limits::Instructions) + " instructions"};
  Declared.insert(F.locals().begin(), F.locals().end());
  Declared.insert(F.shader().variables().begin(), F.shader().variables().end());

  if (!checkStructure())
    return Found;
  buildDominatorTree();
  for (const Inst &I : F.instructions())
    if (!checkOperands(I))
      return Found;
  for (const Inst &I : F.instructions())
    if (!checkUseCounts(I))
      return Found;
  return std::nullopt;
}

std::optional<Violation> nir::findViolation(const Function &F) {
  return FunctionVerifier(F).run();
}

Error Function::verifyOwnPart() const {
  std::optional<Violation> Found = findViolation(*this);
  if (!Found)
    return Error::success();
  if (Found->At) {
    FunctionPrinter Names(*this);
    Found->Message += "\n  in " + Names.name(Found->At->block()) + ": " +
                      Names.text(*Found->At);
  }
  return toError(*this, *Found);
}
