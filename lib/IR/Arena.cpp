// Gets the slabs of an arena from the system.

#include "nir/IR/Arena.h"

#include "llvm/Support/Compiler.h"
#include "llvm/Support/ErrorHandling.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <sys/mman.h>

using namespace nir;

/// Faults and TLB misses on small pages take half the time of a huge compile.
static void *allocateSlab(size_t Bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t HugePage = 2 << 20;
  if (Bytes >= HugePage) {
    Bytes = (Bytes + HugePage - 1) & -HugePage;
    void *Memory = std::aligned_alloc(HugePage, Bytes);
    if (Memory)
      madvise(Memory, Bytes, MADV_HUGEPAGE);
    return Memory;
  }
#endif
  return std::malloc(Bytes);
}

[[gnu::noinline]] void Arena::addSlab(size_t Needed) {
  constexpr size_t FirstBytes = 16 << 10, MostBytes = 16 << 20;
  size_t Bytes = sizeof(Slab) + Needed;
  // The sanitizer sees an overrun only if each allocation has its own slab.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    Bytes = std::max(Bytes, Newest ? std::min(2 * Newest->Bytes, MostBytes)
                                   : FirstBytes);
  void *Memory = allocateSlab(Bytes);
  if (!Memory)
    llvm::report_bad_alloc_error("Allocation failed");
  Newest = new (Memory) Slab{Newest, Bytes};
  Next = static_cast<char *>(Memory) + sizeof(Slab);
  End = static_cast<char *>(Memory) + Bytes;
}

Arena::~Arena() {
  while (Newest)
    std::free(std::exchange(Newest, Newest->Previous));
}
