"""Float formulas as people write them, in GLSL, each with a way to bound its value."""

import random
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

from .intervals import HALF, SINGLE, Interval

# One interval for a float, three for a vector, and nine for a matrix, by columns.
Value = Sequence[Interval]
Inputs = Mapping[str, Interval]
# A function of intervals or values, of any arity.
Bounding = Callable[..., Any]

CONSTANTS = [0.01, 0.25, 0.5, 1.0, 1.0, 1.5, 2.0, 3.0, 10.0, 255.0]
EXPONENTS = [-1.0, 0.5, 1.5, 2.0, 2.2, 3.0, 5.0, 16.0]
# Near the ends of the range, and where squares and fourth powers reach them.
EXTREMES = {
    32: [1e-35, 1e-30, 1e-19, 1e-10, 1e-7, 3e6, 1e10, 1e19, 1e30, 1e35],
    16: [1e-5, 7e-5, 1e-3, 0.008, 200.0, 300.0, 4e4, 6e4],
}


def quantized(value: float, bits: int) -> float:
    code = "f" if bits == 32 else "e"
    return float(struct.unpack(code, struct.pack(code, value))[0])


def operand(dice: random.Random, bits: int = 32) -> float:
    kind, sign = dice.random(), dice.choice([1, 1, 1, -1])
    if kind < 0.2:
        return dice.choice([0.0, 0.0, 1.0])
    size = dice.choice(EXTREMES[bits]) if kind < 0.45 else dice.uniform(0.05, 3)
    return quantized(sign * size, bits)


def given(value: float, bits: int) -> Interval:
    """An input, which may be flushed if it is denormal."""
    point = Interval(value, value, SINGLE if bits == 32 else HALF)
    return point.rounded(value) if abs(value) < point.precision.least_normal else point


@dataclass(frozen=True)
class Formula:
    text: str
    bounds: Callable[[Inputs], Value]


def apply(pattern: str, function: Callable[..., Value], *parts: Formula) -> Formula:
    return Formula(
        pattern.format(*(part.text for part in parts)),
        lambda inputs: function(*(part.bounds(inputs) for part in parts)),
    )


def each(function: Bounding) -> Bounding:
    """Applies to each component, repeating a float beside a vector."""
    return lambda *values: [
        function(*(value[index % len(value)] for value in values))
        for index in range(max(map(len, values)))
    ]


def dot(a: Value, b: Value) -> Value:
    return [reduce(add, (x * y for x, y in zip(a, b, strict=True)))]


def length(a: Value) -> Value:
    sizes = [abs(x) for x in a]
    return [dot(sizes, sizes)[0].sqrt()]


def normalize(a: Value) -> Value:
    return [x / length(a)[0] for x in a]


def cross(a: Value, b: Value) -> Value:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def transform(matrix: Value, columns: Value) -> Value:
    starts = range(0, len(columns), 3)
    return [dot(matrix[row::3], columns[at : at + 3])[0] for at in starts for row in range(3)]


def saturate(x: Interval) -> Interval:
    return x.bounded(max, x.exactly(0)).bounded(min, x.exactly(1))


def power(x: Interval, y: Interval) -> Interval:
    return (x.log2() * y).exp2()


# In a pattern's kinds, `t` is a float or a vector as the result is, `f` a float, `v` a vector,
# `m` a matrix, `k` a constant and `e` a constant exponent.
Shape = tuple[str, str, Bounding]
COMPONENTWISE: list[Shape] = [
    ("({} + {})", "tt", each(lambda a, b: a + b)),
    ("({} - {})", "tt", each(lambda a, b: a - b)),
    ("({} * {})", "tt", each(lambda a, b: a * b)),
    ("({} * {})", "tf", each(lambda a, b: a * b)),
    ("({} / {})", "tf", each(lambda a, b: a / b)),
    ("({} * {} * {})", "tff", each(lambda a, b, c: a * b * c)),
    ("({} * {} + {})", "tft", each(lambda a, b, c: a * b + c)),
    ("({0} * {1} * {2} + {0} * {3} * {4})", "ttftf", each(lambda c, a, x, b, y: c*a*x + c*b*y)),
    ("({0} * {0})", "t", each(lambda a: abs(a) * abs(a))),
    ("({} / max({}, {}))", "tfk", each(lambda a, b, k: a / b.bounded(max, k))),
    ("abs({})", "t", each(abs)),
    ("min({}, {})", "tf", each(lambda a, b: a.bounded(min, b))),
    ("clamp({}, 0.0#, 1.0#)", "t", each(saturate)),
    ("clamp({} / {}, 0.0#, 1.0#)", "tf", each(lambda a, b: saturate(a / b))),
    ("mix({}, {}, {})", "ttf", each(Interval.mix)),
    ("sqrt(abs({}))", "t", each(lambda a: abs(a).sqrt())),
    ("exp2(-{})", "t", each(lambda a: (-a).exp2())),
]  # fmt: skip
FLOATS: list[Shape] = [
    ("dot({}, {})", "vv", dot),
    ("length({})", "v", length),
    ("{}.y", "v", lambda a: a[1:2]),
    ("max(dot(normalize({}), {}), 0.0#)", "vv",
     lambda n, to: [x.bounded(max, x.exactly(0)) for x in dot(normalize(n), to)]),
    ("pow({}, {})", "ff", each(power)),
    ("pow({}, {})", "fe", each(power)),
    ("pow({}, mix({}, {}, {}))", "fkkf", each(lambda x, a, b, t: power(x, a.mix(b, t)))),
    ("(1.0# / max(pow({}, {}), {}))", "ffk",
     each(lambda x, y, k: x.exactly(1) / power(x, y).bounded(max, k))),
    ("(sqrt({}) / {})", "ff", each(lambda a, b: a.sqrt() / b)),
    ("inversesqrt({})", "f", each(lambda a: a.exactly(1) / a.sqrt())),
    ("log2({})", "f", each(Interval.log2)),
    ("exp({})", "f", each(lambda a: (a * a.exactly(1.4426950408889634)).exp2())),
]  # fmt: skip
VECTORS: list[Shape] = [
    ("normalize({})", "v", normalize),
    ("cross({}, {})", "vv", cross),
    ("normalize(cross({}, normalize({})))", "vv", lambda a, b: normalize(cross(a, normalize(b)))),
    ("({} * {})", "mv", transform),
    ("({} * {} * {})", "mmv", lambda a, b, v: transform(transform(a, b), v)),
    ("({} * ({} * {}))", "mmv", lambda a, b, v: transform(a, transform(b, v))),
]


def matrix_entries(name: str) -> list[str]:
    return [f"{name}[{column}][{row}]" for column in range(3) for row in range(3)]


@dataclass
class Formulas:
    """Draws formulas over named inputs of 32 bits, which it converts to `bits`."""

    dice: random.Random
    bits: int
    varying: Sequence[str]
    uniform: Sequence[str]
    matrices: Sequence[str]

    def typed(self, name: str, texts: Sequence[str]) -> str:
        half = {"float": "float16_t", "vec3": "f16vec3", "mat3": "f16mat3"}[name]
        return f"{name if self.bits == 32 else half}({', '.join(texts)})"

    def inputs(self, name: str, chosen: Sequence[str]) -> Formula:
        return Formula(self.typed(name, chosen), lambda inputs: [inputs[key] for key in chosen])

    def constant(self, choices: Sequence[float]) -> Formula:
        value = quantized(self.dice.choice(choices), self.bits)
        return Formula(self.typed("float", [repr(value)]), lambda _: [given(value, self.bits)])

    def leaf(self, kind: str) -> Formula:
        names = self.dice.choice([self.varying, self.uniform])
        if kind == "m":
            return self.inputs("mat3", matrix_entries(self.dice.choice(self.matrices)))
        if kind == "v":
            return self.inputs("vec3", self.dice.choices(names, k=3))
        if kind == "f" and self.dice.random() < 0.85:
            return self.inputs("float", [self.dice.choice(names)])
        return self.constant(EXPONENTS if kind == "e" else CONSTANTS)

    def draw(self, depth: int, kind: str = "f") -> Formula:
        if depth <= 0 or kind not in "fv":
            return self.leaf(kind)
        pattern, kinds, function = self.dice.choice(
            COMPONENTWISE + (FLOATS if kind == "f" else VECTORS * 2)
        )
        parts = [
            self.draw(depth - self.dice.choice([1, 1, 2, 3]), part)
            for part in kinds.replace("t", kind)
        ]
        return apply(pattern.replace("#", "hf" * (self.bits == 16)), function, *parts)
