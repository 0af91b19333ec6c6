#!/usr/bin/env python3
"""Checks the export of shaders in which many jumps carry many variables.

    jumps.py DIRECTORY switch|breaks|continues|mixed SIZE...

Each must be valid, compute what its input does, and stay near its size.
"""

import random
import sys
from pathlib import Path

from round_trip import run

MOST_GROWTH = 3


def assignment(rng: random.Random, size: int) -> str:
    return f"v{rng.randrange(size)} = v{rng.randrange(size)} * 3 + {rng.randrange(99)};"


def mixed(rng: random.Random, size: int, depth: int) -> str:
    """Statements that jump from any depth, inside a loop."""
    lines = []
    for _ in range(size):
        test = f"if ((v{rng.randrange(size)} + id) % 11 == {rng.randrange(11)})"
        choice = rng.randrange(6 if depth else 4)
        if choice == 0:
            lines.append(assignment(rng, size))
        elif choice < 4:
            result = " + ".join(f"v{index}" for index in range(size))
            jump = rng.choice(["break;", "continue;", f"return {result};"])
            lines.append(f"{test} {{ {assignment(rng, size)} {jump} }}")
        else:
            loop = f"for (uint i{depth} = 0; i{depth} <= id % 3; ++i{depth})"
            inner = mixed(rng, size, depth - 1)
            lines.append(f"{test if choice == 4 else loop} {{ {inner} }}")
    return "\n".join(lines)


def body(shape: str, size: int) -> str:
    rng = random.Random(size)
    if shape == "mixed":
        return mixed(rng, size, 3)
    steps = [(index, assignment(rng, size)) for index in range(4 * size)]
    if shape == "switch":
        cases = "\n".join(f"case {index}: {step} break;" for index, step in steps)
        return f"switch ((id + trip * 7) % {len(steps)}) {{ {cases} }}"
    jump = shape.removesuffix("s")
    return "\n".join(f"{step} if (id + trip == {index}) {jump};" for index, step in steps)


def shader(shape: str, size: int) -> str:
    names = [f"v{index}" for index in range(size)]
    return f"""#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data {{ uint results[32]; }};
uint work(uint id) {{
  uint {", ".join(f"{name} = id + {index}" for index, name in enumerate(names))};
  for (uint trip = 0; trip <= id % 5; ++trip) {{ {body(shape, size)} }}
  return {" ^ ".join(names)};
}}
void main() {{ results[gl_LocalInvocationIndex] = work(gl_LocalInvocationIndex); }}"""


def check(directory: Path, shape: str, size: int) -> None:
    directory.mkdir(exist_ok=True)
    source, module = directory / "in.comp", directory / "in.spv"
    exported = directory / "out" / "comp.spv"
    source.write_text(shader(shape, size))
    run("glslangValidator", "--quiet", "-V", source, "-o", module)
    run("nopt", "-passes=default", "-emit=spirv", "-o", exported.parent, module)
    run("spirv-val", exported)
    run("nrun", "-engine=interp", f"-against={exported}", module)
    sizes = exported.stat().st_size, module.stat().st_size
    assert sizes[0] < MOST_GROWTH * sizes[1], sizes


if __name__ == "__main__":
    for word in sys.argv[3:]:
        check(Path(sys.argv[1]), sys.argv[2], int(word))
