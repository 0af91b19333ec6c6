#!/usr/bin/env python3
"""Prints docs/ops.md, the reference of NIR's ops, from the op table."""

import re
from pathlib import Path

TABLE = Path(__file__).resolve().parent.parent / "include" / "nir" / "IR" / "Ops.def"
ENTRY = re.compile(r'NIR_(ALU|OP)\(\w+,\s*"(\w+)",\s*"(.):(.*?)",\s*([^,]+),\s*(.*)\)$')
KINDS = {
    "f": "fT", "i": "iT", "x": "T", "F": "float", "I": "int", "b": "bool", "y": "i8", "h": "i16",
    "w": "i32", "q": "i64", "g": "f32", "d": "deref", "-": "", "*": "...",
}  # fmt: skip
SHOWN_PROPERTIES = ["Commutative", "Associative", "Approximate", "Vector", "Reads", "Writes"]
SHOWN_PROPERTIES += ["CrossLane", "Derivative"]

INTRODUCTION = """\
# Op reference

`utils/op_reference.py` generates this page from `include/nir/IR/Ops.def`.

`T` is the op's own size, which all its `T` operands share: `fT` is a float of 16 or 32 bits, and
`iT` an integer. In a value, `A` to `D` are the operands, read as a float (`f`), a signed (`i`) or
an unsigned (`u`) integer, and `Bits` is the size of `A`. Floats are rounded once, to their size.
[The IR](ir.md#attributes) lists the attributes."""


def row(match: re.Match[str]) -> str:
    kind, name, result, operands, properties, rest = match.groups()
    if kind == "ALU":
        meaning = "`" + re.sub(r"\b([A-D])\.(?:wide)?([fiuIU])\(\)", r"\1.\2", rest) + "`"
        meaning = re.sub(r"\.[IU]\b", lambda m: m[0].lower(), meaning)
    else:
        meaning = rest.split('"')[1]
    cells = [
        f"`{'@' if 'Intrinsic' in properties else ''}{name}`",
        KINDS[result],
        ", ".join(KINDS[letter] for letter in operands),
        ", ".join(p.lower() for p in SHOWN_PROPERTIES if p in properties),
        meaning.replace("|", r"\|"),
    ]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    print(INTRODUCTION)
    entries = TABLE.read_text().split("#endif\n\n", 1)[1]
    for group in entries.split("\n\n"):
        rows = [row(m) for line in group.splitlines() if (m := ENTRY.match(line))]
        if not rows:
            continue
        if remark := " ".join(re.findall(r"^// (.*)", group, re.MULTILINE)):
            print(f"\n{remark}")
        print("\n| Op | Result | Operands | Properties | Meaning |\n|---|---|---|---|---|")
        print("\n".join(rows))


if __name__ == "__main__":
    main()
