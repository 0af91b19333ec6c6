"""Compute shaders that move data as real kernels do, without races.

Indices are sums of ids, counters and uniforms, so that accesses can be merged, realigned and
forwarded, comparisons decided, and loops unrolled or reduced in strength.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .writer import Writer

MAX_DEPTH = 3
SLOTS = 6  # The results of one invocation, a word for each outermost statement.
WORKGROUPS = [(16, 1, 1), (32, 1, 1), (64, 1, 1), (24, 1, 1), (8, 4, 1), (4, 2, 3), (1, 32, 1)]
NEGATIONS = {"ult": "uge", "ilt": "ige", "ine": "ieq"}
# Sources by name: an element's type and stride, and the size and number of what a load gives.
SOURCES = {
    "words": ("uint", 4, 32, 1),
    "halves": ("uint16_t", 2, 16, 1),
    "bytes": ("uint8_t", 1, 8, 1),
    "pairs": ("uvec2", 8, 32, 2),
    "triples": ("uvec3", 12, 32, 3),
    "quads": ("uvec4", 16, 32, 4),
    "short_pairs": ("u16vec2", 4, 16, 2),
    "blocks": ("struct Block", 18, 0, 0),
}
# Views of the one buffer that is both read and written.
VIEWS = {"own_words": ("uint", 32), "own_halves": ("uint16_t", 16), "own_bytes": ("uint8_t", 8)}
BUILT_INS = {
    "uint lane": "local_invocation_index",
    "uvec3 local_id": "local_invocation_id",
    "uvec3 group": "workgroup_id",
    "uvec3 groups": "num_workgroups",
    "uint in_subgroup": "subgroup_invocation",
    "uint subgroup": "subgroup_id",
}


class Kernels(Writer):
    """Whatever a statement loads or decides goes into a running hash."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.workgroup = self.random.choice(WORKGROUPS)
        self.lanes = math.prod(self.workgroup)
        self.own_words = self.random.choice([8, 9, 10, 12, 16])
        self.hash = self.declare(32)
        self.lane = self.load(32, "lane")
        group, groups = self.load("32x3", "group"), self.load("32x3", "groups")
        row = self.sum((self.op(32, "imul", f"{group}.z", f"{groups}.y"), 1), (f"{group}.y", 1))
        number = self.sum((self.op(32, "imul", row, f"{groups}.x"), 1), (f"{group}.x", 1))
        self.invocation = self.sum((number, self.lanes), (self.lane, 1))
        local = self.load("32x3", "local_id")
        # Small numbers that are in scope. The first are the same in the whole workgroup.
        self.uniforms = [self.uniform(word) for word in range(4)] + [f"{group}.x"]
        self.varying = [self.lane, self.lane, f"{local}.x", f"{local}.y"]
        self.varying += [self.load(32, "in_subgroup"), self.load(32, "subgroup")]
        self.divergent = False

    def load(self, size: int | str, variable: str, *path: object) -> str:
        return self.op(size, "@load_deref", self.deref(variable, *path))

    def uniform(self, word: int) -> str:
        value = self.op(32, "iadd", self.load(32, "push", "words", word), word + 1)
        value = self.op(32, "imul", value, self.random.getrandbits(30) | 1)
        return self.op(32, "ushr", value, self.random.choice([27, 28, 29]))

    def sum(self, *terms: tuple[str, int], constant: int = 0) -> str:
        products = [v if factor == 1 else self.op(32, "imul", v, factor) for v, factor in terms]
        total = products[0]
        for product in products[1:] + [str(constant)] * (constant != 0):
            total = self.op(32, "iadd", total, product)
        return total

    def small(self, uniform: bool = False) -> str:
        value = self.random.choice(self.uniforms + ([] if uniform else self.varying))
        if self.chance(0.7):
            return value
        name = self.random.choice(["udiv", "umod", "iand", "ushr", "ior", "ixor", "umin", "imod"])
        return self.op(32, name, value, self.random.choice([1, 2, 3, 4, 7, 8, 12, 16]))

    def index(self, uniform: bool = False) -> str:
        factors = self.random.choices([1, 1, 1, 2, 3, 4, 4, 8, 16], k=self.random.randint(1, 3))
        terms = [(self.small(uniform), factor) for factor in factors]
        return self.sum(*terms, constant=self.random.choice([0, 0, 1, 2, 4, 5]))

    def absorb(self, value: str, size: int = 32) -> None:
        if size != 32:
            name = "b2i32" if size == 1 else self.random.choice(["u2u32", "i2i32"])
            value = self.op(32, name, value)
        self.write(self.hash, self.sum((self.read(self.hash), 33), (value, 1)))

    def value(self, size: int = 32) -> str:
        value = self.sum((self.read(self.hash), 5), (self.small(), 77), constant=self.names)
        return value if size == 32 else self.op(size, f"u2u{size}", value)

    def offsets(self, limit: int = 24) -> list[int]:
        step = self.random.choice([1, 1, 1, 2, 3])
        offsets = list(range(0, limit, step))[: self.random.choice([1, 2, 3, 4, 4, 6, 8])]
        if self.chance(0.25):
            self.random.shuffle(offsets)
        return offsets

    @contextmanager
    def within(self, opening: str, uniform: bool) -> Iterator[None]:
        outside = self.divergent, list(self.uniforms), list(self.varying)
        self.divergent |= not uniform
        with self.nested(opening):
            yield
        self.divergent, self.uniforms, self.varying = outside

    def load_element(self, source: str, base: str, offset: int, member: str) -> None:
        _, _, size, count = SOURCES[source]
        if source == "blocks":
            position = self.op(32, "iadd", self.op(32, "iand", member, 7), offset % 8)
            self.absorb(self.load(8, source, "items", base, "digits", position), 8)
            if offset == 0:
                self.absorb(self.load(16, source, "items", base, "scale"), 16)
            return
        index = self.sum((base, 1), constant=offset)
        loaded = self.load(f"{size}x{count}" if count > 1 else size, source, "items", index)
        for component in self.random.sample("xyzw"[:count], self.random.randint(1, count)):
            self.absorb(f"{loaded}.{component}" if count > 1 else loaded, size)

    def run_of_loads(self) -> None:
        source = self.random.choice(list(SOURCES))
        base, member = self.index(self.chance(0.2)), self.index()
        limit = self.index(True) if self.chance(0.3) else None
        for offset in self.offsets():
            if limit is None:
                self.load_element(source, base, offset, member)
                continue
            with self.nested(
                f"if {self.op(1, 'ult', self.sum((base, 1), constant=offset), limit)}"
            ):
                self.load_element(source, base, offset, member)

    def table_row(self) -> None:
        row = self.op(32, "iand", self.index(self.chance(0.7)), 7)
        for offset in self.offsets(8):
            element = self.sum((row, 1), constant=offset // 4)
            self.absorb(self.load(32, "table", "rows", element, offset % 4))

    def own_accesses(self) -> None:
        """Loads and stores of several sizes, which overlap within the invocation's part."""
        shift = self.op(32, "iand", self.small(), 3) if self.chance(0.4) else None
        for _ in range(self.random.randint(1, 3)):
            view = self.random.choice([*VIEWS, "own_words"])
            size = VIEWS[view][1]
            length = self.own_words * 32 // size
            base = self.sum((self.invocation, length), *[(shift, 1)] if shift else [])
            stores, first = self.chance(0.55), self.random.randrange(3)
            for offset in self.offsets(length - 5):
                place = self.deref(view, "items", self.sum((base, 1), constant=first + offset))
                if stores != self.chance(0.1):
                    self.store(place, self.value(size))
                else:
                    self.absorb(self.op(size, "@load_deref", place), size)

    def comparison(self, left: str, right: str) -> str:
        def nearby(value: str) -> str:
            return self.sum((value, 1), constant=self.random.choice([0, 0, 0, 1, -1, 2, 4, -3]))

        operands = [nearby(left), nearby(right)]
        self.random.shuffle(operands)
        if self.chance(0.2):
            self.absorb(self.op(32, "isub", *operands))
        return self.op(1, self.random.choice([*NEGATIONS, *NEGATIONS.values()]), *operands)

    def branch(self) -> None:
        uniform = self.chance(0.35)
        left = self.small(uniform) if self.chance(0.6) else self.index(uniform)
        right = self.small(uniform) if self.chance(0.6) else f"{self.random.randrange(20)}:32"
        condition = self.comparison(left, right)
        if self.chance(0.25):
            name = self.random.choice(["iand", "ior"])
            condition = self.op(1, name, condition, self.comparison(left, self.small(uniform)))
        for opening in [f"if {condition}", "else"][: self.random.randint(1, 2)]:
            with self.within(opening, uniform):
                for _ in range(self.random.randrange(3)):
                    self.absorb(self.comparison(left, right), 1)
                self.statements(self.random.randrange(3))

    def loop(self, body: Callable[[], None] | None = None, in_step: bool = False) -> None:
        body = body or (lambda: self.statements(self.random.randint(1, 2)))
        uniform, leaves_early = in_step or self.chance(0.6), not in_step and self.chance(0.2)
        step = self.random.choice([1, 1, 2, 3, 4, 16])
        start = self.small(uniform) if self.chance(0.5) else f"{self.random.randrange(3)}:32"
        trips = f"{self.random.randrange(6)}:32"
        if self.chance(0.5):
            trips = self.op(32, "iand", self.small(uniform), 3)
        end = self.sum((start, 1), (trips, step))
        test = self.random.choice(list(NEGATIONS))
        down = self.chance(0.25)
        counter = self.declare(32)
        self.write(counter, end if down else start)
        with self.within("loop", uniform and not leaves_early):
            now = self.read(counter)
            operands = (start, now) if down else (now, end)
            with self.nested(f"if {self.op(1, NEGATIONS[test], *operands)}"):
                self.emit("break")
            self.write(counter, self.op(32, "iadd", now, -step if down else step))
            (self.uniforms if uniform else self.varying).extend([now] * 4)
            body()
            if leaves_early:
                with self.nested(f"if {self.comparison(now, self.small())}"):
                    self.emit(self.random.choice(["break", "continue"]))
                body()
        if self.chance(0.5):
            self.absorb(self.read(counter))

    def choices(self) -> dict[Callable[[], None], float]:
        """The statements that may come here, with their weights."""
        nests = self.depth < MAX_DEPTH
        return {
            self.run_of_loads: 4,
            self.table_row: 1,
            self.own_accesses: 3,
            self.branch: 3 * nests,
            self.loop: 2.5 * nests,
        }

    def statements(self, count: int) -> None:
        for _ in range(count):
            choices = self.choices()
            self.random.choices(list(choices), list(choices.values()))[0]()

    def globals(self) -> list[str]:
        lines = [
            "workgroup_size " + ", ".join(map(str, self.workgroup)),
            "decl_struct Block { uint16_t scale (offset=0)",
            "  uint8_t[16, stride=1] digits (offset=2) }",
            "decl_struct Push (block) { uint[4, stride=4] words (offset=0) }",
            "decl_struct Table (block) { uvec4[10, stride=16] rows (offset=0) }",
            "decl_var push_const struct Push push",
            "decl_var ubo struct Table table (set=1, binding=0)",
        ]
        buffers = [("results", "uint", 4, "binding=0")]
        buffers += [
            (name, ty, size // 8, "binding=1, aliased") for name, (ty, size) in VIEWS.items()
        ]
        for binding, (name, (ty, stride, _, _)) in enumerate(SOURCES.items(), 2):
            buffers.append((name, ty, stride, f"binding={binding}, access=readonly"))
        for name, ty, stride, fields in buffers:
            lines.append(
                f"decl_struct {name}_t (block) {{ {ty}[stride={stride}] items (offset=0) }}"
            )
            lines.append(f"decl_var ssbo struct {name}_t {name} (set=0, {fields})")
        lines += [
            f"decl_var shader_in {name} (builtin={which})" for name, which in BUILT_INS.items()
        ]
        return lines

    def program(self) -> str:
        for slot in range(self.random.randint(1, SLOTS)):
            self.write(self.hash, self.sum((self.invocation, 7), constant=slot))
            self.statements(1)
            index = self.sum((self.invocation, SLOTS), constant=slot)
            self.store(self.deref("results", "items", index), self.read(self.hash))
        return self.shader("\n  ".join(["shader compute {", *self.globals(), "impl main {"]))
