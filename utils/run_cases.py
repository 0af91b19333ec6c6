#!/usr/bin/env python3
"""Feeds each case of a lit test to a command, and prints one line for each.

    run_cases.py FILE COMMAND...

Cases are separated by blank lines, and those of comments only are skipped. Lines
that start with "//+ " are put before every later case. The line printed is the
first of the command's errors, or "ok" and the first of its output.
"""

import subprocess
import sys
from pathlib import Path


def main(path: str, *command: str) -> None:
    prologue = ""
    for case in Path(path).read_text().split("\n\n"):
        lines = case.splitlines()
        if shared := [line[4:] for line in lines if line.startswith("//+ ")]:
            prologue = "\n".join(shared) + "\n"
        if all(line.startswith("//") for line in lines):
            continue
        text = (prologue + case).encode()
        run = subprocess.run(command, input=text, capture_output=True, check=False)
        assert run.returncode in (0, 1), f"status {run.returncode} for:\n{case}"
        report = run.stderr or run.stdout if run.returncode else b"ok " + run.stdout
        print(report.decode(errors="replace").partition("\n")[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
