"""Writes the text of a NIR function, an instruction at a time."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

TYPES = {1: "bool", 8: "uint8_t", 16: "uint16_t", 32: "uint", 64: "uint64_t"}
BARRIER = (
    "@barrier () (execution_scope=workgroup, memory_scope=workgroup,"
    " semantics=acquire|release, storage=shared)"
)


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.declarations: list[str] = []
        self.lines: list[str] = []
        self.names = 0
        self.depth = 0

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def emit(self, line: str) -> None:
        self.lines.append("  " * (self.depth + 2) + line)

    def op(self, size: int | str, name: str, *operands: object, attributes: str = "") -> str:
        result = self.name("%v")
        listed = ", ".join(map(str, operands))
        listed = f"({listed})" if name.startswith("@") else listed
        self.emit(f"{size} {result} = {name} {listed}" + (f" ({attributes})" if attributes else ""))
        return result

    def deref(self, variable: str, *path: object) -> str:
        """A step that starts with a letter names a member; any other is an index."""
        result = self.op(32, "deref_var", f"&{variable}")
        for step in map(str, path):
            if step[0].isalpha():
                result = self.op(32, "deref_struct", f"{result}->{step}")
            else:
                result = self.op(32, "deref_array", f"{result}[{step}]")
        return result

    def declare(self, size: int) -> tuple[str, int]:
        variable = self.name("x")
        self.declarations.append(f"    decl_var local {TYPES[size]} {variable}")
        return variable, size

    def read(self, variable: tuple[str, int]) -> str:
        return self.op(variable[1], "@load_deref", self.deref(variable[0]))

    def write(self, variable: tuple[str, int], value: str) -> None:
        self.store(self.deref(variable[0]), value)

    def store(self, deref: str, *values: str) -> None:
        self.emit(f"@store_deref ({deref}, {', '.join(values)})")

    @contextmanager
    def nested(self, opening: str) -> Iterator[None]:
        self.emit(opening + " {")
        self.depth += 1
        yield
        self.depth -= 1
        self.emit("}")

    def shader(self, header: str) -> str:
        """Ends the function, which the header has opened."""
        text = "\n".join([header, *self.declarations, *self.lines, "  }", "}", ""])
        self.declarations, self.lines = [], []
        return text

    def program(self) -> str:
        raise NotImplementedError
