#!/usr/bin/env python3
"""Writes modules that are too large or too broken to keep as text.

    modules.py swap|truncations MODULE
    modules.py SHAPE SIZE

`swap` gives the other byte order. `truncations` feeds nopt each prefix that ends
at a word, and prints the different messages. The shapes, which `main` lists,
print assembly.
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
%on_buffers = OpConstant %uint 72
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
    yield "OpStore %out %x OpMemoryBarrier %one %on_buffers"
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


def falling_switch(width: int) -> Iterator[str]:
    yield START
    cases = " ".join(f"{index} %case{index}" for index in range(width))
    yield f"OpSelectionMerge %case{width} None OpSwitch %x %case{width} {cases}"
    for index in range(width):
        yield f"%case{index} = OpLabel OpStore %out %x OpBranch %case{index + 1}"
    yield f"%case{width} = OpLabel {END}"


def nested_calls(depth: int) -> Iterator[str]:
    """Each function makes its call inside an if."""
    for n in range(depth):
        yield f"%f{n} = OpFunction %void None %fn %l{n} = OpLabel"
        yield f"%x{n} = OpLoad %uint %in"
        yield f"%c{n} = OpIEqual %bool %x{n} %one OpSelectionMerge %m{n} None"
        yield f"OpBranchConditional %c{n} %t{n} %m{n} %t{n} = OpLabel"
        yield f"%r{n} = OpFunctionCall %void %f{n + 1} OpBranch %m{n} %m{n} = OpLabel {END}"
    yield f"%f{depth} = OpFunction %void None %fn %last = OpLabel OpStore %out %one {END}"


def matrix_products(count: int) -> Iterator[str]:
    """Each is 64 instructions or more of NIR."""
    yield "%float = OpTypeFloat 32 %vec = OpTypeVector %float 4 %mat = OpTypeMatrix %vec 4"
    yield START
    for n in range(16):
        yield f"%s{n} = OpConvertUToF %float %{f'w{n - 1}' if n else 'x'}"
        yield f"%w{n} = OpBitcast %uint %s{n}"
    for n in range(0, 16, 4):
        yield f"%v{n} = OpCompositeConstruct %vec %s{n} %s{n + 1} %s{n + 2} %s{n + 3}"
    yield "%p0 = OpCompositeConstruct %mat %v0 %v4 %v8 %v12"
    yield from (f"%p{n + 1} = OpMatrixTimesMatrix %mat %p{n} %p0" for n in range(count))
    yield f"%e = OpCompositeExtract %float %p{count} 0 0 %bits = OpBitcast %uint %e"
    yield f"OpStore %out %bits {END}"


def nested_types(depth: int) -> Iterator[str]:
    yield "%t0 = OpTypeStruct %uint"
    yield from (f"%t{n + 1} = OpTypeStruct %t{n}" for n in range(depth - 1))
    yield f"{START} {END}"


def array_variable(storage: str, length: int) -> Iterator[str]:
    yield f"%length = OpConstant %uint {length} %array = OpTypeArray %uint %length"
    yield f"%array_ptr = OpTypePointer {storage} %array %ptr = OpTypePointer {storage} %uint"
    yield f"%v = OpVariable %array_ptr {storage} OpDecorate %v Location 1"
    yield f"{START} %element = OpAccessChain %ptr %v %x OpStore %element %x {END}"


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
            "nested-calls": nested_calls(size),
            "nested-types": nested_types(size),
            "matrix-products": matrix_products(size),
            "private-array": array_variable("Private", size),
            "output-array": array_variable("Output", size),
            "wide-switch": wide_switch(size),
            "falling-switch": falling_switch(size),
        }
        print(HEADER, *shapes[what], sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
