"""Holds the instructions in assembly text against Arm's description of v9 and v10.

Our table follows Mesa's, which allows a few things that Arm's does not.
"""

import re
import struct
import subprocess
import sys
import xml.etree.ElementTree as ET
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

OPCODE_BITS = 0x1FF << 48


@dataclass
class Encoding:
    mask: int = 0
    bits: int = 0
    # The position, width and legal values of fields that are not fixed.
    choices: list[tuple[int, int, set[int]]] = field(default_factory=list)

    def allows(self, word: int) -> bool:
        return word & self.mask == self.bits and all(
            word >> position & (1 << width) - 1 in legal for position, width, legal in self.choices
        )


def read_encodings(path: Path, arch: int) -> list[Encoding]:
    current = [
        element
        for element in ET.parse(path).getroot()
        if int(element.attrib["since"]) <= arch <= int(element.attrib["until"])
    ]
    enums = {
        enum.attrib["name"]: {v.attrib["name"]: int(v.attrib["value"], 0) for v in enum}
        for enum in current
        if enum.tag == "enum"
    }
    return [read_encoding(e, enums) for e in current if e.tag == "instruction"]


def read_encoding(instruction: ET.Element, enums: dict[str, dict[str, int]]) -> Encoding:
    encoding = Encoding()
    for part in instruction.findall("*[@pos]"):
        position, width = int(part.attrib["pos"]), int(part.attrib["width"])
        values = enums.get(part.get("type", ""), {})
        if exact := "0" if part.get("type") == "zero" else part.get("exact"):
            encoding.mask |= (1 << width) - 1 << position
            value = values[exact] if exact in values else int(exact, 0)
            encoding.bits |= value << position
        elif values:
            names = part.get("restrict", "").split() or values
            legal = {values[name] for name in names if name in values}
            encoding.choices.append((position, width, legal))
        elif aligned := re.fullmatch(r"align\((\d)\)", part.get("modifier", "")):
            legal = set(range(0, 1 << width, int(aligned[1])))
            encoding.choices.append((position, width, legal))
    return encoding


def main(description: Path, text: str) -> None:
    # Of a register's number only the parity matters, and of an offset its low bits.
    lines = (line for line in text.splitlines() if line.startswith("   "))
    forms = {re.sub(r"(?<=[ru])\d(?=\d)|#\w+", "", line): line for line in lines}
    listing = "\n".join(forms.values()).encode()
    code = subprocess.check_output(["nmc", "-assemble"], input=listing)
    words = [word for (word,) in struct.iter_unpack("<Q", code)]
    for arch in (9, 10):
        encodings = read_encodings(description, arch)
        candidates: dict[int, list[Encoding]] = defaultdict(list)
        for opcode in {word & OPCODE_BITS for word in words}:
            for encoding in encodings:
                if (opcode ^ encoding.bits) & encoding.mask & OPCODE_BITS == 0:
                    candidates[opcode].append(encoding)
        for word, line in zip(words, forms.values(), strict=True):
            if not any(e.allows(word) for e in candidates[word & OPCODE_BITS]):
                print(f"not on v{arch}:{line}")
    print(len(words), "forms")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.stdin.read())
