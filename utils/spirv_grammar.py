#!/usr/bin/env python3
"""Turns SPIR-V's JSON grammar into the tables behind lib/SPIRV/Grammar.h. CMake runs it."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ENUMERATIONS = [
    "Op",
    "Capability",
    "ExecutionModel",
    "ExecutionMode",
    "StorageClass",
    "BuiltIn",
    "Decoration",
]

# What we use that the oldest headers we build with (Debian 12's) lack.
NEWER = {
    "SPV_EXT_replicated_composites": [
        ("Capability", "ReplicatedCompositesEXT", 6024),
        ("Op", "OpConstantCompositeReplicateEXT", 4461),
        ("Op", "OpSpecConstantCompositeReplicateEXT", 4462),
        ("Op", "OpCompositeConstructReplicateEXT", 4463),
    ],
    "SPV_KHR_float_controls2": [
        ("Capability", "FloatControls2", 6029),
        ("ExecutionMode", "FPFastMathDefault", 6028),
    ],
    "SPV_KHR_maximal_reconvergence": [("ExecutionMode", "MaximallyReconvergesKHR", 6023)],
    "SPV_KHR_quad_control": [
        ("Capability", "QuadControlKHR", 5087),
        ("ExecutionMode", "QuadDerivativesKHR", 5088),
        ("ExecutionMode", "RequireFullQuadsKHR", 5089),
        ("Op", "OpGroupNonUniformQuadAllKHR", 5110),
        ("Op", "OpGroupNonUniformQuadAnyKHR", 5111),
    ],
    "SPV_KHR_relaxed_extended_instruction": [("Op", "OpExtInstWithForwardRefsKHR", 4433)],
}

NEVER_IN_CORE = 1000

Json = dict[str, Any]


@dataclass
class Entry:
    name: str
    operands: str
    extensions: list[str]
    in_core_from: int


def letter_for(kind: Json) -> str:
    """See `GrammarEntry::Operands`."""
    if kind["category"] == "Id":
        return {"IdResultType": "t", "IdResult": "r"}.get(kind["kind"], "i")
    if kind["category"].endswith("Enum"):
        return "?" if any("parameters" in one for one in kind["enumerants"]) else "l"
    return "l" if kind["kind"] == "LiteralInteger" else "?"


def read_entry(item: Json, letters: dict[str, str], brought_by: dict[str, list[str]]) -> Entry:
    operands = "".join(
        "?" if operand.get("quantifier") == "*" else letters[operand["kind"]]
        for operand in item.get("operands", item.get("parameters", []))
    )
    extensions = list(item.get("extensions", []))
    version = item.get("version", "None" if extensions else "1.0")
    if version != "None":
        major, minor = version.split(".")
        in_core_from = 100 * int(major) + int(minor)
    else:
        in_core_from = NEVER_IN_CORE
        # Some entries name only the capability that their extension brings.
        for capability in [] if extensions else item.get("capabilities", []):
            extensions += brought_by[capability]
    return Entry(item.get("opname") or item["enumerant"], operands, extensions, in_core_from)


def read_tables(grammar: Json) -> dict[str, dict[int, Entry]]:
    kinds = {kind["kind"]: kind for kind in grammar["operand_kinds"]}
    letters = {name: letter_for(kind) for name, kind in kinds.items()}
    brought_by = {
        name: one.get("extensions", [])
        for one in kinds["Capability"]["enumerants"]
        for name in [one["enumerant"], *one.get("aliases", [])]
    }
    tables: dict[str, dict[int, Entry]] = {name: {} for name in ENUMERATIONS}
    for name, table in tables.items():
        for item in grammar["instructions"] if name == "Op" else kinds[name]["enumerants"]:
            entry = read_entry(item, letters, brought_by)
            known = table.setdefault(item["opcode" if name == "Op" else "value"], entry)
            # Old grammars list each alias of a number as an entry of its own.
            known.extensions = list(dict.fromkeys(known.extensions + entry.extensions))
            if known.name.endswith("NV"):
                known.name = entry.name
    for extension, items in NEWER.items():
        for enumeration, name, number in items:
            tables[enumeration].setdefault(number, Entry(name, "?", [extension], NEVER_IN_CORE))
    return tables


def format_tables(tables: dict[str, dict[int, Entry]]) -> str:
    """Rows hold offsets into one string, so that they need no relocations at start-up."""
    lines, strings, offset = [], [], 0
    for name, table in tables.items():
        lines.append(f"constexpr GrammarRow {name}Rows[] = {{")
        for number, entry in sorted(table.items()):
            text = f"{entry.name}:{entry.operands}:{' '.join(entry.extensions)}"
            lines.append(f"  {{{number}, {entry.in_core_from}, {offset}}},")
            strings.append('  "' + text.replace("?", "\\?") + '\\0"')
            offset += len(text) + 1
        lines.append("};")
        lines.append(f"ArrayRef<GrammarRow> rowsOf(spv::{name}) {{ return {name}Rows; }}")
    return "\n".join([*lines, "constexpr char GrammarText[] =", *strings, ";\n"])


def format_newer_names() -> str:
    return "".join(
        f"constexpr auto {name} = spv::{enumeration}({number});\n"
        for items in NEWER.values()
        for enumeration, name, number in items
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grammar", type=Path, help="spirv.core.grammar.json")
    parser.add_argument("directory", type=Path, help="where the files go")
    arguments = parser.parse_args()
    tables = read_tables(json.loads(arguments.grammar.read_text(encoding="utf-8")))
    files = {"GrammarTables.inc": format_tables(tables), "NewerNames.inc": format_newer_names()}
    for name, text in files.items():
        path = arguments.directory / name
        # Writing the same text again would rebuild all that includes it.
        if not path.exists() or path.read_text() != text:
            path.write_text(text)


if __name__ == "__main__":
    main()
