"""Prints a deep nest of loops that repeat once: single_trips.py SEED DEPTH.

Values of their headers are used inside them, after them and in their phis, and
some loops are left early, or together with the one around them.
"""

import random
import sys


def main(seed: int, depth: int) -> None:
    rng = random.Random(seed)
    print("shader compute { workgroup_size 16, 1, 1")
    print("decl_var ssbo uint total (set=0, binding=0)")
    print("decl_var shader_in uint lane (builtin=local_invocation_index)")
    print("impl main { block top0: 32 %total = deref_var &total")
    print("32 %lane = deref_var &lane 32 %h0 = @load_deref (%lane)")
    for n in range(1, depth + 1):
        print(f"loop L{n} {{")
        print(f"32 %i{n} = phi top{n - 1}: 0, latch{n}: %next{n}")
        print(f"32 %a{n} = phi top{n - 1}: %h{n - 1}, latch{n}: %b{n}")
        print(f"32 %h{n} = imul %a{n}, {rng.randrange(3, 99, 2)}")
        print(f"32 %old{n} = @deref_atomic (%total, %h{n}) (atomic_op=iadd)")
        print(f"1 %done{n} = uge %i{n}, 1 if %done{n} {{ break }}")
        if rng.random() < 0.2:
            target = n - (n > 1 and rng.random() < 0.5)
            print(f"32 %low{n} = iand %h{n}, 248 1 %early{n} = ieq %low{n}, {8 * (n % 32)}")
            print(f"if %early{n} {{ break L{target} }}")
        print(f"block top{n}:" if n < depth else f"block latch{n}:")
    for n in range(depth, 0, -1):
        inner = f"%{rng.choice('aih')}{min(n + 1, depth)}"
        if n < depth:
            print(f"block latch{n}:")
        print(f"32 %b{n} = iadd {inner}, %{rng.choice('ah')}{n}")
        print(f"32 %next{n} = iadd %i{n}, 1 }}")
    print("32 %last = @deref_atomic (%total, %h1) (atomic_op=iadd) } }")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
