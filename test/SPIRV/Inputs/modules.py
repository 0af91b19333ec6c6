#!/usr/bin/env python3
"""Writes modules that are too large or too broken to keep as text.

    modules.py swap|truncations MODULE
    modules.py call-tree|call-chain|nested-ifs|nested-loops|wide-switch SIZE

`swap` gives the other byte order. `truncations` feeds nopt each prefix that ends
at a word, and prints the different messages. The rest print assembly.
"""

import array
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HEADER = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %f0 "main" %in %out
OpExecutionMode %f0 OriginUpperLeft
OpDecorate %in Location 0
OpDecorate %in Flat
OpDecorate %out Location 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%one = OpConstant %uint 1
%in_ptr = OpTypePointer Input %uint
%out_ptr = OpTypePointer Output %uint
%in = OpVariable %in_ptr Input
%out = OpVariable %out_ptr Output"""
START = """%f0 = OpFunction %void None %fn
%entry = OpLabel
%x = OpLoad %uint %in
%c = OpIEqual %bool %x %one"""
END = "OpReturn OpFunctionEnd"


def calls(depth: int, fan_out: int) -> Iterator[str]:
    for level in range(depth + 1):
        yield f"%f{level} = OpFunction %void None %fn %l{level} = OpLabel"
        for call in range(fan_out if level < depth else 0):
            yield f"%c{level}_{call} = OpFunctionCall %void %f{level + 1}"
        yield f"OpStore %out %one {END}"


def nested_ifs(depth: int) -> Iterator[str]:
    yield START
    for n in range(depth):
        yield f"OpSelectionMerge %m{n} None OpBranchConditional %c %t{n} %m{n}"
        yield f"%t{n} = OpLabel"
    yield "OpStore %out %x"
    for n in reversed(range(depth)):
        yield f"OpBranch %m{n} %m{n} = OpLabel"
    yield END


def nested_loops(depth: int) -> Iterator[str]:
    yield START
    for n in range(depth):
        yield f"OpBranch %h{n} %h{n} = OpLabel OpLoopMerge %m{n} %k{n} None"
        yield f"OpBranch %b{n} %b{n} = OpLabel"
    yield "OpStore %out %x"
    for n in reversed(range(depth)):
        yield f"OpBranch %k{n} %k{n} = OpLabel OpBranchConditional %c %h{n} %m{n}"
        yield f"%m{n} = OpLabel"
    yield END


def wide_switch(width: int) -> Iterator[str]:
    yield f"{START} OpSelectionMerge %m None OpSwitch %x %m"
    yield from (f"{n} %k{n}" for n in range(width))
    for n in range(width):
        yield f"%k{n} = OpLabel %v{n} = OpIAdd %uint %x %one OpBranch %m"
    yield "%m = OpLabel %phi = OpPhi %uint %x %entry"
    yield from (f"%v{n} %k{n}" for n in range(width))
    yield f"OpStore %out %phi {END}"


def truncations(module: bytes) -> None:
    messages = set()
    for size in range(4, len(module), 4):
        command = ["nopt", "-emit=none"]
        run = subprocess.run(command, input=module[:size], capture_output=True, check=False)
        assert run.returncode == 1, f"status {run.returncode} for {size} bytes"
        messages.add(re.sub(r".*word \d+: (Op\w+: )?", "", run.stderr.decode()))
    print(*sorted(messages), sep="", end="")


def main(what: str, argument: str) -> None:
    if what == "swap":
        words = array.array("I", Path(argument).read_bytes())
        words.byteswap()
        sys.stdout.buffer.write(words.tobytes())
    elif what == "truncations":
        truncations(Path(argument).read_bytes())
    else:
        size = int(argument)
        shapes = {
            "call-tree": calls(size, 2),
            "call-chain": calls(size, 1),
            "nested-ifs": nested_ifs(size),
            "nested-loops": nested_loops(size),
            "wide-switch": wide_switch(size),
        }
        print(HEADER, *shapes[what], sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
