#!/usr/bin/env python3
"""Runs the commands of the README and the manual, and checks their links and listings.

Each `sh` block runs in a scratch directory that holds a copy of docs/. A block that
follows a line `<!-- FILE -->` must be that file, as it is.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(?:^<!-- (\S+) -->\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def problems_in(page: Path, scratch: Path) -> Iterator[str]:
    text = page.read_text()
    for target in re.findall(r"\]\(([^)#:]+)[^):]*\)", BLOCK.sub("", text)):
        if not (page.parent / target).exists():
            yield f"the link to {target} is broken"
    for listed, language, body in BLOCK.findall(text):
        if listed and body != (page.parent / listed).read_text():
            yield f"the listing differs from {listed}"
        if language != "sh":
            continue
        print(f"{page.name}: running {len(body.splitlines())} lines")
        command = ["bash", "-eu", "-o", "pipefail", "-c", body]
        result = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        if result.returncode:
            yield f"these commands failed:\n{body}{result.stderr.decode(errors='replace')}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    build = parser.parse_args().build.resolve()
    problems = []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        with tempfile.TemporaryDirectory() as directory:
            scratch = Path(directory)
            shutil.copytree(ROOT / "docs", scratch / "docs")
            (scratch / "build").symlink_to(build)
            for name in ("utils", "test"):
                (scratch / name).symlink_to(ROOT / name)
            problems += [f"{page.name}: {problem}" for problem in problems_in(page, scratch)]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
