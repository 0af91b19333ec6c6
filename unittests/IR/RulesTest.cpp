// Builds random instances of each rewrite rule's pattern, applies the rule, and
// evaluates both sides as strictly as the rule's exactness promises.

#include "nir/IR/Folder.h"
#include "nir/IR/Rule.h"

#include "gtest/gtest.h"

#include <cmath>
#include <random>

using namespace nir;

namespace {

class Dice {
public:
  explicit Dice(unsigned Seed) : Engine(Seed) {}

  unsigned below(unsigned Count) { return Engine() % Count; }
  template <typename T> T oneOf(std::initializer_list<T> Choices) {
    return Choices.begin()[below(Choices.size())];
  }

  /// Edge cases are likely. A tame float is one that rounding affects little.
  uint64_t bits(unsigned Size, bool IsFloat, bool Tame) {
    return (IsFloat && (Size == 16 || Size == 32) ? floatBits(Size, Tame)
                                                  : integerBits(Size)) &
           maskOfSize(Size);
  }

private:
  uint64_t integerBits(unsigned Size) {
    uint64_t Power = uint64_t(1) << below(Size);
    return oneOf<uint64_t>({0, 1, below(8), below(70), -uint64_t(below(4)),
                            Power, Power - 1, -Power, Engine()});
  }

  uint64_t floatBits(unsigned Size, bool Tame) {
    double Sign = oneOf({1, 1, -1});
    double Number = oneOf({0.5, 1.0, 1.0 + below(12), (8 + below(300)) / 61.0});
    if (!Tame && below(2))
      Number = oneOf<double>({0, 0, HUGE_VAL, NAN, 6e4, 3e38, 1e-7, 1e-40});
    return Tame || below(8) ? encodeFloat(Sign * Number, Size) : Engine();
  }

  std::mt19937_64 Engine;
};

/// An instance of a pattern, with parameters for its variables.
class Instance {
public:
  Instance(Builder &B, const Rule &R, Dice &Random)
      : B(B), Random(Random), Tame(R.Holds == Exactness::Real), Next(R.Nodes) {
    Root = build(0, false);
  }

  /// Null if the sizes that were drawn do not fit together.
  Value root() const { return Root; }

  void drawInputs() {
    for (unsigned Slot = 0; Slot != RuleNode::NumSlots; ++Slot)
      if (Variables[Slot])
        Inputs[Slot] =
            Random.bits(Variables[Slot].bitSize(), IsFloat[Slot], Tame);
    SawSpecial = false;
  }

  uint64_t valueOf(Value V) {
    if (V->isFloating())
      return V.isConstant() ? V.asUInt() : 0;
    if (V.op() == Op::LoadParam)
      return Inputs[V->get(attr::Index)];
    StringRef Kinds = infoOf(V.op()).operandKinds();
    SmallVector<Scalar, 4> Operands;
    for (Value Operand : V->operands()) {
      Operands.push_back({valueOf(Operand), Operand.bitSize()});
      noteSpecial(Kinds[Operands.size() - 1], Operands.back());
    }
    uint64_t Result = evaluate(V.op(), V.bitSize(), Operands.data(),
                               B.function().shader().info().Floats);
    noteSpecial(infoOf(V.op()).resultKind(), {Result, V.bitSize()});
    return Result;
  }

  /// Whether an infinity or NaN came up since the inputs were drawn.
  bool SawSpecial = false;
  bool HasFloats = false;
  bool HasUndefined = false;

private:
  void noteSpecial(char Kind, Scalar S) {
    SawSpecial |=
        op::isFloat(Kind) && !std::isfinite(decodeFloat(S.Bits, S.Size));
  }

  unsigned drawSize(bool Float, bool MayBeBoolean) {
    if (Float)
      return Random.oneOf({16, 32, 32});
    return Random.oneOf({MayBeBoolean ? 1 : 32, 8, 16, 32, 64});
  }

  /// A size of 0 leaves the choice open.
  Value build(unsigned Size, bool Float) {
    const RuleNode &Node = *Next++;
    HasFloats |= Float;
    if (Node.Kind == RuleNode::Apply)
      return buildApplication(Node, Size ? Size : Node.Size);
    if (Node.Kind == RuleNode::Integer)
      return B.constant(Size, Node.Literal);
    if (Node.Kind == RuleNode::Float)
      return Size == 16 || Size == 32
                 ? B.floatConstant(Size, std::bit_cast<float>(Node.Literal))
                 : Value();
    if (Node.Kind == RuleNode::Undefined) {
      HasUndefined = true;
      return B.undef(Size);
    }

    Value &Variable = Variables[Node.Slot];
    IsFloat[Node.Slot] |= Float;
    if (!Variable && Node.Kind == RuleNode::AnyConstant)
      Variable = B.constant(Size, Random.bits(Size, Float, Tame));
    if (!Variable)
      Variable =
          B.create(InstDesc(Op::LoadParam, Size).set(attr::Index, Node.Slot));
    return Variable.bitSize() == Size ? Variable : Value();
  }

  Value buildApplication(const RuleNode &Node, unsigned Size) {
    const op::Info &Info = infoOf(Node.Opcode);
    bool Logical = has(Node.Opcode, op::Logical);
    bool OwnIsFloat = StringRef(Info.Signature).contains('f');
    unsigned Own = op::hasOwnSize(Info.resultKind()) && Size
                       ? Size
                       : drawSize(OwnIsFloat, Logical);
    unsigned Fixed = op::fixedSize(Info.resultKind());
    bool Fits = OwnIsFloat ? Own == 16 || Own == 32 : Own != 1 || Logical;
    if (!Fits || (Fixed && Size && Fixed != Size))
      return {};

    SmallVector<Value, 4> Operands;
    for (char Kind : Info.operandKinds()) {
      unsigned Wanted = op::hasOwnSize(Kind) ? Own : op::fixedSize(Kind);
      Operands.push_back(build(Wanted ? Wanted : drawSize(Kind == 'F', false),
                               op::isFloat(Kind)));
      if (!Operands.back())
        return {};
    }
    if (Node.Swappable && Random.below(2))
      std::swap(Operands[0], Operands[1]);
    HasFloats |= OwnIsFloat;
    return B.create(InstDesc(Node.Opcode, Fixed ? Fixed : Own), Operands);
  }

  Builder &B;
  Dice &Random;
  bool Tame;
  const RuleNode *Next;
  Value Root;
  Value Variables[RuleNode::NumSlots];
  bool IsFloat[RuleNode::NumSlots] = {};
  uint64_t Inputs[RuleNode::NumSlots] = {};
};

bool sidesAgree(Instance &Sides, Value After, Exactness Holds) {
  Sides.drawInputs();
  uint64_t Left = Sides.valueOf(Sides.root());
  bool WasSpecial = Sides.SawSpecial;
  uint64_t Right = Sides.valueOf(After);
  if (Left == Right || (Holds >= Exactness::Finite && WasSpecial))
    return true;

  char Kind = infoOf(Sides.root().op()).resultKind();
  if (!op::isFloat(Kind) && !(Kind == 'x' && Sides.HasFloats))
    return false;
  double X = decodeFloat(Left, After.bitSize());
  double Y = decodeFloat(Right, After.bitSize());
  if (Holds < Exactness::Finite)
    return std::isnan(X) && std::isnan(Y);
  if (Holds == Exactness::Finite)
    return X == Y || !std::isfinite(X) || !std::isfinite(Y);
  // A few roundings of values up to 16, and of powers up to the 32nd.
  double Epsilon = After.bitSize() == 16 ? 0x1p-10 : 0x1p-23;
  return std::fabs(X - Y) <= 32 * Epsilon * std::max(1.0, std::fabs(X));
}

/// Returns how many instances the rule applied to.
unsigned checkRule(const Rule &R, FloatMode Floats) {
  Pipeline P;
  ShaderEditor S = PipelineEditor(P).addShader(Stage::Compute);
  ShaderInfo Info;
  Info.Floats = {Floats, Floats};
  S.setInfo(Info);
  Builder B(S.addFunction("main"));
  // A replacement is folded in turn, which must not loosen it.
  if (R.Holds < Exactness::Finite)
    B.Folds = Folding::ExactOnly;
  Dice Random(R.Line);

  unsigned Applied = 0;
  for (unsigned Try = 0; Try != 2000 && Applied != 100; ++Try) {
    Instance Sides(B, R, Random);
    Value After = Sides.root() ? applyRule(B, R, Sides.root().def()) : Value();
    if (!After)
      continue;
    ++Applied;
    EXPECT_EQ(After.bitSize(), Sides.root().bitSize());
    // An undefined value may be anything, so any result is right.
    for (unsigned Draw = 0; Draw != 20 && !Sides.HasUndefined; ++Draw)
      if (!sidesAgree(Sides, After, R.Holds)) {
        ADD_FAILURE() << "at " << After.bitSize() << " bits, " << std::hex
                      << Sides.valueOf(Sides.root()) << " became "
                      << Sides.valueOf(After);
        return Applied;
      }
  }
  return Applied;
}

std::string placeOf(const Rule &R) {
  return "Rules.def:" + std::to_string(R.Line);
}

TEST(Rules, ApplyAndHold) {
  for (const Rule &R : rewriteRules()) {
    SCOPED_TRACE(placeOf(R));
    EXPECT_GT(checkRule(R, {}), 0U);
  }
}

TEST(Rules, HoldUnderFloatControls) {
  for (const Rule &R : rewriteRules()) {
    SCOPED_TRACE(placeOf(R));
    unsigned Flushed = checkRule(R, {.Denorms = Denormals::Flush});
    EXPECT_EQ(Flushed != 0, R.Holds == Exactness::Always);
    unsigned Truncated = checkRule(R, {.Round = Rounding::TowardZero});
    EXPECT_EQ(Truncated != 0, R.Holds != Exactness::Real);
  }
}

TEST(Rules, AreFoundThroughTheIndex) {
  Pipeline P;
  Builder B(PipelineEditor(P).addShader(Stage::Compute).addFunction("main"));
  for (const Rule &R : rewriteRules()) {
    Dice Random(R.Line);
    for (unsigned Try = 0; Try != 100; ++Try) {
      Value Root = Instance(B, R, Random).root();
      // Folding first, since a replacement adds uses.
      if (Root && !fold(B, Root.def())) {
        ASSERT_FALSE(applyRule(B, R, Root.def())) << placeOf(R);
      }
    }
  }
}

} // namespace
