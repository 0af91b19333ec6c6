#!/usr/bin/env python3
"""Writes compute shaders full of overlapping memory accesses.

usage: random_kernel.py DIRECTORY SEED...

Each invocation keeps to its own part of the buffers and of shared memory, so the
result is defined. All arithmetic is on integers, so it is exact.
"""

import random
import sys
from pathlib import Path

HEADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 2) in;
layout(binding = 0) uniform U { uvec4 rows[4]; uint a; uint b; } u;
layout(push_constant) uniform P { uint a; uint list[4]; } p;
layout(binding = 1) buffer Words { uint words[128]; };
layout(binding = 1) buffer Quads { uvec4 quads[32]; };
layout(binding = 2) buffer Halves { uint16_t halves[128]; };
layout(binding = 3) restrict buffer Bytes { uint8_t bytes[128]; };
struct Mixed { uint8_t a; uint8_t b; uint16_t c; uint d; uint64_t e; };
layout(binding = 4) buffer Records { Mixed mixed[8]; };
layout(binding = 5) readonly buffer Source { uint8_t source[128]; };
layout(binding = 6) buffer Result { uint result[3]; };
shared uint common_[128];
struct Pair { uvec3 v; uint list[3]; };
const uint table[8] = uint[](3, 1, 4, 1, 5, 9, 2, 6);
void main() {
  if (gl_WorkGroupID != uvec3(0)) return; // Others would race with it.
  uint id = gl_LocalInvocationIndex, x = id, y = u.a, z = p.a;
  uint small[4] = uint[](1, 2, 3, 4);
  uint large[40];
  Pair pairs[2] = Pair[](Pair(uvec3(0), uint[](5, 6, 7)), Pair(uvec3(x), uint[](y, z, 8)));
  for (uint i = 0; i < 40; ++i) { large[i] = i; common_[id * 64 + i] = x; }
"""
FOOTER = """
  for (uint i = 0; i < 40; ++i) x = x * 3u + large[i] + common_[id * 64 + i];
  result[id] = x + 5u * y + 7u * z + small[x & 3u] + pairs[y & 1u].list[z % 3u];
}
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        # A few kinds of memory in each shader, so that accesses meet.
        self.kinds = self.random.sample(range(9), 3)
        self.bases = [self.base() for _ in range(2)]

    def variable(self) -> str:
        return self.random.choice("xyz")

    def base(self) -> str:
        scale = self.random.choice([1, 2, 4, 4, 16])
        source = self.random.choice(["u.a", "p.a", "id", "id", "x", "0u"])
        return f"({source} & 1u) * {scale}u"

    def place(self) -> str:
        pick = self.random.choice
        index = f"{pick(self.bases)} + {self.random.randrange(pick([4, 8, 18]))}u"

        def small(limit: int) -> str:
            return pick([f"{self.random.randrange(limit)}", f"{self.variable()} % {limit}u"])

        return [
            f"words[id * 64u + {index}]",
            f"quads[id * 16u + {small(3)}].{pick('xyzw')}",
            f"halves[id * 64u + {index}]",
            f"bytes[id * 64u + {index}]",
            f"mixed[id * 4u + {self.random.randrange(2)}u].{pick('abcde')}",
            f"common_[id * 64u + {index}]",
            f"large[{index}]",
            f"small[{small(4)}]",
            f"pairs[{small(2)}].{pick(['v', 'list'])}[{small(3)}]",
        ][pick(self.kinds)]

    def value(self, depth: int = 2) -> str:
        pick = self.random.choice
        if depth and self.random.random() < 0.6:
            left, right = self.value(depth - 1), self.value(depth - 1)
            count = self.random.randrange(1, 32)
            return pick(
                [f"({left} {op} {right})" for op in "++*^|&-"]
                + [f"min({left}, {right})", f"({left} >> {count}u)", f"({left} % {count}u)"]
                + [f"uint(int({left}) / {count})", f"uint({left} < {right})"]
            )
        return pick(
            [f"uint({self.place()})"] * 4
            + [self.variable(), f"{self.random.randrange(300)}u", "u.b", "p.a", "id"]
            + [f"u.rows[{pick(['1', '2', 'p.a & 3u', 'x & 3u'])}].{pick('xyzw')}"]
            + [f"p.list[{pick(['1', 'y & 3u'])}]", f"table[{self.variable()} & 7u]"]
            + [f"uint(source[{pick(self.bases)} + {self.random.randrange(18)}u])"]
        )

    def condition(self) -> str:
        return f"({self.random.choice([self.value(1), 'u.b', 'p.a'])} & 2u) != 0u"

    def statement(self, depth: int, in_loop: bool) -> str:
        roll = self.random.random()
        if depth and roll < 0.12:
            branches = [self.block(depth - 1, in_loop) for _ in range(2)]
            return f"if ({self.condition()}) {branches[0]} else {branches[1]}"
        if depth and roll < 0.18:
            i, limit = f"i{depth}", self.random.choice(["2u", "(u.b & 3u)", "(id + 1u)"])
            return f"for (uint {i} = 0u; {i} < {limit}; ++{i}) {self.block(depth - 1, True)}"
        if in_loop and roll < 0.24:
            return f"if ({self.condition()}) {self.random.choice(['break', 'continue'])};"
        if roll < 0.26:
            return f"pairs[{self.variable()} & 1u] = pairs[{self.random.randrange(2)}];"
        if roll < 0.5:
            return f"{self.variable()} += {self.value()};"
        return f"{self.place()} = uint8_t({self.value(self.random.randrange(2))});"

    def block(self, depth: int, in_loop: bool, length: int = 5) -> str:
        return "{\n" + "\n".join(self.statement(depth, in_loop) for _ in range(length)) + "\n}"


def main() -> None:
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    for seed in sys.argv[2:]:
        body = Generator(int(seed)).block(2, False, 40)
        (directory / f"{seed}.comp").write_text(HEADER + body + FOOTER)


main()
