// Generates machine SSA that is hard to allocate, for tests and benchmarks.

#ifndef NIR_UNITTESTS_TARGET_MALI_RANDOMMACHINEPROGRAM_H
#define NIR_UNITTESTS_TARGET_MALI_RANDOMMACHINEPROGRAM_H

#include "nir/Target/Mali/MIR/MachineEditor.h"
#include "nir/Target/Mali/Valhall/Instruction.h"

#include <numeric>
#include <random>
#include <vector>

namespace nir::valhall {

struct ProgramShape {
  unsigned Seed = 0;
  unsigned Instructions = 100;
  /// About as many values are live at once.
  unsigned Variables = 12;
  /// Adds fixed and tied operands, and runs that repeat words.
  bool Awkward = true;
};

/// Assigns to a set of variables at random, within nested branches and loops
/// that end, and stores them all at the end.
class RandomMachineProgram {
public:
  RandomMachineProgram(mali::MachineEditor &Editor, ProgramShape Shape)
      : Editor(Editor), Builder(Editor), Shape(Shape), Random(Shape.Seed),
        Assignable(Shape.Variables) {
    std::iota(Assignable.begin(), Assignable.end(), 0);
  }

  void generate() {
    Builder.startBlock();
    Operand Start = Builder.preload(60);
    for (unsigned Index = 0; Index != Shape.Variables; ++Index)
      Variables.push_back(addConstant(Index % 5 ? Start : zero(), Random()));
    while (Editor.function().numInstrIds() < Shape.Instructions)
      statement();
    for (Operand Variable : Variables)
      store(Variable);
    Builder.build(Opcode::ATEST, Editor.newValue().fixed(60),
                  {any().fixed(60), zero(), zero()});
  }

private:
  using Operand = mali::Operand;
  using Operands = SmallVector<Operand, 16>;
  using Values = std::vector<Operand>;

  /// A way into a join, and what the variables are on it.
  struct Path {
    mali::BlockId From;
    Values Variables;
  };

  static Operand zero() { return Operand::immediate(0); }
  unsigned below(unsigned Limit) { return Random() % Limit; }
  Operand any() { return Variables[below(Variables.size())]; }
  Operand &target() { return Variables[Assignable[below(Assignable.size())]]; }
  Path here() const { return {Builder.block(), Variables}; }

  Operand addConstant(Operand To, uint32_t Bits) {
    return Builder.buildValue(Opcode::IADD_IMM_I32, To,
                              Modifiers().with(field::Constant, Bits).Bits);
  }

  /// Mostly values made for the purpose, as in real code.
  Operands words(unsigned Count) {
    Operands Words;
    while (Words.size() != Count) {
      unsigned Kind = below(Shape.Awkward ? 8 : 4);
      Words.push_back(Kind < 4   ? addConstant(any(), Random())
                      : Kind < 7 ? any()
                                 : Operand::immediate(below(3)));
    }
    return Words;
  }

  void appendAddress(Operands &Sources) {
    if (below(2))
      appendStaging(Sources, words(2));
    else
      appendRun(Sources, {Operand::uniform(2), Operand::uniform(3)});
  }

  void assignResults(const mali::MachineInstr &I) {
    for (const Operand &Dest : I.dests())
      if (below(4))
        target() = Dest.word();
  }

  void store(ArrayRef<Operand> Words) {
    static constexpr Opcode Stores[] = {Opcode::STORE_I32, Opcode::STORE_I64,
                                        Opcode::STORE_I96, Opcode::STORE_I128};
    Operands Sources;
    appendStaging(Sources, Words);
    appendAddress(Sources);
    Editor.setSpace(Builder.build(Stores[Words.size() - 1], {}, Sources),
                    mali::MemorySpace::Global);
  }

  void load() {
    static constexpr Opcode Loads[] = {Opcode::LOAD_I32, Opcode::LOAD_I64,
                                       Opcode::LOAD_I96, Opcode::LOAD_I128};
    Operands Sources;
    bool ReadOnly = below(4) == 0;
    if (ReadOnly)
      appendRun(Sources, {Operand::uniform(4), Operand::uniform(5)});
    else
      appendAddress(Sources);
    unsigned Words = 1 + below(4);
    const mali::MachineInstr &I =
        Builder.buildRun(Loads[Words - 1], Words, Sources,
                         Modifiers().with(field::Offset, 16 * below(3)).Bits);
    Editor.setSpace(I, ReadOnly ? mali::MemorySpace::ReadOnly
                                : mali::MemorySpace::Global);
    assignResults(I);
  }

  /// With five staging words.
  void texture() {
    Operands Sources;
    appendStaging(Sources, words(5));
    appendAddress(Sources);
    Modifiers Mods = Modifiers()
                         .with(field::Array, true)
                         .with(field::Shadow, true)
                         .with(field::Lod, LodMode::Explicit);
    assignResults(Builder.buildRun(Opcode::TEX_SINGLE, 4, Sources, Mods.Bits));
  }

  void blend() {
    Operand Coverage = Editor.newValue();
    Builder.build(Opcode::ZS_EMIT, Coverage.fixed(60),
                  {any(), zero(), any().fixed(60)},
                  Modifiers().with(field::Depth, true).Bits);
    Operands Colour = words(4), Sources;
    for (unsigned Reg = 0; Reg != Colour.size(); ++Reg)
      Colour[Reg] = Colour[Reg].fixed(Reg);
    appendStaging(Sources, Colour);
    appendRun(Sources, {Operand::uniform(0), Operand::uniform(1)});
    Sources.push_back(Coverage.fixed(60));
    Builder.build(Opcode::BLEND, {}, Sources,
                  Modifiers().with(field::Vector, VectorSize::V4).Bits);
    target() = Coverage;
  }

  void awkwardStatement() {
    switch (below(8)) {
    case 0:
      return blend();
    case 1:
    case 2: {
      Operand Result = Editor.newValue();
      Builder.build(Opcode::IADD_V2U16, Result.swizzled(Swizzle::H1),
                    {any(), any(), any().tied()});
      target() = Result;
      return;
    }
    case 3: {
      Operands Sources;
      appendAddress(Sources);
      Sources.push_back(any().swizzled(Swizzle::W0).with(Operand::Even));
      return assignResults(Builder.buildRun(Opcode::SHADDX_U64, 2, Sources));
    }
    case 4: {
      Operand Copy = Builder.buildValue(mali::Generic::Copy, any());
      target() = Copy;
      return;
    }
    case 5: {
      Operand Alias = any();
      target() = Alias;
      return;
    }
    default: {
      Operand &First = target();
      return std::swap(First, target());
    }
    }
  }

  /// Starts a block for each side of a branch, and returns the one that did.
  mali::BlockId branchOn(Operand Condition) {
    Builder.build(mali::Generic::Branch, {}, Condition);
    mali::BlockId Fork = Builder.block();
    Editor.addEdge(Fork, Builder.startBlock());
    return Fork;
  }
  void otherwise(mali::BlockId Fork) {
    Editor.addEdge(Fork, Builder.startBlock());
  }
  Operand randomCondition() {
    return Builder.buildValue(
        Opcode::ICMP_OR_U32, {any(), any(), zero()},
        Modifiers().with(field::Compare, Condition::Lt).Bits);
  }

  void join(ArrayRef<Path> Paths) {
    Builder.startBlock();
    for (const Path &P : Paths)
      Editor.addEdge(P.From, Builder.block());
    for (unsigned Index = 0; Index != Variables.size(); ++Index) {
      Operands Sources;
      for (const Path &P : Paths)
        Sources.push_back(P.Variables[Index]);
      Variables[Index] = llvm::count(Sources, Sources[0]) == std::ssize(Sources)
                             ? Sources[0]
                             : Builder.buildValue(mali::Generic::Phi, Sources);
    }
  }

  void body(unsigned Statements) {
    ++Depth;
    while (Statements--)
      statement();
    --Depth;
  }

  void ifElse() {
    Values Before = Variables;
    mali::BlockId Fork = branchOn(randomCondition());
    body(below(12));
    Path Then = here();
    Variables = Before;
    otherwise(Fork);
    body(below(2) * below(12));
    join({Then, here()});
  }

  /// Leaves this loop or one around it.
  void breakIf(Operand Condition, unsigned Loop) {
    Values Before = Variables;
    mali::BlockId Fork = branchOn(Condition);
    body(Depth < MaxDepth ? below(2) : 0);
    Exits[Loop].push_back(here());
    Variables = Before;
    otherwise(Fork);
  }

  void loop() {
    std::vector<unsigned> Outer = Assignable;
    Assignable.resize(1 + below(Assignable.size()));
    mali::BlockId Preheader = Builder.block(), Header = Builder.startBlock();
    Editor.addEdge(Preheader, Header);
    std::vector<const mali::MachineInstr *> Phis;
    for (unsigned Index : Assignable) {
      Phis.push_back(&Builder.buildPhi(2));
      Editor.setSource(*Phis.back(), 0,
                       below(8) ? Variables[Index] : Operand::immediate(Index));
      Variables[Index] = Phis.back()->dest();
    }
    const mali::MachineInstr &Counter = Builder.buildPhi(2);
    Editor.setSource(Counter, 0, Operand::immediate(1 + below(3)));

    Exits.emplace_back();
    body(below(16));
    Operand Left = addConstant(Counter.dest(), ~0u);
    breakIf(Builder.buildValue(Opcode::ICMP_OR_U32, {Left, zero(), zero()}),
            Exits.size() - 1);
    body(below(2) * below(8));
    Editor.addEdge(Builder.block(), Header);
    Editor.setSource(Counter, 1, Left);
    for (unsigned Index = 0; Index != Phis.size(); ++Index)
      Editor.setSource(*Phis[Index], 1, Variables[Assignable[Index]]);
    join(Exits.back());
    Exits.pop_back();
    Assignable = Outer;
  }

  void statement() {
    unsigned Kind = below(64);
    if (Kind < 3 && Depth < MaxDepth)
      return Kind ? ifElse() : loop();
    if (Kind < 4 && Depth < MaxDepth && !Exits.empty()) {
      Operand Condition = randomCondition();
      return breakIf(Condition, below(Exits.size()));
    }
    if (Kind < 10)
      return load();
    if (Kind < 14)
      return store(words(1 + below(4)));
    if (Kind < 15)
      return texture();
    if (Kind < 24 && Shape.Awkward)
      return awkwardStatement();
    Operand Result =
        Kind < 26 ? addConstant(zero(), Random())
                  : Builder.buildValue(Opcode::FMA_F32, {any(), any(), any()});
    target() = Result;
  }

  static constexpr unsigned MaxDepth = 4;

  mali::MachineEditor &Editor;
  mali::MachineBuilder Builder;
  const ProgramShape Shape;
  std::mt19937 Random;
  Values Variables;
  /// The variables that have phis in the current loop.
  std::vector<unsigned> Assignable;
  /// The ways out of each loop that is open.
  std::vector<std::vector<Path>> Exits;
  unsigned Depth = 0;
};

} // namespace nir::valhall

#endif // NIR_UNITTESTS_TARGET_MALI_RANDOMMACHINEPROGRAM_H
