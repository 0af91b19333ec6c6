#!/usr/bin/env python3
"""Measures how many small faults in the machine code `nrun -compare` catches.

Each mutant is nllc's assembly with one instruction changed. Some compute the same as the
original, so no check catches them all.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# What becomes of an opcode or a condition, by the kind of fault.
SWAPS = {
    "integer": {
        r"^( +)IADD\.": r"\1ISUB.",
        r"^( +)ISUB\.": r"\1IADD.",
        r"^( +)LSHIFT_OR\.": r"\1LSHIFT_AND.",
        r"^( +)([LR])SHIFT_AND\.": r"\1\2SHIFT_OR.",
    },
    "choice": {
        r"^( +)FMIN\.": r"\1FMAX.",
        r"^( +)FMAX\.": r"\1FMIN.",
        r"^( +(?:CSEL|[FI]CMP)\S*)\.lt\b": r"\1.ge",
        r"^( +(?:CSEL|[FI]CMP)\S*)\.ge\b": r"\1.lt",
        r"^( +(?:CSEL|[FI]CMP)\S*)\.gt\b": r"\1.le",
        r"^( +(?:CSEL|[FI]CMP)\S*)\.eq\b": r"\1.ne",
        r"^( +(?:CSEL|[FI]CMP)\S*)\.ne\b": r"\1.eq",
    },
}
KINDS = ["sign", *SWAPS]


def negations(line: str) -> Iterator[str]:
    """An FMA or FADD with each of its operands negated, other than a zero."""
    if not re.match(r" +(FMA|FADD)\.", line):
        return
    parts = line.split(", ")
    for index, operand in enumerate(parts[1:], 1):
        if not re.match(r"0x0\b", operand):
            negated = operand.replace(".neg", "") if ".neg" in operand else operand + ".neg"
            yield ", ".join([*parts[:index], negated, *parts[index + 1 :]])


def mutations(line: str, kind: str) -> Iterator[str]:
    if kind == "sign":
        yield from negations(line)
        return
    for pattern, replacement in SWAPS[kind].items():
        if re.match(pattern, line):
            yield re.sub(pattern, replacement, line)


def try_mutants(pipeline: str, directory: Path, args: argparse.Namespace) -> Counter[str]:
    """Counts the mutants of each kind that were `made`, and those that were `caught`."""
    lines = subprocess.check_output([args.nllc, pipeline], text=True).splitlines()
    generator = random.Random(f"{args.seed} {Path(pipeline).name}")
    mutants: dict[Path, tuple[str, int, str]] = {}
    for kind in args.kinds.split(","):
        places = [(at, new) for at, line in enumerate(lines) for new in mutations(line, kind)]
        for at, new in generator.sample(places, min(args.count, len(places))):
            path = directory / f"{len(mutants)}.s"
            path.write_text("\n".join([*lines[:at], new, *lines[at + 1 :], ""]))
            mutants[path] = kind, at, new
    # With several objects, nrun names each in its verdict.
    original = directory / "original.s"
    original.write_text("\n".join([*lines, ""]))
    command = [args.nrun, "-compare=interp,valhall", *args.flag, pipeline]
    command += [f"-code={path}" for path in [original, *mutants]]
    run = subprocess.run(command, capture_output=True, text=True, check=False)

    def passes(path: Path) -> bool:
        failure = rf"^{re.escape(str(path))}: .*mismatch"
        return not re.search(failure, run.stdout, re.MULTILINE) and str(path) not in run.stderr

    if run.returncode not in (0, 1) or not passes(original):
        raise SystemExit(f"{pipeline}: the code fails as it is\n{run.stdout}{run.stderr}")
    counts: Counter[str] = Counter()
    for path, (kind, at, new) in mutants.items():
        if f"{path}:{at + 1}:" in run.stderr:
            continue  # The hardware has no such instruction.
        counts[f"{kind} made"] += 1
        counts[f"{kind} caught"] += not passes(path)
        if args.verbose and passes(path):
            print(f"{pipeline}: missed at line {at + 1}: {new.strip()}")
    return counts


def summary(counts: Counter[str]) -> str:
    return ", ".join(
        f"{kind} {counts[f'{kind} caught']} of {made}"
        for kind in KINDS
        if (made := counts[f"{kind} made"])
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nllc", default="nllc")
    parser.add_argument("--nrun", default="nrun")
    parser.add_argument("--flag", action="append", default=[], help="for nrun, as --flag=-seed=2")
    parser.add_argument("--kinds", default=",".join(KINDS))
    parser.add_argument("--count", type=int, default=10, help="of each kind, for each pipeline")
    parser.add_argument("--seed", type=int, default=1, help="picks the mutants")
    parser.add_argument("--verbose", action="store_true", help="print those that were missed")
    parser.add_argument("pipelines", nargs="+")
    args = parser.parse_args()

    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as directory:
        for pipeline in args.pipelines:
            counts = try_mutants(pipeline, Path(directory), args)
            print(f"{pipeline}: {summary(counts)}", flush=True)
            total += counts
    print(f"caught: {summary(total)}")


if __name__ == "__main__":
    main()
