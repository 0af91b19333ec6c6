#!/usr/bin/env python3
"""Rewrites the CHECK lines of lit tests from what the tools print now.

It handles each RUN line of the form `COMMAND | FileCheck %s`, with or without
--check-prefix. Numbered values become FileCheck variables, so that renumbering
does not break the test. Read the result: it records behaviour, right or wrong.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

RUN_LINE = re.compile(
    r"RUN:\s*(?P<command>.*?)\s*\|\s*FileCheck %s"
    r"(?: --?check-prefix[= ](?P<prefix>[\w-]+))?\s*$"
)


def escaped(line: str) -> str:
    """FileCheck would take doubled brackets for patterns."""
    return re.sub(r"\{\{|\[\[", lambda m: "{{" + re.escape(m[0]) + "}}", line)


def check_lines(output: str, prefix: str) -> list[str]:
    seen: set[str] = set()

    def variable(match: re.Match[str]) -> str:
        known = match[1] in seen
        seen.add(match[1])
        return f"[[V{match[1]}]]" if known else f"[[V{match[1]}:%[0-9]+]]"

    checks = []
    follows_text = False
    for line in output.splitlines():
        if re.match(r"\s*(impl|pilot) ", line):
            seen.clear()
        if line.strip():
            directive = f"{prefix}-NEXT:" if follows_text else f"{prefix}:     "
            checks.append(f"// {directive} " + re.sub(r"%(\d+)", variable, escaped(line)))
        follows_text = bool(line.strip())
    return checks


def run(command: str, test: Path, tools: Path) -> str:
    paths = {"%s": test, "%S": test.parent}
    command = re.sub("%[sS]", lambda m: shlex.quote(str(paths[m[0]])), command)
    result = subprocess.run(
        command,
        shell=True,
        env={**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if result.returncode:
        sys.exit(f"{test}: failed, so the test is left as it was: {command}")
    return result.stdout


def update(test: Path, tools: Path) -> None:
    text = test.read_text()
    outputs: dict[str, str] = {}
    for line in re.sub(r"\\\n.*RUN:", "", text).splitlines():
        if match := RUN_LINE.search(line):
            output = run(match["command"], test, tools)
            if outputs.setdefault(match["prefix"] or "CHECK", output) != output:
                sys.exit(f"{test}: RUN lines with one prefix print different text")
    if not outputs:
        sys.exit(f"{test}: no RUN line ends in '| FileCheck %s'")

    prefixes = "|".join(map(re.escape, outputs))
    stale = re.compile(rf"\s*// ({prefixes})(-(NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?:")
    kept = "\n".join(line for line in text.splitlines() if not stale.match(line))
    blocks = ["\n".join(check_lines(out, prefix)) for prefix, out in outputs.items()]
    test.write_text("\n\n".join([kept.rstrip(), *blocks]) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default_tools = Path(__file__).resolve().parent.parent / "build" / "bin"
    parser.add_argument("--tools", type=Path, default=default_tools, help="where nopt is")
    parser.add_argument("tests", type=Path, nargs="+")
    args = parser.parse_args()
    for test in args.tests:
        update(test.resolve(), args.tools.resolve())


if __name__ == "__main__":
    main()
