#!/usr/bin/env python3
"""Checks what the divergence and range analyses claim by running the shader.

usage: check_by_running.py SHADER...

After each value, code is added that counts the claims that fail, in the third word
of binding 6. The shader must then still compute what it did before.
"""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PASSES = "-passes=inline,split-aggregates,vars-to-ssa,simplify,dce"


def nopt(*arguments: str | Path) -> str:
    return subprocess.run(
        ["nopt", *arguments], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def claims_about(shader: Path) -> dict[str, list[str]]:
    """For each value, instructions that give true, with `?` for a temporary."""
    claims = defaultdict(list)
    printed = nopt("-passes=print<divergence>,print<ranges>", "-emit=none", shader)
    for value in re.findall(r"(%\w+): convergent", printed):
        claims[value].append(f"@vote_ieq ({value})")
    pattern = r"(%\w+): (\d+)\.\.(\d+), zeros=(\w+), ones=(\w+)"
    for value, low, high, zeros, ones in re.findall(pattern, printed):
        claims[value] += [
            f"uge {value}, {low}",
            f"uge {high}, {value}",
            f"iand {value}, {int(zeros, 16) | int(ones, 16)};ieq ?, {int(ones, 16)}",
        ]
    return claims


def instrument(text: str, claims: dict[str, list[str]]) -> str:
    counter = re.findall(r"decl_var ssbo .* (\S+) \(set=0, binding=6\b", text)[0]
    lines: list[str] = []
    pending: list[str] = []
    for line in text.splitlines():
        if " = phi " not in line:
            for claim in pending:
                name = f"%claim{len(lines)}"
                *first, last = claim.replace("?", f"{name}_bits").split(";")
                lines += [f"32 {name}_bits = {step}" for step in first]
                lines += [
                    f"1 {name} = {last}",
                    f"32 {name}_fails = bcsel {name}, 0, 1",
                    f"32 {name}_old = @ssbo_atomic (0, 8, {name}_fails) (var={counter})",
                ]
            pending = []
        lines.append(line)
        if defined := re.match(r"\s*32 (%\w+) = (?!deref_)", line):
            pending += claims[defined[1]]
    return "\n".join(lines)


def main() -> None:
    for source in map(Path, sys.argv[1:]):
        plain, checked = source.with_suffix(".nir"), source.with_suffix(".checked.nir")
        plain.write_text(nopt(PASSES, source))
        checked.write_text(instrument(plain.read_text(), claims_about(plain)))
        subprocess.run(["nrun", f"-against={checked}", plain], check=True)


main()
