"""Reads `nopt -print-passes`, and fails if no test under the given directory is about some pass.

A command is about the last pass that it names, clean-up apart. Those before only prepare its input.
"""

import re
import sys
from pathlib import Path

CLEAN_UP = {"simplify", "dce", "machine-dce"}


def subject(passes: str) -> str:
    names = re.sub(r"<[^>]*>", "", passes).split(",")
    while len(names) > 1 and names[-1] in CLEAN_UP:
        names.pop()
    return names[-1]


def main() -> None:
    listed = re.findall(r"^  (\S+)  +\S", sys.stdin.read().split("Analyses")[0], re.MULTILINE)
    tested = {
        subject(passes)
        for test in Path(sys.argv[1]).rglob("*.*")
        if test.is_file()
        for passes in re.findall(
            r"RUN:.* -(?:passes|run-pass)='?([^' \n]+)", test.read_text(errors="replace")
        )
    }
    if not listed:
        sys.exit("no passes are listed")
    if missing := [name for name in listed if name not in tested]:
        sys.exit("no test runs these passes by themselves: " + " ".join(missing))


if __name__ == "__main__":
    main()
