// RUN: nopt %s | FileCheck %s --check-prefix=PLAIN
// RUN: nllc -spec=0=2 -print-before=inline -o %t.s %s 2>&1 | FileCheck %s --check-prefix=FLAT
// RUN: %round-trip -spec=0=1 %s

// Plain import keeps functions, locals and specialization constants.
// PLAIN: impl main
// PLAIN: call
// PLAIN: impl choose

// Flattened, the first pass already sees one block: no call, local or dead case.
// The buffer that only a dead case names is unused.
// FLAT:      decl_unused ssbo struct Unused
// FLAT:      impl main {
// FLAT-NEXT:   block b0:
// FLAT-NOT:    {{block|call|local}}
// FLAT:        @store_deref (%{{[0-9]+}}, 42)
// FLAT-NEXT: }
#version 450
layout(constant_id = 0) const uint mode = 0;
layout(binding = 0) buffer Results { uint result; };
layout(binding = 1) buffer Unused { uint unused; };

struct Pair { uint parts[2]; };

uint choose(Pair pair) {
  switch (mode) {
  case 1: return unused;
  case 2: return pair.parts[0] * pair.parts[1];
  }
  return 0;
}

void main() { result = choose(Pair(uint[](6, 5 + mode))); }
