// Memory that is handed out in order, and freed all at once.

#ifndef NIR_IR_SUPPORT_ARENA_H
#define NIR_IR_SUPPORT_ARENA_H

#include <cstddef>
#include <type_traits>
#include <utility>

namespace nir {

/// Unlike LLVM's BumpPtrAllocator, it aligns everything alike, so that an
/// allocation is a comparison and an addition in line; and its slabs double, so
/// that a large shader lies in a few huge pages.
class Arena {
public:
  Arena() = default;
  Arena(const Arena &) = delete;
  Arena &operator=(const Arena &) = delete;
  ~Arena();

  /// The memory is uninitialised.
  template <typename T> T *allocate(size_t Count = 1) {
    static_assert(std::is_trivially_destructible_v<T> &&
                  alignof(T) <= Alignment);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
    constexpr size_t Each = sizeof(T);
    size_t Bytes = Count * Each;
    if constexpr (Each % Alignment != 0)
      Bytes = (Bytes + Alignment - 1) & -Alignment;
    if (Bytes > size_t(End - Next)) [[unlikely]]
      addSlab(Bytes);
    return reinterpret_cast<T *>(std::exchange(Next, Next + Bytes));
  }

private:
  static constexpr size_t Alignment = 8;

  struct Slab {
    Slab *Previous;
    size_t Bytes;
  };

  [[gnu::cold]] void addSlab(size_t Needed);

  char *Next = nullptr;
  char *End = nullptr;
  Slab *Newest = nullptr;
};

} // namespace nir

#endif // NIR_IR_SUPPORT_ARENA_H
