#!/usr/bin/env python3
"""Measures what linking is worth on graphics pipelines.

moves DIR...        what each kind of move saves in nllc's code
panvk BEFORE AFTER  compares two files of PanVK's statistics, from the peer's baseline.py
radv BEFORE AFTER   compares two outputs of the peer's `mesa radv`, which has all five stages
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

MOVES = ["constants", "uniforms", "duplicates", "backward", "forward", "narrow"]
FRAGMENTS_PER_VERTEX = 10
LEAST_CYCLES = 1 / 16  # keeps near-empty shaders from swamping a mean

Row = dict[str, Any]


def cycles_by_stage(executables: list[Row]) -> dict[str, float]:
    cycles = {"vertex": 0.0, "fragment": 0.0}
    for executable in executables:
        stage = executable["name"].split()[0]
        if stage in cycles and executable["instrs"]:
            cycles[stage] += executable["cycles"]
    return cycles


def compile_all(nllc: str, flags: list[str], pipelines: list[str]) -> list[tuple[float, int]]:
    """The weighted cycles and the varying components of each pipeline."""
    command = [nllc, "-report=jsonl", *flags, *pipelines]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        raise SystemExit(f"failed: {nllc} {' '.join(flags)}")
    figures = []
    for row in map(json.loads, result.stdout.splitlines()):
        cycles = cycles_by_stage(row["executables"])
        weighted = cycles["vertex"] + FRAGMENTS_PER_VERTEX * cycles["fragment"]
        figures.append((weighted, row["fragment_inputs"]["components"]))
    return figures


def print_moves(nllc: str, flags: list[str], pipelines: list[str]) -> None:
    def without(moves: list[str]) -> list[tuple[float, int]]:
        option = [f"-disable-moves={','.join(moves)}"] if moves else []
        return compile_all(nllc, flags + option, pipelines)

    def change(before: list[tuple[float, int]], after: list[tuple[float, int]]) -> str:
        pairs = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
        cycles = sum(new[0] - old[0] for old, new in pairs)
        components = sum(new[1] - old[1] for old, new in pairs)
        return f"{len(pairs):10}{cycles:+10.1f}{components:+12}"

    none, every = without(MOVES), without([])
    print(
        f"without moves: {sum(f[0] for f in none):.1f} cycles, {sum(f[1] for f in none)} components"
    )
    print(f"{'':12}{'alone':>32}{'on top of the others':>32}")
    print(f"{'':12}" + f"{'pipelines':>10}{'cycles':>10}{'components':>12}" * 2)
    for move in MOVES:
        alone = without([other for other in MOVES if other != move])
        print(f"{move:12}{change(none, alone)}{change(without([move]), every)}")
    print(f"{'all':12}{change(none, every)}")


def read_panvk(path: Path) -> dict[str, list[Row]]:
    rows = map(json.loads, path.read_text().splitlines())
    return {row["pipeline"]: row["valhall"] for row in rows if len(row.get("valhall", [])) > 1}


def print_panvk(before: dict[str, list[Row]], after: dict[str, list[Row]]) -> None:
    ratios: dict[str, list[float]] = {"vertex": [], "fragment": [], "pipelines": []}
    for name, executables in after.items():
        old, new = cycles_by_stage(before[name]), cycles_by_stage(executables)
        ratios["pipelines"].append(sum(new.values()) / sum(old.values()))
        for stage, cycles in old.items():
            if cycles:
                ratios[stage].append(max(new[stage], LEAST_CYCLES) / max(cycles, LEAST_CYCLES))
    ratios["stages"] = ratios["vertex"] + ratios["fragment"]
    for kind, values in ratios.items():
        worse = sum(value > 1 for value in values)
        print(f"cycles of {kind}: {geometric_mean(values):.3f}; {worse} of {len(values)} are worse")

    for label, side in [("before", before), ("after", after)]:
        totals: Counter[str] = Counter()
        for executable in (e for name in after for e in side[name] if e["instrs"]):
            totals["bytes of code"] += executable["code_size"]
            totals["spills and fills"] += executable["spills"] + executable["fills"]
            totals["programs at half occupancy"] += executable["threads"] < 2
        print(f"{label}: " + ", ".join(f"{count} {what}" for what, count in totals.items()))


def read_radv(path: Path) -> dict[str, list[Row]]:
    lines = [line for line in path.read_text().splitlines() if line.startswith("{")]
    rows = [row for row in map(json.loads, lines) if "executables" in row]
    return {Path(row["pipeline"]).name: row["executables"] for row in rows}


def print_radv(before: dict[str, list[Row]], after: dict[str, list[Row]]) -> None:
    names = before.keys() & after.keys()
    print(f"{len(names)} pipelines")
    for label, side in [("before", before), ("after", after)]:
        programs = [executable for name in names for executable in side[name]]
        size = sum(program["Code size"] for program in programs)
        occupancy = fmean(program["Subgroups per SIMD"] for program in programs)
        print(f"{label}: {size} bytes of code, {occupancy:.2f} subgroups per SIMD")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    jobs = parser.add_subparsers(dest="job", required=True)
    moves = jobs.add_parser("moves")
    moves.add_argument("--nllc", default="build/bin/nllc")
    moves.add_argument("--no-pilot", action="store_true")
    moves.add_argument("pipelines", nargs="+", type=Path)
    for driver in ("panvk", "radv"):
        peer = jobs.add_parser(driver)
        peer.add_argument("before", type=Path)
        peer.add_argument("after", type=Path)
    args = parser.parse_args()
    if args.job == "panvk":
        print_panvk(read_panvk(args.before), read_panvk(args.after))
    elif args.job == "radv":
        print_radv(read_radv(args.before), read_radv(args.after))
    else:
        graphics = [str(path) for path in args.pipelines if any(path.glob("*frag*"))]
        print_moves(args.nllc, ["-mno-pilot"] * args.no_pilot, graphics)


if __name__ == "__main__":
    main()
