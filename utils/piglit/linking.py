"""Links a test's stages before it runs, and counts the inputs that this saves."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

WITHOUT_LINKING = "inline,split-aggregates,vars-to-ssa,simplify,unroll,simplify,dce"


def nopt(passes: str, *arguments: str) -> str:
    command = ["nopt", f"-passes={passes}", *arguments]
    return subprocess.run(command, text=True, capture_output=True, check=True).stdout


def link_in_place(directory: Path) -> Counter[tuple[str, str]]:
    """Returns the components that each kind of input has, "before" and "after"."""
    components: Counter[tuple[str, str]] = Counter()
    for when, passes in (("before", WITHOUT_LINKING), ("after", "opt-varyings")):
        for kind, counts in json.loads(nopt(passes, "-report=jsonl", str(directory))).items():
            if kind.endswith("_inputs"):
                components[kind, when] = counts["components"]
    nopt("default", "-emit=spirv", "-o", str(directory / "linked"), str(directory))
    save_modules(directory / "linked", directory)
    return components


def save_modules(directory: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for module in directory.glob("*.spv"):
        shutil.copy(module, target)


def print_savings(components: Counter[tuple[str, str]]) -> None:
    for kind in sorted({kind for kind, _ in components}):
        print(
            f"{kind}: {components[kind, 'before']} components, {components[kind, 'after']} linked"
        )
