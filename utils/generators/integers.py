"""Compute shaders of integer arithmetic in all sizes, with nested divergent control flow."""

from collections.abc import Callable

from .writer import BARRIER, Writer

LANES = 24  # A whole subgroup and part of one.
MAX_DEPTH = 4
UNARY = ["ineg", "iabs", "isign", "inot", "mov"]
BINARY = [
    "iadd",
    "iadd",
    "iadd",
    "isub",
    "imul",
    "ixor",
    "ixor",
    "iand",
    "ior",
    "imin",
    "imax",
    "umin",
    "umax",
]
WORD_BINARY = [
    "imul_high",
    "umul_high",
    "uadd_carry",
    "usub_borrow",
    "iadd_sat",
    "uadd_sat",
    "usub_sat",
]
WORD_UNARY = ["bit_count", "bitfield_reverse", "find_lsb", "ufind_msb", "ifind_msb"]
FLOAT_UNARY = ["fneg", "fabs", "fsat", "fsign"]
ROUNDINGS = ["ffloor", "fceil", "ftrunc", "fround_even"]
FLOAT_BINARY = ["fadd", "fsub", "fmin", "fmax"]
REDUCTIONS = ["iadd", "umin", "imax", "iand", "ior", "ixor"]
HEADER = f"""\
shader compute {{
  workgroup_size {LANES}, 1, 1
  decl_struct Row {{
    uvec4[4, stride=16] vectors (offset=0)
    uint[8, stride=4] words (offset=64)
    uint16_t[8, stride=2] halves (offset=96)
    uint8_t[16, stride=1] bytes (offset=112)
    uint64_t[4, stride=8] pairs (offset=128)
  }}
  decl_struct Data (block) {{ struct Row[{LANES}, stride=160] rows (offset=0) }}
  decl_struct Results (block) {{ uint[{LANES}, stride=512][128, stride=4] rows (offset=0) }}
  decl_struct Totals (block) {{ uint[4, stride=4] words (offset=0) }}
  decl_struct Table (block) {{ uvec4[8, stride=16] vectors (offset=0) }}
  decl_var ssbo struct Data data (set=0, binding=0)
  decl_var ssbo struct Results results (set=0, binding=1)
  decl_var ssbo struct Totals totals (set=0, binding=2)
  decl_var ubo struct Table table (set=0, binding=3)
  decl_var push_const struct Totals push
  decl_var shared uint[{LANES}][4] common
  decl_var shader_in uint lane (builtin=local_invocation_index)
  impl main {{
    decl_var local uint[8] own"""


class Integers(Writer):
    """Assigns to local variables at random. The compiler makes the phis."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.open: list[tuple[str, str]] = []  # The loops and scopes around here.
        self.counters: list[str] = []
        self.shared_loops = 0  # Those around here that all lanes run in step.
        count = self.random.choice([3, 6, 12, 24, 40, 70])
        sizes = self.random.choice([[32], [32, 32, 32, 16, 1], [32, 32, 16, 8, 64, 1]])
        self.variables = [self.declare(size) for size in [32, *self.random.choices(sizes, k=count)]]
        self.lane = self.op(32, "@load_deref", self.deref("lane"))

    def convert(self, value: str, size: int, to: int) -> str:
        if size == to:
            return value
        if to == 1:
            return self.op(1, "ine", self.op(size, "iand", value, 2), 0)
        name = "b2i" if size == 1 else self.random.choice(["u2u", "i2i"])
        return self.op(to, f"{name}{to}", value)

    def constant(self, size: int) -> str:
        bits = self.random.choice(
            [0, 1, -1, self.random.randrange(40), 1 << self.random.randrange(size)]
            + [self.random.getrandbits(size)] * 2
        )
        return f"{bits % (1 << size):#x}:{size}"

    def index(self, length: int) -> str:
        if self.chance(0.5):
            return str(self.random.randrange(length))
        return self.op(32, "iand", self.leaf(32), length - 1)

    def uniform(self) -> str:
        if self.chance(0.5):
            return self.op(32, "@load_deref", self.deref("push", "words", self.random.randrange(4)))
        element = self.deref("table", "vectors", self.random.randrange(8))
        return f"{self.op('32x4', '@load_deref', element)}.{self.random.choice('xyzw')}"

    def leaf(self, size: int) -> str:
        if self.chance(0.15):
            value = self.random.choice([self.uniform(), self.lane, *self.counters])
            return self.convert(value, 32, size)
        variable = self.random.choice(self.variables)
        return self.convert(self.read(variable), variable[1], size)

    def small_float(self, size: int, depth: int) -> str:
        """A multiple of a quarter, and small enough for every result to be exact."""
        if depth == 0:
            whole = self.op(32, "ibitfield_extract", self.leaf(32), self.random.randrange(8), 4)
            return self.op(size, "fmul", self.op(size, f"i2f{size}", whole), 0.5)
        kind = self.random.randrange(5)
        if kind == 0:
            # The interpreter does not trust the rounding of a sum.
            name = self.random.choice(FLOAT_UNARY + ROUNDINGS)
            return self.op(
                size, name, self.small_float(size, 0 if name in ROUNDINGS else depth - 1)
            )
        if kind == 1:
            return self.op(size, f"f2f{size}", self.small_float(48 - size, depth - 1))
        if kind == 2:
            product = self.op(size, "fmul", self.small_float(size, 0), self.small_float(size, 0))
            return self.op(size, "fadd", product, self.small_float(size, depth - 1))
        other = self.small_float(size, 0) if kind == 3 else self.random.choice([0.25, -2.0, 7.0])
        name = self.random.choice(FLOAT_BINARY)
        return self.op(size, name, self.small_float(size, depth - 1), other)

    def condition(self, depth: int = 1) -> str:
        kind = self.random.randrange(8)
        if kind == 0:
            return self.leaf(1)
        if kind == 1 and depth:
            name = self.random.choice(["iand", "ior", "ixor"])
            return self.op(
                1, name, self.condition(depth - 1), self.op(1, "inot", self.condition(0))
            )
        if kind == 2:
            size = self.random.choice([16, 32])
            name = self.random.choice(["flt", "fge", "feq", "fneu"])
            return self.op(1, name, self.small_float(size, depth), self.small_float(size, 0))
        size = max(8, self.random.choice(self.variables)[1])
        other = self.constant(size) if self.chance(0.3) else self.leaf(size)
        name = self.random.choice(["ilt", "ige", "ult", "uge", "ieq", "ine"])
        return self.op(1, name, self.expression(size, depth), other)

    def word_expression(self, operand: Callable[[], str]) -> str:
        kind = self.random.randrange(8)
        offset = self.random.randrange(32)
        field = offset, self.random.randrange(33 - offset)
        if kind == 0:
            return self.op(32, self.random.choice(WORD_UNARY), operand())
        if kind == 1:
            return self.op(32, self.random.choice(WORD_BINARY), operand(), operand())
        if kind == 2:
            return self.op(32, self.random.choice("ui") + "bitfield_extract", operand(), *field)
        if kind == 3:
            return self.op(32, "bitfield_insert", operand(), operand(), *field)
        if kind == 4:
            name = self.random.choice(["sdot_4x8_iadd", "udot_4x8_uadd", "sudot_4x8_iadd"])
            name += self.random.choice(["", "_sat"])
            return self.op(32, name, operand(), operand(), operand())
        if kind == 5:
            return self.op(32, "pack_32_2x16_split", self.expression(16, 1), self.expression(16, 1))
        size = self.random.choice([16, 32])
        return self.op(32, "f2i32", self.op(size, "fmul", self.small_float(size, 2), 4.0))

    def expression(self, size: int, depth: int = 2) -> str:
        if size == 1:
            return self.condition()
        if depth == 0 or self.chance(0.15):
            return self.leaf(size)

        def operand() -> str:
            return self.expression(size, depth - 1)

        def second() -> str:
            return self.constant(size) if self.chance(0.3) else operand()

        kind = self.random.randrange(16)
        if kind == 0:
            return self.op(size, self.random.choice(UNARY), operand())
        if kind < 3:
            name = self.random.choice(["ishl", "ishr", "ushr"])
            return self.op(size, name, operand(), self.index(size))
        if kind == 3:
            return self.op(size, "bcsel", self.condition(0), operand(), second())
        if kind == 4 and self.chance(0.4):
            divisor = self.op(size, "ior", self.op(size, "ushr", second(), 1), 1)
            name = self.random.choice(["udiv", "umod", "idiv", "irem", "imod"])
            return self.op(size, name, operand(), divisor)
        if kind < 8 and size == 32:
            return self.word_expression(operand)
        return self.op(size, self.random.choice(BINARY), operand(), second())

    def assign(self, value: str, size: int) -> None:
        variable = self.random.choice(self.variables)
        self.write(variable, self.convert(value, size, variable[1]))

    def arithmetic(self) -> None:
        """Usually keeps the old value, so that no mistake is overwritten unseen."""
        variable = self.random.choice(self.variables)
        value = self.expression(variable[1])
        if self.chance(0.7):
            name = "ixor" if variable[1] == 1 else self.random.choice(["ixor", "iadd", "isub"])
            value = self.op(variable[1], name, self.read(variable), value)
        self.write(variable, value)

    def rotate(self) -> None:
        """Within a loop, this makes a cycle of phis."""
        size = self.random.choice(self.variables)[1]
        alike = [variable for variable in self.variables if variable[1] == size]
        cycle = self.random.sample(alike, min(len(alike), self.random.randrange(2, 6)))
        values = [self.read(variable) for variable in cycle]
        for variable, value in zip(cycle, values[1:] + values[:1], strict=True):
            self.write(variable, value)

    def memory(self) -> None:
        member, size, length = self.random.choice(
            [("words", 32, 8), ("halves", 16, 8), ("bytes", 8, 16), ("pairs", 64, 4)]
        )
        kind = self.random.randrange(4)
        if kind == 0:
            place, size = self.deref("own", self.index(8)), 32
        elif kind == 1:
            place, size = self.deref("common", self.lane, self.index(4)), 32
        else:
            place = self.deref("data", "rows", self.lane, member, self.index(length))
        if self.chance(0.45):
            self.store(place, self.expression(size, 1))
        elif kind and size == 32 and self.chance(0.3):
            attributes = f"atomic_op={self.random.choice(REDUCTIONS)}"
            self.assign(
                self.op(32, "@deref_atomic", place, self.leaf(32), attributes=attributes), 32
            )
        else:
            self.assign(self.op(size, "@load_deref", place), size)

    def vector(self) -> None:
        place = self.deref("data", "rows", self.lane, "vectors", self.index(4))
        if self.chance(0.4):
            words = [self.constant(32) if self.chance(0.2) else self.leaf(32) for _ in range(4)]
            self.store(place, *words)
            return
        if self.chance(0.3):
            place = self.deref("table", "vectors", self.index(8))
        loaded = self.op("32x4", "@load_deref", place)
        for component in self.random.sample("xyzw", self.random.randrange(1, 5)):
            self.assign(f"{loaded}.{component}", 32)

    def count(self) -> None:
        place = self.deref("totals", "words", self.index(4))
        self.op(32, "@deref_atomic", place, self.leaf(32), attributes="atomic_op=iadd")

    def across_lanes(self) -> None:
        kind = self.random.randrange(5)
        if kind == 0 and self.depth == self.shared_loops:
            self.emit(BARRIER)
            other = self.op(32, "umod", self.leaf(32), LANES)
            self.assign(self.op(32, "@load_deref", self.deref("common", other, self.index(4))), 32)
            self.emit(BARRIER)
        elif kind == 1 and self.depth == self.shared_loops:
            self.assign(self.op(32, "@shuffle_xor", self.leaf(32), self.random.randrange(8)), 32)
        elif kind == 2:
            self.assign(self.op(1, self.random.choice(["@vote_any", "@vote_all"]), self.leaf(1)), 1)
        else:
            name = self.random.choice(["@reduce", "@inclusive_scan", "@exclusive_scan"])
            attributes = f"reduction_op={self.random.choice(REDUCTIONS)}"
            self.assign(self.op(32, name, self.leaf(32), attributes=attributes), 32)

    def branch(self) -> None:
        with self.nested(f"if {self.condition()}"):
            self.statements(self.random.randrange(5))
        if self.chance(0.5):
            with self.nested("else"):
                self.statements(self.random.randrange(5))

    def jump(self) -> None:
        with self.nested(f"if {self.condition()}"):
            self.statements(self.random.randrange(2))
            kind, label = self.random.choice(self.open)
            repeats = kind == "loop" and self.chance(0.4)
            self.emit("continue" if repeats else f"break {label}")

    def loop(self, label: str, limit: str) -> None:
        """Makes one to four trips."""
        counter = self.declare(32)
        self.write(counter, "0:32")
        last = self.op(32, "iand", limit, 3)
        with self.nested(f"loop {label}"):
            self.counters.append(self.read(counter))
            with self.nested(f"if {self.op(1, 'ult', last, self.counters[-1])}"):
                self.emit(f"break {label}")
            self.write(counter, self.op(32, "iadd", self.counters[-1], 1))
            self.statements(self.random.randrange(1, 8))
            self.counters.pop()

    def shared_loop(self) -> None:
        """Nothing jumps out of it, so the lanes must meet again in each iteration."""
        self.shared_loops += 1
        self.loop(self.name("L"), self.uniform())
        self.shared_loops -= 1

    def region(self) -> None:
        """A loop or a scope that lanes may leave at different times."""
        kind, label = "loop" if self.chance(0.7) else "scope", self.name("L")
        self.open.append((kind, label))
        if kind == "loop":
            self.loop(label, self.leaf(32) if self.chance(0.5) else self.constant(32))
        else:
            with self.nested(f"scope {label}"):
                self.statements(self.random.randrange(1, 8))
        self.open.pop()

    def statements(self, count: int) -> None:
        for _ in range(count):
            nests = self.depth < MAX_DEPTH
            choices = {
                self.arithmetic: 10,
                self.rotate: 2,
                self.memory: 4,
                self.vector: 2,
                self.count: 0.3,
                # Which lanes meet after a jump is not defined.
                self.across_lanes: 0 if self.open else 1 + 3 * self.shared_loops,
                self.branch: 2 * nests,
                self.region: 2 * nests,
                self.shared_loop: nests and not self.open,
                self.jump: 2 * (nests and bool(self.open)),
            }
            self.random.choices(list(choices), list(choices.values()))[0]()

    def scrambled(self) -> str:
        """Made-up inputs are small numbers, so spread them over all the bits."""
        place = self.deref("data", "rows", self.lane, "words", self.random.randrange(8))
        value = self.op(32, "@load_deref", place) if self.chance(0.8) else self.uniform()
        value = self.op(32, "iadd", value, self.lane if self.chance(0.7) else 1)
        return self.op(32, "imul", value, f"{self.random.getrandbits(32) | 1:#x}")

    def program(self) -> str:
        for variable in self.variables:
            self.write(variable, self.convert(self.scrambled(), 32, variable[1]))
        for element in range(8):
            self.store(self.deref("own", element), self.leaf(32))
        self.store(self.deref("common", self.lane, 0), self.lane)
        for element in range(1, 4):
            self.store(self.deref("common", self.lane, element), self.leaf(32))
        self.statements(self.random.randrange(4, 24))
        for number, (name, size) in enumerate(self.variables):
            value = self.read((name, size))
            if size == 64:
                value = self.op(64, "ixor", value, self.op(64, "ushr", value, 31))
            place = self.deref("results", "rows", self.lane, number)
            self.store(place, self.convert(value, size, 32))
        return self.shader(HEADER)
