#!/usr/bin/env python3
"""Writes compute shaders that mix uniform and varying floats, vectors and matrices.

usage: random_arithmetic.py DIRECTORY SEED...

All values are small whole numbers, so that every order of evaluation is exact.
"""

import random
import sys
from pathlib import Path

HEADER = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) uniform U { ivec4 rows[16]; } u;
layout(binding = 1) uniform Optional { ivec4 rows[4]; } optional;
layout(binding = 2) readonly buffer In { ivec4 rows[64]; } source;
layout(binding = 3) writeonly buffer Out { ivec4 rows[128]; } result;
vec4 small(ivec4 v) { return vec4((v & 3) - 1); }
vec4 fixedRow(int i) { return small(u.rows[i]); }
vec4 ownRow(int i) { return small(source.rows[gl_LocalInvocationIndex * 16 + i]); }
void main() {
  uint id = gl_LocalInvocationIndex;
  vec4 a = ownRow(0), b = ownRow(1), c = fixedRow(0);
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.outputs = 0

    def row(self, kind: str) -> str:
        return f"{kind}Row({self.random.randrange(16)})"

    def matrix(self, depth: int) -> str:
        if depth and self.random.random() < 0.6:
            return f"({self.matrix(depth - 1)} * {self.matrix(0)})"
        kind = self.random.choice(["fixed", "fixed", "own"])
        first = self.random.randrange(12)
        rows = [f"{kind}Row({first + i})" for i in range(4)]
        if self.random.random() < 0.2:
            rows[3] = "vec4(0, 0, 0, 1)"
        return f"mat4({', '.join(rows)})"

    def vector(self, depth: int) -> str:
        pick = self.random.choice
        if depth == 0:
            leaf = pick(["a", "b", "c", self.row("fixed"), self.row("own"), "vec4(2, -1, 0, 3)"])
            return pick([leaf, leaf, f"{leaf}.{pick('xyzw') * 4}", f"vec4({leaf}.xyz, 1)"])
        left, right, leaf = self.vector(depth - 1), self.vector(depth - 1), self.vector(0)
        return pick(
            [f"({left} + {right})", f"({left} - {right})", f"({left} * {leaf})"] * 2
            + [f"({self.matrix(0)} * {left})", f"({left} * {self.matrix(0)})", f"(-{left})"]
            + [f"fma({left}, {leaf}, {right})", f"max({left}, {right})"]
            + [f"vec4(dot({left}, {leaf}))", f"({self.row('fixed')} * {left})"]
        )

    def output(self) -> str:
        self.outputs += 1
        product = f"{self.matrix(2)} * {self.vector(0)}"
        value = self.random.choice([product, self.vector(2), self.vector(3), self.vector(3)])
        return f"result.rows[id * 32 + {self.outputs % 32}] = ivec4({value});"

    def statement(self, depth: int) -> str:
        roll = self.random.random()
        name = self.random.choice("abc")
        if depth and roll < 0.2:
            tested = self.random.choice([name, self.row("fixed")])
            return f"if ({tested}.x > 0) {self.block(depth - 1)} else {self.block(depth - 1)}"
        if depth and roll < 0.3:
            i = f"i{depth}"
            return f"for (int {i} = 0; {i} <= (u.rows[0].x & 1); ++{i}) {self.block(depth - 1)}"
        if roll < 0.4:
            return f"c = small(optional.rows[{self.random.choice(['1', 'int(c.y) & 3'])}]);"
        if roll < 0.6:
            return f"{name} = small(ivec4({self.vector(2)}));"
        return self.output()

    def block(self, depth: int, length: int = 2) -> str:
        return "{\n" + "\n".join(self.statement(depth) for _ in range(length)) + "\n}"


def main() -> None:
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    for seed in sys.argv[2:]:
        generator = Generator(int(seed))
        body = generator.block(2, 6) + generator.output()
        (directory / f"{seed}.comp").write_text(HEADER + body + "\n}\n")


main()
