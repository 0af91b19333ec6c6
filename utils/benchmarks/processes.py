#!/usr/bin/env python3
"""Measures the tools as users run them: start-up, peak memory, batches, and each job's time.

Each figure is a ratio between things measured in this run, or a size.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path


def best_seconds(commands: list[list[str]], rounds: int) -> list[float]:
    """Takes turns, so that a busy machine slows all commands alike."""
    best = [float("inf")] * len(commands)
    discard = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    for _ in range(rounds):
        for index, command in enumerate(commands):
            start = time.perf_counter()
            child = os.posix_spawn(command[0], command, os.environ, file_actions=discard)
            if os.waitpid(child, 0)[1]:
                raise SystemExit(f"failed: {' '.join(command[:4])}")
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def peak_mebibytes(command: list[str]) -> float:
    """GNU time is small; a child of Python would start with Python's peak."""
    result = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return int(result.stderr.split()[-1]) / 1024


def module_bytes(pipeline: str) -> int:
    return sum(module.stat().st_size for module in Path(pipeline).glob("*.spv"))


def compare_jobs(tools: Path, pipelines: list[str]) -> None:
    nopt, nllc, nmc = (str(tools / name) for name in ("nopt", "nllc", "nmc"))
    with tempfile.TemporaryDirectory() as scratch:
        texts = [f"{scratch}/{number}.nir" for number in range(len(pipelines))]
        listings = [f"{scratch}/{number}.s" for number in range(len(pipelines))]
        for pipeline, text, listing in zip(pipelines, texts, listings, strict=True):
            subprocess.run([nopt, pipeline, "-o", text], check=True)
            subprocess.run([nllc, pipeline, "-o", listing], check=True)
        optimise = [nopt, "-j1", "-passes=default", *pipelines]
        jobs = {
            "nllc -report=jsonl": [nllc, "-j1", "-report=jsonl", *pipelines],
            "nllc, to assembly": [nllc, "-j1", *pipelines],
            "nllc -verify-each": [nllc, "-j1", "-verify-each", "-report=jsonl", *pipelines],
            "nopt, SPIR-V to NIR": [nopt, "-j1", *pipelines],
            "nopt, NIR to NIR": [nopt, "-j1", *texts],
            "nopt -passes=default": optimise,
            "the same, -disable-verify": [*optimise, "-disable-verify"],
            "that, to SPIR-V": [*optimise, "-disable-verify", "-emit=spirv", "-o", scratch],
            "nmc -report=jsonl": [nmc, "-report=jsonl", *listings],
        }
        times = best_seconds(list(jobs.values()), rounds=2)
    for name, seconds in zip(jobs, times, strict=True):
        print(f"{name:28}{seconds / times[0]:6.2f} x the first ({seconds:.2f} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", type=Path, default=Path("build/bin"))
    parser.add_argument("pipelines", nargs="+", help="directories of SPIR-V modules")
    args = parser.parse_args()
    nllc = str(args.tools / "nllc")

    by_size = sorted(args.pipelines, key=module_bytes)
    small = by_size[len(by_size) // 10]
    idle, ours = best_seconds([["/bin/true"], [nllc, small]], rounds=200)
    print(f"a small pipeline, as a process: {ours / idle:.2f} x /bin/true ({small})")

    peak, hungriest = max((peak_mebibytes([nllc, p]), p) for p in args.pipelines)
    print(f"peak memory: {peak:.1f} MiB ({hungriest})")

    one, two = best_seconds([[nllc, f"-j{n}", *args.pipelines] for n in (1, 2)], rounds=5)
    print(f"a batch on two threads: {two / one:.2f} x one thread")
    compare_jobs(args.tools, args.pipelines)


if __name__ == "__main__":
    main()
