"""Writes kernels that put the arithmetic ops through selection.

usage: arithmetic.py OPS_DEF DIRECTORY [FIRST_SEED LAST_SEED]

Without seeds, it writes a kernel for each size, in which every op meets every
pair of a table of awkward numbers. With them, it writes random expressions, in
which constants, uniforms and neighbouring ops give the patterns their chance.
"""

import random
import re
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

SIDE = 16
FIXED_SIZES = {"b": 1, "y": 8, "h": 16, "w": 32, "g": 32, "q": 64}
SIZES = {"f": [16, 32], "i": [8, 16, 32, 64], "x": [8, 16, 32, 64]}
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, 3.5, 0.3, -0.7, 0.999, 7.25]
FLOATS += [1e-3, 100.0, -127.75, 65.5]
AMOUNTS = [0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 24, 31, 32, 33, 40, 63]
# These are what the patterns are made of, so random kernels favour them.
COMMON = re.compile(
    "f(add|sub|mul|fma|neg|abs|sat|min|max|lt|ge)|i(eq|lt|add|and|or|xor|not)|.sh.|.2.|bcsel"
)


@dataclass(frozen=True)
class Type:
    is_float: bool
    bits: int

    def samples(self) -> list[int]:
        if self.is_float:
            code = "<e" if self.bits == 16 else "<f"
            return [int.from_bytes(struct.pack(code, x), "little") for x in FLOATS]
        top = 1 << (self.bits - 1)
        numbers = [0, 1, 2, 3, 7, 16, 24, 255, 0xFFFF, -1, -2, -10, top, top - 1]
        numbers += [0x0123456789ABCDEF, 0xFEDCBA9807654321]
        return [n % (2 * top) for n in numbers]


WORD = Type(False, 32)


@dataclass(frozen=True)
class Form:
    """An op with the types of its result and operands."""

    name: str
    result: Type
    operands: tuple[Type, ...]
    is_conversion: bool

    def is_amount(self, index: int) -> bool:
        first = 2 if self.name == "bitfield_insert" else 1
        return index >= first and bool(re.search("sh[lr]|extract|insert|ldexp", self.name))


def read_forms(ops_def: Path) -> list[Form]:
    forms = []
    rows = re.findall(
        r'^NIR_ALU\(\w+, +"(\w+)", +"(.):(\w+)", +([^,]+),', ops_def.read_text(), re.M
    )
    for name, result, operands, properties in sorted(rows):
        letters = result + operands
        own = next((SIZES[c] for c in letters if c in SIZES), [32])
        other = next((SIZES[c.lower()] for c in letters if c in "FI"), [32])
        for size in own + [1] * ("Logical" in properties):
            for other_size in other:
                types = [
                    Type(c in "fFg", FIXED_SIZES.get(c, other_size if c in "FI" else size))
                    for c in letters
                ]
                forms.append(Form(name, types[0], tuple(types[1:]), "Conversion" in properties))
    return forms


class Kernel:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.tables: dict[str, list[int]] = {}
        self.results: list[tuple[str, int]] = []
        self.id = self.add(32, "@load_deref (%id_var)")
        self.low = self.add(32, f"iand {self.id}, {SIDE - 1}")
        self.high = self.add(32, f"ushr {self.id}, 4")
        mixed = self.add(32, f"iadd {self.low}, {self.high}")
        self.mixed = self.add(32, f"iand {mixed}, {SIDE - 1}")

    def add(self, bits: int, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{bits} {name} = {text}")
        return name

    def look_up(self, kind: Type, index: str, numbers: list[int] | None = None) -> str:
        if kind.bits == 1:
            return self.add(1, f"ult {index}, {SIDE // 2}")
        table = f"t{kind.bits}_{'amounts' if numbers else int(kind.is_float)}"
        self.tables[table] = numbers or kind.samples()
        offset = self.add(32, f"imul {index}, {kind.bits // 8}")
        return self.add(kind.bits, f"@load_constant ({offset}) (var={table})")

    def apply(self, form: Form, operands: list[str]) -> str:
        if part := re.fullmatch(r"extract_[iu](\d+)", form.name):
            # Only a part that the value has can be extracted.
            last = max(form.result.bits // int(part[1]) - 1, 0)
            operands = [operands[0], self.add(32, f"iand {operands[1]}, {last}")]
        size = str(form.result.bits) * form.is_conversion
        return self.add(form.result.bits, f"{form.name}{size} {', '.join(operands)}")

    def store(self, value: str, bits: int) -> None:
        self.results.append((self.add(32, f"b2i32 {value}"), 32) if bits == 1 else (value, bits))
        value, bits = self.results[-1]
        base = (len(self.results) - 1) * SIDE * SIDE * 8
        self.lines.append(f"@store_ssbo (0, %at, {value}) (var=out, base={base}, align_mul=8)")

    def text(self) -> str:
        def scalar(table: str) -> str:
            bits = table[1:].split("_")[0]
            return "uint" if bits == "32" else f"uint{bits}_t"

        tables = "".join(
            f"  decl_var constant {scalar(name)}[{SIDE}] {name} = "
            f"{{{', '.join(map(hex, numbers))}}}\n"
            for name, numbers in self.tables.items()
        )
        body = "\n    ".join([self.lines[0], f"32 %at = ishl {self.id}, 3", *self.lines[1:]])
        return f"""shader compute {{
  workgroup_size {SIDE * SIDE}
  decl_struct Out (block) {{
    uint[{len(self.results) * SIDE * SIDE * 2}, stride=4] words (offset=0)
  }}
  decl_struct Push (block) {{
    vec4 floats (offset=0)
    uvec4 words (offset=16)
  }}
  decl_var ssbo struct Out out (set=0, binding=0)
  decl_var push_const struct Push push
  decl_var shader_in uint id (builtin=local_invocation_index)
{tables}  impl main {{
    32 %id_var = deref_var &id
    {body}
  }}
}}
"""


def exhaustive_kernel(forms: list[Form]) -> Kernel:
    kernel = Kernel()
    indices = [kernel.low, kernel.high, kernel.mixed, kernel.low]
    for form in forms:
        operands = [
            kernel.look_up(kind, indices[n], AMOUNTS if form.is_amount(n) else None)
            for n, kind in enumerate(form.operands)
        ]
        kernel.store(kernel.apply(form, operands), form.result.bits)
        if re.fullmatch("[iu](div|mod|rem)", form.name) and form.result.bits < 64:
            for divisor in form.result.samples()[1:]:
                kernel.store(kernel.apply(form, [operands[0], hex(divisor)]), form.result.bits)
    return kernel


def random_kernel(forms: list[Form], seed: int) -> Kernel:
    rng = random.Random(seed)
    kernel = Kernel()
    narrow = rng.random() < 0.4
    forms = [f for f in forms if f.result.bits != 64 or "div" not in f.name]
    earlier: dict[Type, list[str]] = {}

    def weight(form: Form) -> float:
        usual = {1, 16, 32} if narrow else {1, 32}
        is_usual = {kind.bits for kind in (form.result, *form.operands)} <= usual
        return (20 if COMMON.fullmatch(form.name) else 1) * (4 if is_usual else 1)

    def constant(kind: Type, numbers: list[int]) -> str:
        return f"{rng.choice(numbers):#x}:{kind.bits}"

    def leaf(kind: Type) -> str:
        if earlier.get(kind) and rng.random() < 0.4:
            return rng.choice(earlier[kind][-6:])
        if kind.bits == 32 and rng.random() < 0.25:
            offset = 4 * rng.randrange(4) + 16 * (not kind.is_float)
            return kernel.add(32, f"@load_push_constant ({offset})")
        return kernel.look_up(kind, rng.choice([kernel.low, kernel.high, kernel.mixed]))

    def operands_of(form: Form, depth: int) -> list[str]:
        chosen = []
        for n, kind in enumerate(form.operands):
            if form.is_amount(n) and rng.random() < 0.8:
                chosen.append(constant(WORD, [0, 1, 2, 4, 8, 16, 24]))
            elif n and kind.bits > 1 and rng.random() < 0.3:
                chosen.append(constant(kind, kind.samples()))
            else:
                chosen.append(expression(kind, depth - 1))
        return chosen

    def expression(kind: Type, depth: int) -> str:
        if depth == 0 or rng.random() < 0.15:
            return leaf(kind)
        makers = [f for f in forms if f.result == kind]
        form = rng.choices(makers, [weight(f) for f in makers])[0]
        value = kernel.apply(form, operands_of(form, depth))
        earlier.setdefault(kind, []).append(value)
        return value

    for form in rng.choices(forms, [weight(f) for f in forms], k=24):
        operands = operands_of(form, 3)
        kernel.store(kernel.apply(form, operands), form.result.bits)
    return kernel


def vector_kernel(forms: list[Form], seed: int) -> Kernel:
    """Each op is applied to all components of swizzled vectors, so that they can pair."""
    rng = random.Random(seed)
    kernel = Kernel()
    half = Type(True, 16)
    kernel.look_up(half, kernel.low)
    pools: dict[Type, list[list[str]]] = {half: []}
    for index in (kernel.low, kernel.high, kernel.mixed):
        offset = kernel.add(32, f"ishl {kernel.add(32, f'iand {index}, 3')}, 3")
        loaded = f"%v{len(kernel.lines)}"
        kernel.lines.append(f"16x4 {loaded} = @load_constant ({offset}) (var=t16_1, align_mul=8)")
        pools[half].append([f"{loaded}.{c}" for c in "xyzw"])

    def operand(kind: Type, may_be_constant: bool) -> list[str]:
        if may_be_constant and kind.bits > 1 and rng.random() < 0.2:
            return [f"{rng.choice(kind.samples()):#x}:{kind.bits}" for _ in range(4)]
        vector = rng.choice(pools[kind][-4:])
        order = rng.choice(["0123"] * 4 + ["1032", "0000", "3333", "0213", "1230"])
        return [vector[int(c)] for c in order]

    while len(kernel.results) < 48:
        form = rng.choice([f for f in forms if COMMON.fullmatch(f.name)])
        if form.result.bits == 64 or any(kind not in pools for kind in form.operands):
            continue
        if not form.result.is_float and rng.random() < 0.8:
            continue
        operands = [operand(kind, n > 0) for n, kind in enumerate(form.operands)]
        result = []
        for component in zip(*operands, strict=True):
            result.append(kernel.apply(form, list(component)))
            if seed % 4 == 0 and form.result == Type(True, 32):
                kernel.lines[-1] += " (relaxed)"
        pools.setdefault(form.result, []).append(result)
        if rng.random() < 0.25:
            for value in result:
                kernel.store(value, form.result.bits)
    return kernel


def main() -> None:
    forms = read_forms(Path(sys.argv[1]))
    directory = Path(sys.argv[2])
    directory.mkdir(parents=True, exist_ok=True)
    if seeds := [int(seed) for seed in sys.argv[3:]]:
        kernels = {}
        for seed in range(seeds[0], seeds[1] + 1):
            kernels[f"scalar{seed}"] = random_kernel(forms, seed)
            kernels[f"vector{seed}"] = vector_kernel(forms, seed)
    else:
        kernels = {
            f"bits{bits}": exhaustive_kernel(
                [f for f in forms if f.operands[-1 if f.name == "bcsel" else 0].bits == bits]
            )
            for bits in (1, 8, 16, 32, 64)
        }
    for name, kernel in kernels.items():
        (directory / f"{name}.nir").write_text(kernel.text())


main()
