// Functions, and tables indexed by their values and blocks.

#ifndef NIR_IR_FUNCTION_H
#define NIR_IR_FUNCTION_H

#include "nir/IR/Block.h"
#include "nir/IR/IRUnit.h"

#include <vector>

namespace nir {

class Shader;

struct Parameter {
  /// A scalar, unless it is passed by reference.
  const Type *Ty = nullptr;
  /// Where the deref points, if it is passed by reference.
  std::optional<Mode> Reference = std::nullopt;
};

class Function final : public IRUnit {
public:
  StringRef name() const { return Name; }
  const Shader &shader() const { return Owner; }
  Context &context() const { return Ctx; }

  ArrayRef<Parameter> parameters() const { return Parameters; }
  /// A scalar or vector, or null. Larger results go through a reference.
  const Type *resultType() const { return ResultType; }
  ArrayRef<const Variable *> locals() const { return Locals; }

  const Block &entry() const { return Head->block(); }
  /// The last block of the outermost list.
  const Block &lastBlock() const { return Tail->block(); }
  BlockRange blocks() const { return {&entry(), nullptr}; }
  ReverseBlockRange reverseBlocks() const { return {&lastBlock(), nullptr}; }
  InstRange instructions() const { return {Head, nullptr}; }
  ReverseInstRange reverseInstructions() const { return {Tail, nullptr}; }

  /// Bounds on the ids handed out so far, for sizing side tables.
  uint32_t numIds() const { return NumIds; }
  uint32_t numBlockIds() const { return NumBlockIds; }
  uint32_t numConstructIds() const { return NumConstructIds; }

  /// Instructions in blocks.
  uint32_t size() const { return Size; }
  /// How many have that op, so that a pass with nothing to do can leave at
  /// once.
  uint32_t count(Op O) const { return Counts[unsigned(O)]; }
  template <typename... Ops> bool hasAny(Ops... O) const {
    return (count(O) | ...);
  }

  /// The name that the text gave an instruction, if any.
  StringRef nameOf(const Inst &I) const { return Names.lookup(I.id()); }

  std::string label() const override;
  void print(raw_ostream &OS) const override;
  Error verifyOwnPart() const override;
  uint64_t fingerprintOwnPart() const override;

private:
  friend class ControlFlowEditor;
  friend class FunctionEditor;
  friend class ShaderEditor;

  Function(Shader &Owner, Context &Ctx) : Owner(Owner), Ctx(Ctx) {}

  Shader &Owner;
  Context &Ctx;
  StringRef Name;
  ArrayRef<Parameter> Parameters;
  const Type *ResultType = nullptr;
  SmallVector<const Variable *, 0> Locals;
  Inst *Head = nullptr;
  Inst *Tail = nullptr;
  uint32_t NumIds = 0;
  uint32_t NumBlockIds = 0;
  uint32_t NumConstructIds = 0;
  uint32_t Size = 0;
  std::array<uint32_t, NumOps> Counts{};
  /// Constants and undefined values: an open hash table, at most half full.
  std::vector<Inst *> Floating;
  uint32_t NumFloating = 0;
  llvm::DenseMap<uint32_t, StringRef> Names;
};

/// A side table for anything with a dense `id()`. It grows when it is written
/// past its end, and reads there give the default.
template <typename T> class IdMap {
public:
  IdMap() = default;
  explicit IdMap(size_t Size, T Default = T())
      : Items(Size, Default), Default(Default) {}

  template <typename Key> T &operator[](const Key &K) {
    uint32_t Id = K.id();
    if (Id >= Items.size()) [[unlikely]]
      growFor(Id);
    return Items[Id];
  }
  template <typename Key> const T &operator[](const Key &K) const {
    return lookup(K);
  }
  template <typename Key> const T &lookup(const Key &K) const {
    return K.id() < Items.size() ? Items[K.id()] : Default;
  }

private:
  [[gnu::noinline]] void growFor(uint32_t Id) {
    Items.resize(std::max<size_t>(2 * Items.size(), Id + 64), Default);
  }

  SmallVector<T, 0> Items;
  T Default = T();
};

} // namespace nir

#endif // NIR_IR_FUNCTION_H
