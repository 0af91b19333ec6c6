#!/usr/bin/env python3
"""Measures how many small edits to a pipeline's SPIR-V `nrun -against` reports.

An edit counts only if a Vulkan driver computes something else for it, on inputs that
searches from other seeds have made up. nrun is then given one try, with its default settings.
"""

import argparse
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

# The members of each group have one type, and suit one stage.
BUILT_INS = [
    ["GlobalInvocationId", "LocalInvocationId", "WorkgroupId", "NumWorkgroups"],
    ["LocalInvocationIndex", "SubgroupId", "SubgroupLocalInvocationId"],
    ["VertexIndex", "InstanceIndex"],
    ["FrontFacing", "HelperInvocation"],
]
ARITHMETIC = r"Op([FI](Add|Sub|Mul)|[FSU](Div|Mod)|VectorTimesScalar|Shift\w+|Bitwise\w+|ExtInst)"
COMPARISON = r"Op(FOrd|FUnord|[ISU])(Less|Greater|Equal|NotEqual)\w*"
# Far enough from the default seed, 1, to share no inputs with it.
FIRST_WITNESS_SEED = 1001


@dataclass
class Edit:
    """New text for some lines of a module, and constants to declare for them."""

    lines: dict[int, str]
    constants: str = ""


class Module:
    def __init__(self, path: Path) -> None:
        command = ["spirv-dis", "--raw-id", "--no-header", "--no-indent", str(path)]
        self.path = path
        self.lines = subprocess.check_output(command, text=True).splitlines()
        self.words = [line.split() for line in self.lines]
        self.definitions = {w[0]: w[2:] for w in self.words if w[1:2] == ["="]}
        self.first_function = next(
            at for at, w in enumerate(self.words) if w[2:3] == ["OpFunction"]
        )

    def code(self, opcode: str) -> Iterator[tuple[int, list[str]]]:
        """The lines within functions whose opcode matches."""
        for at, words in enumerate(self.words[self.first_function :], self.first_function):
            if words and re.fullmatch(opcode, words[2] if words[1:2] == ["="] else words[0]):
                yield at, words

    def write(self, edit: Edit, path: Path) -> bool:
        """Returns whether the edited module is valid."""
        lines = [edit.lines.get(at, line) for at, line in enumerate(self.lines)]
        lines.insert(self.first_function, edit.constants)
        header = self.path.read_bytes()
        target = f"spv{header[6]}.{header[5]}"
        command = ["spirv-as", "--target-env", target, "-o", str(path), "-"]
        subprocess.run(command, input="\n".join(lines), text=True, check=True)
        command = ["spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout", str(path)]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0


Editor = Callable[[Module, random.Random], Iterator[Edit]]


def swap_built_in(module: Module, _: random.Random) -> Iterator[Edit]:
    places = {w[3]: at for at, w in enumerate(module.words) if w[2:3] == ["BuiltIn"]}
    for group in BUILT_INS:
        for old in (name for name in group if name in places):
            for new in (name for name in group if name != old):
                yield Edit(
                    {
                        places[before]: module.lines[places[before]].replace(before, after)
                        for before, after in ((old, new), (new, old))
                        if before in places
                    }
                )


def change_constant(module: Module, generator: random.Random) -> Iterator[Edit]:
    for at, words in module.code(f"{ARITHMETIC}|{COMPARISON}"):
        for index, operand in enumerate(words[4:], 4):
            definition = module.definitions.get(operand, [""])
            if definition[0] != "OpConstant":
                continue
            _, kind, text = definition
            if module.definitions[kind][0] == "OpTypeFloat":
                number = float.fromhex(text) if "x" in text else float(text)
                new = repr(number * generator.choice([0.5, 0.8, 1.25, 2]) or 0.25)
            else:
                new = str(int(text) + (generator.choice([-1, 1]) if int(text) else 1))
            line = " ".join([*words[:index], "%new", *words[index + 1 :]])
            if not re.search(r"inf|e\+38", new) and abs(float(new)) < 2**31:
                yield Edit({at: line}, f"%new = OpConstant {kind} {new}")


def drop_clamp(module: Module, _: random.Random) -> Iterator[Edit]:
    for at, words in module.code("OpExtInst"):
        if re.fullmatch(r"[FNSU](Clamp|Min|Max)", words[5]):
            yield Edit({at: f"{words[0]} = OpCopyObject {words[3]} {words[6]}"})


def add_clamp(module: Module, _: random.Random) -> Iterator[Edit]:
    library = next((n for n, d in module.definitions.items() if '"GLSL.std.450"' in d), None)
    for at, words in module.code("OpF(Add|Sub|Mul)|OpDot|OpImageSample\\w+") if library else ():
        kind = words[3]
        shape = module.definitions[kind]
        scalar, count = (shape[1], int(shape[2])) if shape[0] == "OpTypeVector" else (kind, 0)
        constants = f"%s0 = OpConstant {scalar} 0\n%s1 = OpConstant {scalar} 1\n"
        for end in "01" if count else "":
            constants += f"%v{end} = OpConstantComposite {kind}{f' %s{end}' * count}\n"
        ends = "%v0 %v1" if count else "%s0 %s1"
        clamp = f"{words[0]} = OpExtInst {kind} {library} FClamp %free {ends}"
        yield Edit({at: " ".join(["%free", *words[1:]]) + "\n" + clamp}, constants)


def fix_branch(module: Module, generator: random.Random) -> Iterator[Edit]:
    for at, words in module.code("OpBranchConditional"):
        if module.words[at - 1][0] == "OpSelectionMerge":
            kind = module.definitions[words[1]][1]
            constant = f"%new = OpConstant{generator.choice(['True', 'False'])} {kind}"
            yield Edit({at: " ".join([words[0], "%new", *words[2:]])}, constant)


def drop(opcode: str) -> Editor:
    return lambda module, _: (Edit({at: ""}) for at, _ in module.code(opcode))


KINDS: dict[str, list[Editor]] = {
    "built-in": [swap_built_in],
    "constant": [change_constant],
    "clamp": [drop_clamp, add_clamp],
    "branch": [fix_branch],
    "barrier": [drop("OpControlBarrier")],
    "store": [drop("OpStore|OpImageWrite")],
}


def run(command: list[str], args: argparse.Namespace) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, check=False, timeout=args.timeout
        )
    except subprocess.TimeoutExpired:
        return "timeout"
    return (done.stdout + done.stderr).strip()


def try_edit(original: Path, edited: Path, args: argparse.Namespace) -> str:
    """One of `reported`, `missed`, `timeout`, and `harmless` if no input shows it."""
    # Most edits that change nothing are in code that specialization removes.
    before, after = (run([args.nopt, "-passes=default", str(p)], args) for p in (original, edited))
    if before == after:
        return "harmless"
    command = [args.nrun, f"-against={edited}", str(original)]
    for seed in range(FIRST_WITNESS_SEED, FIRST_WITNESS_SEED + args.witnesses):
        verdict = run([*command, "-engine=vulkan", f"-seed={seed}", *args.witness_flag], args)
        if verdict == "timeout":
            return verdict
        if ": mismatch" in verdict:
            return "reported" if ": mismatch" in run(command, args) else "missed"
    return "harmless"


def try_pipeline(original: Path, scratch: Path, args: argparse.Namespace) -> Counter[str]:
    generator = random.Random(f"{args.seed} {original.name}")
    modules = [Module(path) for path in sorted(original.glob("*.spv"))]
    counts: Counter[str] = Counter()
    for kind in args.kinds.split(","):
        make = generator.choice(KINDS[kind])
        edits = [(module, edit) for module in modules for edit in make(module, generator)]
        for module, edit in generator.sample(edits, min(args.count, len(edits))):
            edited = scratch / f"{original.name}-{kind}-{min(edit.lines)}"
            shutil.copytree(original, edited, copy_function=shutil.copyfile, dirs_exist_ok=True)
            edited.chmod(0o755)
            valid = module.write(edit, edited / module.path.name)
            outcome = try_edit(original, edited, args) if valid else "harmless"
            counts[f"{kind} {outcome}"] += 1
            if outcome in ("missed", "timeout"):
                at = min(edit.lines)
                print(f"{module.path}: {outcome}: {kind} at {module.lines[at]}", flush=True)
            if outcome != "missed":
                shutil.rmtree(edited)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nopt", default="nopt")
    parser.add_argument("--nrun", default="nrun")
    parser.add_argument("--kinds", default=",".join(KINDS))
    parser.add_argument("--count", type=int, default=1, help="of each kind, for each pipeline")
    parser.add_argument("--seed", type=int, default=1, help="picks the edits")
    parser.add_argument("--witnesses", type=int, default=2, help="the searches on the driver")
    parser.add_argument("--witness-flag", action="append", default=[], help="for those searches")
    parser.add_argument("--timeout", type=float, default=120, help="in seconds, for each run")
    parser.add_argument("--keep", type=Path, help="a directory for the edits that are missed")
    parser.add_argument("--least", type=float, default=95, help="the percentage to reach")
    parser.add_argument("pipelines", nargs="+", type=Path, help="directories of .spv files")
    args = parser.parse_args()

    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for pipeline in args.pipelines:
            counts += try_pipeline(pipeline, args.keep or Path(scratch), args)
    total: Counter[str] = Counter()
    for kind in args.kinds.split(","):
        own = {o: counts[f"{kind} {o}"] for o in ("reported", "missed", "harmless", "timeout")}
        print(f"{kind}: " + ", ".join(f"{count} {outcome}" for outcome, count in own.items()))
        total.update(own)
    counted = total["reported"] + total["missed"]
    print(f"reported {total['reported']} of {counted}")
    raise SystemExit(counted == 0 or 100 * total["reported"] < args.least * counted)


if __name__ == "__main__":
    main()
