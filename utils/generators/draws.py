"""Pairs of vertex and fragment shaders with floating-point arithmetic.

Values are reused freely, so that there is much to factor, regroup, pair into 16 bits, and move to
another stage or a pilot. Around that go branches, loops, discards, derivatives and textures.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .writer import Writer

MAX_DEPTH = 2
CONSTANTS = ["0.0", "1.0", "-1.0", "0.5", "2.0", "0.25", "0.3", "-1.7", "3.0"]
# Near the ends of the range, of 16 bits and then of 32.
EXTREMES = ["7e-5", "6e4", "1e-30", "1e30"]
FLOAT_TYPES = {1: "float", 2: "vec2", 3: "vec3", 4: "vec4"}
RESOURCES = """\
  decl_struct Table (block) {
    mat4x4 (column_stride=16) first (offset=0)
    mat4x4 (column_stride=16) second (offset=64)
    vec4[40, stride=16] rows (offset=128)
    uvec4 flags (offset=768)
  }
  decl_struct Push (block) { vec4[2, stride=16] rows (offset=0) }
  decl_var ubo struct Table table (set=0, binding=0)
  decl_var push_const struct Push push
  decl_var uniform sampled_image<float> map (set=0, binding=1)
  decl_var uniform sampled_image<float> (dim=cube) sky (set=0, binding=2)"""


@dataclass
class Varying:
    name: str
    width: int
    fields: str


class Draws(Writer):
    """Each statement adds to a pool of vectors. Local variables carry results out of constructs."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.relaxed = self.random.choice([0, 0, 0, 0.3, 1])
        self.exact = self.random.choice([0, 0, 0, 0.2])
        self.rows = self.random.choice([3, 8, 40])
        self.pool: list[list[str]] = []
        self.uniforms: list[list[str]] = []
        self.totals: list[tuple[str, int]] = []
        self.counters: list[str] = []
        self.flags = ""
        self.is_fragment = False
        self.quads_are_whole = False

    def alu(self, name: str, *operands: str, size: int = 32) -> str:
        return self.op(size, name, *operands, attributes=self.flags)

    def each(self, name: str, *vectors: list[str]) -> list[str]:
        return [self.alu(name, *column) for column in zip(*vectors, strict=True)]

    def components(self, width: int, name: str, *operands: object, flags: str = "") -> list[str]:
        value = self.op(f"32x{width}" if width > 1 else 32, name, *operands, attributes=flags)
        return [f"{value}.{axis}" for axis in "xyzw"[:width]] if width > 1 else [value]

    def load(self, variable: str, *path: object, width: int = 4) -> list[str]:
        return self.components(width, "@load_deref", self.deref(variable, *path))

    def uniform(self) -> list[str]:
        if self.uniforms and self.chance(0.5):
            return self.random.choice(self.uniforms)
        if self.chance(0.2):
            return self.load("push", "rows", self.random.randrange(2))
        if self.counters and self.chance(0.5):
            return self.load("table", "rows", self.random.choice(self.counters))
        return self.load("table", "rows", self.random.randrange(self.rows))

    def vector(self, width: int, uniform: bool = False) -> list[str]:
        if self.chance(0.12):
            return [self.random.choice(EXTREMES if self.chance(0.1) else CONSTANTS) + ":32"] * width
        source = self.uniform() if uniform or self.chance(0.3) else self.recent()
        if self.chance(0.25):
            return [self.random.choice(source)] * width
        if self.chance(0.15) or len(source) < width:
            return self.random.choices(source, k=width)
        return source[:width]

    def recent(self) -> list[str]:
        return self.random.choice(self.pool[-3:] if self.chance(0.5) else self.pool)

    def dot(self, left: list[str], right: list[str]) -> str:
        total, *rest = self.each("fmul", left, right)
        for product in rest:
            total = self.alu("fadd", product, total)
        return total

    def transform(self, vector: list[str]) -> list[str]:
        def matrix() -> list[list[str]]:
            name = self.random.choice(["first", "second"])
            return [
                self.load("table", name, column)[: len(vector)] for column in range(len(vector))
            ]

        def apply(columns: list[list[str]], to: list[str]) -> list[str]:
            return [self.dot(list(row), to) for row in zip(*columns, strict=True)]

        columns = matrix()
        if self.chance(0.3):
            columns = [apply(columns, column) for column in matrix()]
        return apply(columns, vector)

    def function(self, vector: list[str]) -> list[str]:
        """One that is smooth and finite on whatever it is given."""
        name = self.random.choice(
            ["frcp", "frsq", "fsqrt", "flog2", "fexp2", "fsin", "fcos", "fpow", "fdiv", "fatan"]
        )
        if name in ("fsin", "fcos", "fatan"):
            return self.each(name, vector)
        if name == "fexp2":
            return self.each(name, self.each("fneg", self.each("fabs", vector)))
        positive = [self.alu("fadd", self.alu("fabs", x), "0.75") for x in vector]
        if name == "fpow":
            return self.each(name, positive, [self.random.choice(CONSTANTS[1:7])] * len(vector))
        if name == "fdiv":
            return self.each(name, self.vector(len(vector), True), positive)
        return self.each(name, positive)

    def comparison(self, uniform: bool) -> str:
        if uniform and self.chance(0.5):
            flags = self.load("table", "flags", self.random.randrange(4), width=1)[0]
            return self.op(1, self.random.choice(["ieq", "ine", "ult"]), flags, self.names % 3)
        (left,) = self.uniform()[:1] if uniform else self.random.sample(self.recent(), 1)
        right = self.random.choice([f"{self.random.uniform(-0.3, 0.9):.3f}", *self.uniform()[1:2]])
        right = "0.4" if right == left else right
        return self.alu(self.random.choice(["flt", "fge"]), left, right, size=1)

    def arithmetic(self) -> None:
        uniform, width = self.chance(0.2), self.random.randint(1, 4)
        self.flags = "relaxed" if self.chance(self.relaxed) else "exact" * self.chance(self.exact)
        first, second = self.vector(width, uniform), self.vector(width, uniform)
        kind = self.random.randrange(14)
        if kind < 6:
            name = self.random.choice(["fadd", "fadd", "fsub", "fmul", "fmul", "fmin", "fmax"])
            result = self.each(name, first, second)
        elif kind == 6:
            name = self.random.choice(["ffma", "flrp"])
            result = self.each(name, first, second, self.vector(width, uniform))
        elif kind == 7:
            result = self.each(self.random.choice(["fneg", "fabs", "fsat"]), first)
        elif kind == 8:
            result = [self.dot(first, second)]
        elif kind == 9:
            result = self.transform(first)
        elif kind == 10:
            result = self.function(first)
        elif kind == 11:
            condition = self.comparison(uniform or self.chance(0.3))
            result = [
                self.op(32, "bcsel", condition, *pair) for pair in zip(first, second, strict=True)
            ]
        elif kind == 12:
            shared = self.vector(width, uniform)
            products = self.each("fmul", first, shared), self.each("fmul", shared, second)
            result = self.each(self.random.choice(["fadd", "fsub"]), *products)
        else:
            halves = [[self.op(16, "f2f16", x) for x in vector] for vector in (first, second)]
            name = self.random.choice(["fadd", "fmul", "fmax"])
            result = [
                self.op(32, "f2f32", self.op(16, name, *pair)) for pair in zip(*halves, strict=True)
            ]
        self.flags = ""
        if not uniform:
            self.pool.append(result)
        else:
            self.uniforms.append((result * 4)[:4])

    def accumulate(self) -> None:
        first = self.random.randrange(len(self.totals))
        for total, value in zip(self.totals[first:], self.recent(), strict=False):
            self.write(total, self.alu("fadd", self.read(total), value))

    def reuse_total(self) -> None:
        self.pool.append([self.read(total) for total in self.random.sample(self.totals, 2)])

    def sample(self) -> None:
        image, position = self.deref("map"), self.random.choices(self.random.choice(self.pool), k=2)
        name = self.random.choice(["@tex", "@tex", "@txb", "@txl"])
        name = name if self.quads_are_whole else "@txl"
        level = [] if name == "@tex" else [self.random.choice(["0.0", "1.0"])]
        flags = "relaxed" * self.chance(self.relaxed)
        self.pool.append(self.components(4, name, image, image, *position, *level, flags=flags))

    def direction(self) -> None:
        """A vector is normalised and transformed by turns, and may then look up a cube."""
        vector = [
            self.alu("fadd", x, y)
            for x, y in zip(self.vector(3), ["0.1", "0.2", "4.0"], strict=True)
        ]
        for _ in range(self.random.randint(1, 3)):
            scale = self.alu("frsq", self.dot(vector, vector))
            vector = self.each("fmul", vector, [scale] * 3)
            if self.chance(0.2):
                self.pool.append([*vector, scale][self.random.randrange(4) :])
            if self.chance(0.6):
                vector = self.transform(vector)
            elif self.chance(0.5):
                vector = self.each(
                    self.random.choice(["fadd", "fmul"]), vector, self.vector(3, True)
                )
        if self.chance(0.5):
            sky = self.deref("sky")
            vector = self.components(4, "@txl", sky, sky, *vector, "0.0")
        self.pool.append(vector)

    def derivative(self) -> None:
        name = self.random.choice(["@ddx_fine", "@ddy_fine", "@ddx", "@ddy_coarse"])
        self.pool.append([self.op(32, name, value) for value in self.random.choice(self.pool)[:2]])

    def discard(self) -> None:
        condition = self.op(1, "iand", self.comparison(False), self.comparison(False))
        if self.chance(0.6):
            self.emit(f"@demote_if ({condition})")
            return
        with self.nested(f"if {condition}"):
            self.emit("terminate")
        self.quads_are_whole = False

    @contextmanager
    def within(self, opening: str, uniform: bool) -> Iterator[None]:
        outside = list(self.pool), list(self.uniforms), list(self.counters), self.quads_are_whole
        first_line = len(self.lines)
        self.quads_are_whole &= uniform
        with self.nested(opening):
            yield
            self.accumulate()
        self.pool, self.uniforms, self.counters, self.quads_are_whole = outside
        self.quads_are_whole &= not any("terminate" in line for line in self.lines[first_line:])

    def branch(self) -> None:
        uniform = self.chance(0.5)
        for opening in [f"if {self.comparison(uniform)}", "else"][: self.random.randint(1, 2)]:
            with self.within(opening, uniform):
                self.statements(self.random.randint(1, 5))

    def loop(self) -> None:
        counter, leaves_early = self.declare(32), self.chance(0.3)
        trips = str(self.random.randint(1, 4))
        if self.chance(0.5):
            trips = self.op(32, "iand", self.load("table", "flags", 3, width=1)[0], 3)
        self.write(counter, "0:32")
        with self.within("loop", not leaves_early):
            self.counters.append(self.read(counter))
            with self.nested(f"if {self.op(1, 'uge', self.counters[-1], trips)}"):
                self.emit("break")
            self.write(counter, self.op(32, "iadd", self.counters[-1], 1))
            self.statements(self.random.randint(1, 4))
            if leaves_early:
                with self.nested(f"if {self.comparison(False)}"):
                    self.emit("break")

    def statements(self, count: int) -> None:
        for _ in range(count):
            nests = self.depth < MAX_DEPTH
            choices: dict[Callable[[], None], float] = {
                self.arithmetic: 14,
                self.accumulate: 3,
                self.reuse_total: 0.5,
                self.sample: 1.5 if self.is_fragment else 0.3,
                self.direction: 0.7,
                self.derivative: 0.5 * self.quads_are_whole,
                self.discard: 0.4 * (self.is_fragment and not self.counters),
                self.branch: 1.2 * nests,
                self.loop: 0.6 * nests,
            }
            self.random.choices(list(choices), list(choices.values()))[0]()

    def body(self, inputs: list[list[str]]) -> None:
        self.pool, self.uniforms = inputs, []
        self.totals = []
        for _ in range(4):
            self.totals.append((self.name("x"), 32))
            self.declarations.append(f"    decl_var local float {self.totals[-1][0]}")
            self.write(self.totals[-1], "0.0:32")
        self.statements(self.random.choice([2, 6, 12, 24]))

    def header(self, stage: str, variables: list[str]) -> str:
        declared = "".join(f"  decl_var {variable}\n" for variable in variables)
        return f"shader {stage} {{\n{RESOURCES}\n{declared}  impl main {{"

    def vertex_shader(self, varyings: list[Varying]) -> str:
        self.body([self.load(f"attribute{location}") for location in range(3)])
        self.store(self.deref("position"), *self.pool[0])
        self.pool.append([self.read(total) for total in self.totals])
        for varying in varyings:
            self.store(self.deref(varying.name), *self.vector(varying.width, self.chance(0.1)))
        variables = [f"shader_in vec4 attribute{n} (location={n})" for n in range(3)]
        variables.append("shader_out vec4 position (builtin=position)")
        variables += [f"shader_out {FLOAT_TYPES[v.width]} {v.name} ({v.fields})" for v in varyings]
        return self.shader(self.header("vertex", variables))

    def fragment_shader(self, varyings: list[Varying]) -> str:
        self.is_fragment = self.quads_are_whole = True
        self.body([self.load(varying.name, width=varying.width) for varying in varyings])
        results = [[self.read(total) for total in self.totals], (self.pool[-1] * 4)[:4]]
        results += [self.vector(4) for _ in range(self.random.randrange(3))]
        variables = [f"shader_in {FLOAT_TYPES[v.width]} {v.name} ({v.fields})" for v in varyings]
        for location, result in enumerate(results):
            self.store(self.deref(f"color{location}"), *result)
            relaxed = ", relaxed" * self.chance(self.relaxed)
            variables.append(f"shader_out vec4 color{location} (location={location}{relaxed})")
        return self.shader(self.header("fragment", variables))

    def program(self) -> str:
        varyings = []
        for location in range(self.random.randint(1, 6)):
            fields = f"location={location}" + ", relaxed" * self.chance(self.relaxed)
            fields += self.random.choice(
                ["", "", "", "", ", interp=flat", ", interp=noperspective", ", sampling=centroid"]
            )
            varyings.append(Varying(f"varying{location}", self.random.randint(1, 4), fields))
        return self.vertex_shader(varyings) + self.fragment_shader(varyings)
