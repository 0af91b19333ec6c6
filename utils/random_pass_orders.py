#!/usr/bin/env python3
"""Runs seeded random orders of passes on pipelines, with all of nopt's checking on."""

import argparse
import random
import re
import subprocess
import sys

# Without these before it, the pass rightly refuses its input.
PREREQUISITES = {"lower-explicit-io": "specialize,inline,"}


def pass_names(nopt: str) -> list[str]:
    """Every NIR pass, and a print of every analysis so that the cache is never empty."""
    table = subprocess.run([nopt, "-print-passes"], stdout=subprocess.PIPE, text=True, check=True)
    names = []
    for heading, body in re.findall(r"^(\S.*):\n((?:  .*\n)*)", table.stdout, re.MULTILINE):
        found = [line.split()[0] for line in body.splitlines()]
        if heading.startswith("Analyses"):
            names += [f"print<{name}>" for name in found]
        elif not heading.startswith("Machine"):
            names += [PREREQUISITES.get(name, "") + name for name in found]
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nopt", default="nopt")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--length", type=int, default=30, help="passes in each order")
    parser.add_argument("--share", type=int, default=4, help="pipelines that share an order")
    parser.add_argument("--execute", action="store_true", help="add -verify-execution")
    parser.add_argument("pipelines", nargs="+")
    args = parser.parse_args()

    names = pass_names(args.nopt)
    generator = random.Random(args.seed)
    generator.shuffle(args.pipelines)
    failures = 0
    for start in range(0, len(args.pipelines), args.share):
        order = ",".join(generator.choices(names, k=args.length))
        command = [args.nopt, f"-passes={order}", "-emit=none"]
        command += ["-verify-execution"] * args.execute + args.pipelines[start : start + args.share]
        if status := subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
            print(f"status {status}:", *(f"'{word}'" for word in command), file=sys.stderr)
            failures += 1
    print(f"{len(args.pipelines)} pipelines, {failures} orders failed")
    sys.exit(failures != 0)


if __name__ == "__main__":
    main()
