#!/usr/bin/env python3
"""Validates what nopt exports for a corpus, and compiles a part after spirv-opt.

export_corpus.py CORPUS SCRATCH
"""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

# spirv-opt takes far longer than everything else here.
OPTIMISE_EVERY = 8
# The pipelines whose own modules need scalar block layout.
SCALAR_LAYOUT = ("ffv1-", "prores-enc-")


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def main(corpus: Path, scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    pipelines = sorted({module.parent for module in corpus.glob("*/*/*.spv")})
    # Names are unique only within a source.
    for source, own in itertools.groupby(pipelines, lambda pipeline: pipeline.parent.name):
        run("nopt", "-passes=default", "-emit=spirv", "-o", scratch / "out" / source, *own)
    modules = list(scratch.glob("out/*/*/*.spv"))
    for module in modules:
        packed = ["--scalar-block-layout"] if module.parent.name.startswith(SCALAR_LAYOUT) else []
        run("spirv-val", "--target-env", "vulkan1.3", *packed, module)

    for pipeline in pipelines[::OPTIMISE_EVERY]:
        copy = scratch / "optimised" / pipeline.relative_to(corpus)
        copy.mkdir(parents=True)
        for file in pipeline.iterdir():
            if file.suffix == ".spv":
                run("spirv-opt", "-O", "--skip-validation", file, "-o", copy / file.name)
            else:
                shutil.copyfile(file, copy / file.name)
        run("nllc", "-verify-each", copy)
    print(len(modules), "modules")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
