#!/usr/bin/env python3
"""Compares what the simulator executes with and without the optimisations for speed.

Static counts are blind to trip counts and branches. This runs each pipeline on the same
made-up inputs in each configuration, and prints geometric means of the ratios to the
plain one, for each source: the directory that holds the pipeline. Pilots run once for a
draw or dispatch, so their instructions are listed apart.
"""

import argparse
import json
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

Counters = dict[str, float]

OPTIMISATIONS = [
    *("cache-shared", "unpad-shared", "infer-access", "forward-memory", "vectorize-memory"),
    *("realign-loads", "lower-buffer-stores", "fold-ranges", "fold-conditions", "reassociate"),
    *("forward-tables", "pack-tables", "drop-scales"),
    *("share-angles", "pair-relaxed", "rotate-loops", "licm", "reduce-strength", "sink"),
]
PLAIN: list[str] = ["-mno-pilot", f"-skip-passes={','.join(OPTIMISATIONS)}"]
CONFIGURATIONS: dict[str, list[str]] = {"default": [], "-mno-pilot": ["-mno-pilot"]}
FIGURES = ["cycles", "instrs", "latency"]


def run(nrun: str, flags: list[str], pipelines: list[str]) -> dict[str, Counters]:
    """The counters of each pipeline that ran to its end."""
    command = [nrun, "-compare=interp,valhall", "-report=jsonl", "-counters", *flags, *pipelines]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    rows = [json.loads(line) for line in lines.splitlines() if line.startswith("{")]
    counted = [row for row in rows if row["result"] == "agree"]
    return {row["pipeline"]: row["counters"]["valhall"] for row in counted}


def print_ratios(name: str, ours: dict[str, Counters], plain: dict[str, Counters]) -> None:
    by_source: dict[str, list[str]] = defaultdict(list)
    for pipeline in sorted(ours.keys() & plain.keys()):
        if plain[pipeline]["cycles"]:
            by_source[Path(pipeline).parent.name].append(pipeline)
    for source, pipelines in by_source.items():
        ratios = {f: {p: ours[p][f] / plain[p][f] for p in pipelines} for f in FIGURES}
        means = "".join(f"{geometric_mean(ratios[figure].values()):9.3f}" for figure in FIGURES)
        pilots = sum(ours[p]["pilot_instrs"] for p in pipelines) / len(pipelines)
        worst = max(pipelines, key=ratios["cycles"].__getitem__)
        print(
            f"{name:11}{source:8}{len(pipelines):10}{means}{pilots:7.0f}"
            f"  {ratios['cycles'][worst]:.2f} {Path(worst).name}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nrun", default="build/bin/nrun")
    parser.add_argument("--refine", default="2", help="how hard to look for inputs")
    parser.add_argument("pipelines", nargs="+")
    args = parser.parse_args()

    inputs = [f"-refine={args.refine}"]
    plain = run(args.nrun, inputs + PLAIN, args.pipelines)
    print(f"{'':11}{'source':8} pipelines{''.join(f'{f:>9}' for f in FIGURES)}  pilot  worst")
    for name, flags in CONFIGURATIONS.items():
        print_ratios(name, run(args.nrun, inputs + flags, args.pipelines), plain)


if __name__ == "__main__":
    main()
