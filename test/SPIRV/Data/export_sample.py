#!/usr/bin/env python3
"""Exports a sample of an archive of valid modules, and validates the results.

    export_sample.py ARCHIVE DIRECTORY STEP

It takes every STEP-th module. nopt may refuse one on import, and the installed
spirv-val may be too old for one. All others must come out valid.
"""

import re
import subprocess
import sys
import tarfile
from pathlib import Path

REFUSED_ON_IMPORT = re.compile(r": word \d+: ")


def fault_of(module: Path) -> str:
    command = ["spirv-val", "--target-env", "vulkan1.3", str(module)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stderr if result.returncode else ""


def exports(module: Path, directory: Path) -> bool:
    command = ["nopt", "-passes=default", "-emit=spirv", f"-o={directory}", str(module)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 1 and REFUSED_ON_IMPORT.search(result.stderr):
        return False
    assert result.returncode == 0, result.stderr
    (exported,) = directory.iterdir()
    if fault := fault_of(exported):
        assert fault_of(module), f"{module}: {fault}"
    return not fault


def main(archive: Path, directory: Path, step: int) -> None:
    directory.mkdir()
    taken = valid = 0
    with tarfile.open(archive) as modules:
        for index, member in enumerate(modules):
            if index % step or not (data := modules.extractfile(member)):
                continue
            module = directory / Path(member.name).name
            module.write_bytes(data.read())
            taken += 1
            valid += exports(module, directory / str(index))
    print(f"{valid} of {taken} came out valid")
    assert valid > 0.75 * taken


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
