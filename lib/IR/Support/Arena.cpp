// Gets the slabs of an arena from the system.

#include "nir/IR/Support/Arena.h"

#include "llvm/Support/Compiler.h"
#include "llvm/Support/MemAlloc.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <sys/mman.h>

using namespace nir;

/// A huge shader would otherwise spend much of its time on TLB misses.
static void askForHugePages([[maybe_unused]] char *Begin,
                            [[maybe_unused]] size_t Bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t HugePage = 2 << 20;
  size_t Skipped = -reinterpret_cast<uintptr_t>(Begin) % HugePage;
  if (Bytes >= Skipped + HugePage)
    madvise(Begin + Skipped, (Bytes - Skipped) & -HugePage, MADV_HUGEPAGE);
#endif
}

[[gnu::noinline]] void Arena::addSlab(size_t Needed) {
  constexpr size_t FirstBytes = 16 << 10, MostBytes = 8 << 20;
  size_t Bytes = sizeof(Slab) + Needed;
  // The sanitizer sees an overrun only if each allocation has its own slab.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    Bytes = std::max(Bytes, Newest ? std::min(2 * Newest->Bytes, MostBytes)
                                   : FirstBytes);
  auto *Memory = static_cast<char *>(llvm::safe_malloc(Bytes));
  askForHugePages(Memory, Bytes);
  Newest = new (Memory) Slab{Newest, Bytes};
  Next = Memory + sizeof(Slab);
  End = Memory + Bytes;
}

Arena::~Arena() {
  while (Newest)
    std::free(std::exchange(Newest, Newest->Previous));
}
