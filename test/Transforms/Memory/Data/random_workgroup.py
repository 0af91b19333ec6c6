#!/usr/bin/env python3
"""Writes compute shaders whose invocations work together, without races.

usage: random_workgroup.py DIRECTORY SEED...

They reduce and exchange through shared arrays, fill padded tiles, read runs at
poor alignments, and nest related conditions. All arithmetic is on integers.
"""

import random
import sys
from pathlib import Path

HEADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = {size}) in;
layout(push_constant) uniform P {{ uint a; uint b; }} p;
layout(binding = 0) readonly buffer Words {{ uint words[49]; }};
layout(binding = 1) readonly buffer Halves {{ uint16_t halves[50]; }};
layout(binding = 2) readonly buffer Bytes {{ uint8_t bytes[52]; }};
layout(binding = 3) writeonly buffer Result {{ uint result[{size}]; }};
struct Record {{ uint list[4]; uint tag; }};
shared uint sums[{size}];
shared uvec2 pairs[{size}];
shared uint tile[{size} * 5];
shared uint16_t grid[{size}][10];
shared Record records[{size}];
void main() {{
  uint id = gl_LocalInvocationID.x, x = words[id % 49u], y = p.a;
  sums[id] = x;
  pairs[id] = uvec2(id, x);
  barrier();
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.size = self.random.choice([8, 16, 16, 32, 64])

    def array(self) -> str:
        return self.random.choice(["sums[{}]", "sums[{}]", "pairs[{}]", "pairs[{}].y"])

    def scalar(self, index: str) -> str:
        return self.random.choice(["sums[{}]", "pairs[{}].x", "pairs[{}].y"]).format(index)

    def halving(self) -> str:
        array, steps = self.array(), []
        half = self.size >> self.random.randrange(1, 4)
        for _ in range(self.random.randrange(1, 6)):
            step = f"{array.format('id')} += 3u * {array.format(f'id + {half}u')};"
            if self.random.random() < 0.2:
                step = f"if ((x & 4u) != 0u) {step}"
            steps.append(f"if (id < {half}u) {{ {step} }} barrier();")
            if self.random.random() < 0.1:
                steps.append(self.reading())
            half //= 2
            if not half:
                break
        return "\n".join(steps)

    def reading(self) -> str:
        number = self.random.randrange(self.size)
        index = self.random.choice(
            ["0", "id", f"{number}", f"id ^ {number}u", f"x % {self.size}u", f"id | {number}u"]
        )
        guard = self.random.choice(["true", "id < 16u", "id == 0u", "(x & 1u) == 0u"])
        return f"if ({guard}) x = x * 5u + {self.scalar(index)}; barrier();"

    def writing(self) -> str:
        guard = self.random.choice(["true", "id < 4u", "id == 1u", "(x & 2u) == 0u", "id == 0u"])
        index = "0" if guard == "id == 0u" else "id"
        also = self.random.choice(["", f"if (id * 3u == 0u) x += {self.scalar('0')};"])
        return f"if ({guard}) {self.scalar(index)} += x; {also} barrier();"

    def summing(self) -> str:
        start = self.random.choice(["", "sums[id] = id;", "if (id < 4u) sums[id] = 1u;"])
        leave = self.random.choice(["", "", "if ((x & 8u) != 0u) break;"])
        loop = f"for (uint k = 0u; k < (x & 3u); ++k) {{ sums[id] += x + k; {leave} }}"
        return f"{start} {loop} barrier();"

    def tiling(self) -> str:
        place = self.random.choice(["tile[{} * 5u + {}]", "grid[{}][{}]", "records[{}].list[{}]"])
        width = self.random.choice([4, 4, 4, 5] if "tile" in place else [4])
        other = f"(id ^ {self.random.randrange(self.size)}u)"
        stores = [f"{place.format('id', k)} = uint16_t(x + {k});" for k in range(width)]
        columns = [*range(width), f"x % {width}u"]
        loads = [f"x = x * 3u + {place.format(other, k)};" for k in columns]
        return "\n".join([*stores, "barrier();", *loads, "barrier();"])

    def run(self) -> str:
        array, size = self.random.choice([("words", 49), ("halves", 50), ("bytes", 52)])
        length, scale = self.random.randrange(3, 18), self.random.choice([1, 1, 2])
        offsets = [k for k in range(length) if self.random.random() < 0.9]
        if self.random.random() < 0.3:
            self.random.shuffle(offsets)
        # Many runs end with the buffer.
        start = f"min(x % 64u, {(size - length) // scale}u) * {scale}u"
        loads = "".join(f" x = x * 7u + {array}[at + {k}u];" for k in offsets)
        return f"{{ uint at = {start};{loads} }}"

    def comparison(self) -> str:
        pick = self.random.choice
        left, right = self.random.sample(["m", "n", "m + 1u", "n + 2u", "2u", "0xFFFFFFFFu"], 2)
        cast = pick(["uint", "uint", "int"])
        return f"{cast}({left}) {pick(['<', '<=', '==', '!='])} {cast}({right})"

    def nest(self, depth: int) -> str:
        if not depth:
            return self.random.choice(["x = x * 3u + (m - n);", "x ^= n - m;", "x += 77u;"])
        then, otherwise = self.nest(depth - 1), self.nest(depth - 1)
        return f"if ({self.comparison()}) {{ {then} }} else {{ {otherwise} }}"

    def conditions(self) -> str:
        return f"{{ uint m = x % 5u - 2u, n = (x >> 8) % 5u - 2u; {self.nest(3)} }}"

    def statement(self, depth: int) -> str:
        roll = self.random.random()
        if depth and roll < 0.08:
            then, otherwise = self.block(depth - 1), self.block(depth - 1)
            return f"if ((p.b & {depth}u) != 0u) {then} else {otherwise}"
        if depth and roll < 0.16:
            i = f"i{depth}"
            leave = self.random.choice(["", f"if ({i} == (y & 3u)) break;"])
            body = f"{self.block(depth - 1)} {leave} {self.block(0, 1)}"
            return f"for (uint {i} = 0u; {i} <= (p.b & 2u); ++{i}) {{ {body} }}"
        kinds = [self.halving] * 3 + [self.reading, self.reading, self.writing, self.summing]
        return self.random.choice([*kinds, self.tiling, self.run, self.conditions])()

    def block(self, depth: int, length: int = 2) -> str:
        return "{\n" + "\n".join(self.statement(depth) for _ in range(length)) + "\n}"

    def shader(self) -> str:
        body = self.block(2, self.random.randrange(2, 9)) + self.reading()
        return HEADER.format(size=self.size) + body + "\nresult[id] = x;\n}\n"


def main() -> None:
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    for seed in sys.argv[2:]:
        (directory / f"{seed}.comp").write_text(Generator(int(seed)).shader())


main()
